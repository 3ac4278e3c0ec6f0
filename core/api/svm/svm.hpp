#pragma once

#include "core/api/buffer/buffer.hpp"

// Shared virtual memory, the commands on it, and the host's own loads and stores.
namespace clstress {

namespace op {
extern const OpKind svm, svm_buffer, query_svm, svm_free, svm_release;
extern const OpKind svm_fill, svm_write, svm_read, svm_copy, svm_migrate, svm_map;
extern const OpKind svm_store, svm_load, svm_kernel_store, svm_kernel_copy, svm_kernel_follow;
}  // namespace op

namespace object {
extern const ObjectKind svm;
}

// System memory is the host's own, and not from clSVMAlloc.
enum class Grain : u8 { coarse, fine, atomics, system };
enum class MigratedSizes : u8 { given, zero, null };

struct Svm : Memory {
  static constexpr const ObjectKind& object_kind = object::svm;

  Grain grain = Grain::coarse;
  bool freed_at_end = false;
  // For the last of a list that a callback frees: the record of that, and the length of the list.
  Slot callback = 0;
  u64 freed_together = 0;
};

namespace choices {
inline constexpr auto grain = words("coarse", "fine", "atomics", "system");
inline constexpr auto migrated_sizes = words("given", "zero", "null");
}  // namespace choices

namespace field {
inline constexpr Field new_svm = definition_field("id", object::svm);
inline constexpr Field svm = reference_field("svm", object::svm);
inline constexpr Field src_svm = reference_field("src", object::svm);
inline constexpr Field dst_svm = reference_field("dst", object::svm);
inline constexpr Field also_svm = reference_field("also", object::svm, false);
inline constexpr Field grain = choice_field("grain", choices::grain);
inline constexpr Field alignment = setting_field("alignment", 0, 128);
inline constexpr Field migrated_sizes = choice_field("sizes", choices::migrated_sizes);
inline constexpr Field by_callback = flag_field("callback");
}  // namespace field

namespace mistake {
// clSVMAlloc has no code for it, and returns NULL.
inline constexpr Mistake uneven_alignment =
    harmless("uneven-alignment", CL_INVALID_VALUE, "an alignment that is no power of two");
inline constexpr Mistake beyond_svm =
    harmless("beyond-svm", CL_INVALID_BUFFER_SIZE, "a buffer that is larger than the SVM under it");
}  // namespace mistake

namespace capability {
// In the order of Grain.
extern const std::array<Capability, 4> svm;
}  // namespace capability

namespace need {
inline constexpr std::array svm{
    Requirement{capability::svm.data(), Requirement::at_least, "it has no shared virtual memory"},
    Requirement{&capability::svm[1], Requirement::at_least, "it has no fine-grained SVM"},
    Requirement{&capability::svm[2], Requirement::at_least, "it has no SVM atomics"},
    Requirement{&capability::svm[3], Requirement::at_least, "it has no system SVM"}};
}  // namespace need

// The allocation that a field names, for the device to use. Only a copy may be given system memory
// on a device without system SVM.
Svm& shared_with_device(Model& m, const Op& op, const Field& field);
// No call checks a range of SVM, so one that is outside its allocation is refused here.
Region range_in(const Svm& svm, u64 offset, u64 size);
inline Arg pointer_to(const Region& region) {
  return {Arg::slot, region.memory->slot, region.rect.begin()};
}
// Requires that the host has waited for every command that its own access would race with.
void require_host_access(Model& m, const Region& region, bool writing);

}  // namespace clstress
