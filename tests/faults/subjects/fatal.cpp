#include "tests/faults/helpers.hpp"

namespace clstress::faults {

void add_fatal_faults(Registry& faults) {
  faults.add({"copy-offset-crash", Kind::Crash, 1, "A copy with src_offset >= 16 raises SIGSEGV"},
             [](Copy call, Next<Copy> next) {
               if (call.src_offset >= 16) crash();
               return next(call);
             });

  faults.add({"release-pending-event-crash", Kind::Crash, 3,
              "Releasing the event of a kernel launch that has not started, on a profiled queue, "
              "raises SIGSEGV"},
             [](ReleaseEvent call, Next<ReleaseEvent> next) {
               if (type_of(call.event) == CL_COMMAND_NDRANGE_KERNEL &&
                   status_of(call.event) > CL_RUNNING && is_profiled(queue_of(call.event))) {
                 crash();
               }
               return next(call);
             });

  faults.add({"fill-offset-hang", Kind::Hang, 2,
              "A fill with pattern_size 16 and offset > 0 sleeps for ever"},
             [](Fill call, Next<Fill> next) {
               if (call.pattern_size == 16 && call.offset > 0) hang();
               return next(call);
             });

  faults.add({"wait-mixed-queues-hang", Kind::Hang, 3,
              "clWaitForEvents sleeps for ever on three or more events if the last is from an "
              "out-of-order queue and the first is from elsewhere"},
             [](Wait call, Next<Wait> next) {
               const auto events = awaited(call);
               if (events.size() >= 3 && is_out_of_order(queue_of(events.back())) &&
                   queue_of(events.front()) != queue_of(events.back())) {
                 hang();
               }
               return next(call);
             });
}

}  // namespace clstress::faults
