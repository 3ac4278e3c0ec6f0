#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "tests/faults/kernel_records.hpp"

namespace clstress::faults {
namespace {

struct LastRange {
  std::map<cl_uint, ArgumentBytes> handles;
  cl_command_queue queue = nullptr;
  size_t offset = 0;
};

// The old offset is known to lie within the old buffers only, so new ones clear it.
void add_task_inherits_offset(Registry& faults) {
  const KernelRecords<LastRange> ranges;
  faults.add(
      {"task-inherits-offset", Kind::WrongData, 4,
       "clEnqueueTask runs at the x offset of the kernel's previous launch, if that was on "
       "the same queue and no 8-byte argument has changed",
       /*held_out=*/true},
      ranges.upkeep(),
      [ranges](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS || call.size != sizeof(cl_mem)) return status;
        const ArgumentBytes bytes = bytes_of(call);
        ranges.with(call.kernel, [&](LastRange& last) {
          if (std::exchange(last.handles[call.index], bytes) != bytes) last.offset = 0;
        });
        return status;
      },
      [ranges](Launch call, Next<Launch> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS) return status;
        ranges.with(call.kernel, [&](LastRange& last) {
          last.queue = call.queue;
          last.offset = call.offset ? call.offset[0] : 0;
        });
        return status;
      },
      [ranges](Task call, Next<Task> next) {
        const size_t offset = ranges.with(call.kernel, [&](LastRange& last) {
          return std::exchange(last.queue, nullptr) == call.queue ? last.offset : 0;
        });
        if (offset == 0) return next(call);
        const size_t one = 1;
        return call_driver(Launch{call.queue, call.kernel, 1, &offset, &one, &one, call.wait_count,
                                  call.wait_list, call.event});
      });
}

// The driver copies the block during the call, so a local copy lives long enough.
cl_int run_native_without_tail(NativeKernel call, Next<NativeKernel> next) {
  if (!call.block || !call.buffer_slots || call.buffer_count == 0 || awaited(call).empty() ||
      call.block_size < sizeof(cl_mem)) {
    return next(call);
  }
  std::vector<std::byte> block(call.block_size);
  std::vector<const void*> slots;
  size_t copied = 0;
  for (const void* slot : std::span(call.buffer_slots, call.buffer_count)) {
    const size_t at = reinterpret_cast<uintptr_t>(slot) - reinterpret_cast<uintptr_t>(call.block);
    if (at > call.block_size - sizeof(cl_mem)) return next(call);
    slots.push_back(&block[at]);
    copied = std::max(copied, at + sizeof(cl_mem));
  }
  std::copy_n(static_cast<const std::byte*>(call.block), copied, block.begin());
  call.block = block.data();
  call.buffer_slots = slots.data();
  return next(call);
}

}  // namespace

void add_task_faults(Registry& faults) {
  add_task_inherits_offset(faults);

  faults.add({"task-native-tail-lost", Kind::WrongData, 3,
              "A native kernel with a buffer and a wait list gets zeros for the part of its "
              "argument block that follows the last buffer",
              /*held_out=*/true},
             run_native_without_tail);
}

}  // namespace clstress::faults
