#include <cstdlib>
#include <cstring>
#include <set>

#include "tests/faults/kernel_records.hpp"

namespace clstress::faults {
namespace {

// The pointer passes through a volatile so that the allocation is not optimised away. The block is
// written so that it counts as resident.
void leak_bytes(size_t size) {
  void* volatile block = std::malloc(size);
  if (block) std::memset(block, 0xA5, size);
  block = nullptr;
}

struct WideSlots {
  std::set<cl_uint> bound;
  std::set<cl_uint> launched;
};

void add_replaced_value_leak(Registry& faults) {
  const KernelRecords<WideSlots> slots;
  faults.add(
      {"leak-replaced-wide-argument", Kind::Leak, 3,
       "Replacing a by-value argument of more than 8 bytes that a launch has used leaks 192 "
       "bytes",
       /*held_out=*/true},
      slots.upkeep(),
      [slots](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS || !call.value || call.size <= sizeof(cl_mem)) return status;
        slots.with(call.kernel, [&](WideSlots& wide) {
          wide.bound.insert(call.index);
          if (wide.launched.erase(call.index) > 0) leak_bytes(192);
        });
        return status;
      },
      on_each<Launch, Task>([slots](auto call, auto next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS) {
          slots.with(call.kernel, [](WideSlots& wide) { wide.launched = wide.bound; });
        }
        return status;
      }));
}

}  // namespace

void add_leak_faults(Registry& faults) {
  add_replaced_value_leak(faults);

  faults.add(
      {"leak-late-callback", Kind::Leak, 2,
       "Setting a callback on the event of a command that is already complete leaks 48 bytes",
       /*held_out=*/true},
      [](SetEventCallback call, Next<SetEventCallback> next) {
        const bool late = queue_of(call.event) && status_of(call.event) == CL_COMPLETE;
        const cl_int status = next(call);
        if (late && status == CL_SUCCESS) leak_bytes(48);
        return status;
      });

  faults.add(
      {"leak-refused-command-event", Kind::Leak, 3,
       "A read, write, copy or fill of a buffer that has a wait list, asks for an event and "
       "is refused with CL_INVALID_VALUE leaks 1 KiB",
       /*held_out=*/true},
      on_each<Read, Write, Copy, Fill, ReadRect, WriteRect, CopyRect>([](auto call, auto next) {
        const cl_int status = next(call);
        if (status == CL_INVALID_VALUE && call.event && !awaited(call).empty()) {
          leak_bytes(1024);
        }
        return status;
      }));
}

}  // namespace clstress::faults
