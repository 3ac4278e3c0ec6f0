#pragma once

#include "core/api/buffer/buffer.hpp"
#include "core/api/kernel/types.hpp"

// Launches of our own kernels.
namespace clstress {

namespace op {
extern const OpKind kernel_store, kernel_copy, ndrange, print, device_enqueue, device_graph;
}

namespace object {
extern const ObjectKind kernel, report;
}

enum class Local : u8 { given, automatic };
enum class Arguments : u8 { all, changed, fresh_kernel };

namespace choices {
inline constexpr auto local = words("given", "auto");
inline constexpr auto arguments = words("all", "changed", "fresh-kernel");
inline constexpr auto beyond = words("none", "global-size", "global-offset", "local-size",
                                     "num-groups", "group-id", "local-id", "global-id");
inline constexpr auto child_start = words("wait-kernel", "no-wait", "wait-work-group");
inline constexpr auto printed =
    words("integers", "flags", "lengths", "vectors", "strings", "floats");
}  // namespace choices

namespace field {
inline constexpr Field type = choice_field("type", element_type_names);
inline constexpr Field local = choice_field("local", choices::local);
inline constexpr Field arguments = choice_field("arguments", choices::arguments);
inline constexpr Field interior = flag_field("interior");
inline constexpr Field dimensions = setting_field("dimensions", 1, 3);
inline constexpr std::array global_size{size_field("global-x"), extent_field("global-y"),
                                        extent_field("global-z")};
inline constexpr std::array local_size{extent_field("local-x", MiB), extent_field("local-y", MiB),
                                       extent_field("local-z", MiB)};
inline constexpr std::array global_offset{offset_field("offset-x"), offset_field("offset-y"),
                                          offset_field("offset-z")};
inline constexpr Field zero_offset = flag_field("zero-offset");
inline constexpr Field modern = flag_field("opencl-c-2");
inline constexpr Field beyond = choice_field("beyond", choices::beyond);
inline constexpr Field parents = extent_field("parents", 16);
inline constexpr Field child_start = choice_field("start", choices::child_start);
inline constexpr Field children = extent_field("children", 8);
inline constexpr Field fan_in = offset_field("fan-in", 7);
inline constexpr Field nesting = setting_field("depth", 1, 3);
// Every device has 1 KiB of local memory, and a block has one more argument.
inline constexpr Field block_local_bytes = offset_field("local-bytes", 512);
inline constexpr Field by_marker = flag_field("by-marker");
inline constexpr Field gated = flag_field("gated");
inline constexpr Field timed = flag_field("timed");
inline constexpr Field printed = choice_field("of", choices::printed);
inline constexpr Field lines = extent_field("lines", 512);
}  // namespace field

namespace mistake {
inline constexpr Mistake dimensions =
    dangerous("dimensions", CL_INVALID_WORK_DIMENSION, "a work dimension of zero");
inline constexpr Mistake group_size = harmless("group-size", CL_INVALID_WORK_GROUP_SIZE,
                                               "a local size that does not divide the global size");
inline constexpr Mistake group_limit{
    .name = "group-limit",
    .codes = {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE},
    .meaning = "a work-group past the device's limit",
    .dangerous = true};
inline constexpr Mistake offset_wrap =
    harmless("offset-wrap", CL_INVALID_GLOBAL_OFFSET, "a global offset plus size beyond SIZE_MAX");
inline constexpr Mistake unset_argument =
    dangerous("unset-argument", CL_INVALID_KERNEL_ARGS, "a launch with an argument unset");
inline constexpr Mistake argument_index =
    dangerous("argument-index", CL_INVALID_ARG_INDEX, "an argument index past the last");
inline constexpr Mistake argument_size =
    harmless("argument-size", CL_INVALID_ARG_SIZE, "an argument of the wrong size");
}  // namespace mistake

namespace capability {
extern const Capability address_bits, max_group, doubles, non_uniform, device_enqueue,
    printf_buffer;
extern const std::array<Capability, 3> max_local;
}  // namespace capability

namespace need {
inline constexpr std::string_view group_too_large = "a work-group is past its limit";
inline constexpr Requirement group{&capability::max_group, Requirement::at_least, group_too_large};
inline constexpr std::array local{
    Requirement{capability::max_local.data(), Requirement::at_least, group_too_large},
    Requirement{&capability::max_local[1], Requirement::at_least, group_too_large},
    Requirement{&capability::max_local[2], Requirement::at_least, group_too_large}};
inline constexpr Requirement doubles{&capability::doubles, Requirement::at_least,
                                     "it has no double precision"};
inline constexpr Requirement device_enqueue{&capability::device_enqueue, Requirement::at_least,
                                            "it has no device-side enqueue"};
}  // namespace need

}  // namespace clstress
