#pragma once

#include <compare>
#include <string>

#include "core/kernels/types.hpp"

namespace clstress {

// The kernels of a family are built together, as one program.
// Asking beyond the third dimension has one of its own, since a compiler may choke on that.
enum class Family : u8 { copy, store, probe, beyond_probe, modern_probe, device_enqueue };
inline constexpr std::size_t family_count = 6;

constexpr bool is_typed(Family family) { return family <= Family::store; }
// Whether the family is built as OpenCL C 2.0 or later.
constexpr bool is_modern(Family family) { return family >= Family::modern_probe; }

// The size asked of the default device queue, if the device allows that much.
inline constexpr u64 device_queue_bytes = 16 * MiB;

struct KernelId {
  Family family = Family::copy;
  u8 type = 0;  // index into element_types; typed families only
  auto operator<=>(const KernelId&) const = default;
};

std::string kernel_name(KernelId kernel);
// The source of one kernel; those of one family can be concatenated.
std::string kernel_source(KernelId kernel);

// The layout of the probe's report, in 32-bit words.
namespace report {
inline constexpr auto checks =
    words("get_work_dim", "get_global_size", "get_global_offset", "get_enqueued_local_size",
          "get_local_size", "get_num_groups", "get_group_id", "get_local_id", "get_global_id",
          "get_global_linear_id", "get_local_linear_id", "enqueue_kernel");
inline constexpr u32 failed = 0;    // one bit per check
inline constexpr u32 launches = 1;  // children that were accepted by enqueue_kernel
inline constexpr u32 chosen = 2;    // the local size that the driver picked, per dimension
inline constexpr u32 details = 8;   // per check: dimension, then expected and actual as two words
inline constexpr u32 detail_words = 5;
inline constexpr u32 counts = details + checks.size() * detail_words;  // one per work-item
// The same as an enum in C.
std::string layout();
}  // namespace report

}  // namespace clstress
