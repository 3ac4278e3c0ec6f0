#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <unordered_set>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

using LiveBuffers = Guarded<std::unordered_set<cl_mem>>;

void CL_CALLBACK forget_buffer(cl_mem buffer, void* live) {
  static_cast<LiveBuffers*>(live)->with([&](auto& buffers) { buffers.erase(buffer); });
}

// clSetKernelArg cannot tell a 64-bit number from a buffer handle, so live handles are tracked.
void add_scalar_truncated(Registry& faults) {
  const auto live = std::make_shared<LiveBuffers>();
  faults.add({"kernel-arg-32-bit", Kind::WrongData, 2,
              "An 8-byte scalar kernel argument with a nonzero upper half loses that half"},
             on_each<CreateBuffer, CreateSubBuffer>([live](auto call, auto next) {
               cl_mem buffer = next(call);
               if (buffer) {
                 live->with([&](auto& buffers) { buffers.insert(buffer); });
                 driver.clSetMemObjectDestructorCallback(buffer, forget_buffer, live.get());
               }
               return buffer;
             }),
             [live](SetArg call, Next<SetArg> next) {
               uint64_t bits = 0;
               if (call.size != sizeof bits || !call.value) return next(call);
               std::memcpy(&bits, call.value, sizeof bits);
               if (!live->with([&](auto& buffers) {
                     return buffers.contains(reinterpret_cast<cl_mem>(bits));
                   })) {
                 bits &= UINT32_MAX;
                 call.value = &bits;
               }
               return next(call);
             });
}

// Whole groups along `axis`; zero if the local size is left to the driver or does not divide.
size_t group_count(const Launch& call, cl_uint axis) {
  if (call.dimensions > 3 || axis >= call.dimensions || !call.global || !call.local) return 0;
  const size_t local = call.local[axis];
  return local > 0 && call.global[axis] % local == 0 ? call.global[axis] / local : 0;
}

// Running a subset of the work-items keeps an unknown kernel within its buffers.
cl_int launch_without_last_groups(Launch call, Next<Launch> next, cl_uint axis, size_t groups) {
  std::array<size_t, 3> global{};
  std::copy_n(call.global, call.dimensions, global.begin());
  global[axis] -= groups * call.local[axis];
  call.global = global.data();
  return next(call);
}

}  // namespace

void add_kernel_faults(Registry& faults) {
  add_scalar_truncated(faults);

  faults.add({"launch-size-taken-as-end", Kind::WrongData, 4,
              "A launch in 2 or 3 dimensions, with a local size, whose y offset is at least one "
              "group and below the y size, takes the y size for the end of the range"},
             [](Launch call, Next<Launch> next) {
               const size_t groups = group_count(call, 1);
               if (groups == 0 || !call.offset) return next(call);
               const size_t skipped = call.offset[1] / call.local[1];
               return skipped < groups ? launch_without_last_groups(call, next, 1, skipped)
                                       : next(call);
             });

  faults.add({"launch-flaky-last-group", Kind::WrongData, 4,
              "A launch in 1 dimension, with a local size, of 8 or more groups, omits its last "
              "group 1 time in 8, at random"},
             [](Launch call, Next<Launch> next) {
               if (call.dimensions == 1 && group_count(call, 0) >= 8 && one_time_in(8)) {
                 return launch_without_last_groups(call, next, 0, 1);
               }
               return next(call);
             });
}

}  // namespace clstress::faults
