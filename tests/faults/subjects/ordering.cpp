#include <algorithm>
#include <iterator>
#include <vector>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {

void add_ordering_faults(Registry& faults) {
  faults.add({"wait-list-three-slots", Kind::WrongOrder, 1,
              "A read, write, copy, fill or kernel launch ignores all but the first three entries "
              "of its wait list"},
             on_each<Read, Write, Copy, Fill, Launch>([](auto call, auto next) {
               const auto events = awaited(call);
               if (events.size() > 3 && in_context_of(call.queue, events)) call.wait_count = 3;
               return next(call);
             }));

  faults.add({"barrier-demoted-to-marker", Kind::WrongOrder, 3,
              "On an out-of-order queue, a barrier that has a wait list and returns no event does "
              "not hold back later commands"},
             [](Barrier call, Next<Barrier> next) {
               if (!call.event && !awaited(call).empty() && is_out_of_order(call.queue)) {
                 return call_driver(Marker{call.queue, call.wait_count, call.wait_list, nullptr});
               }
               return next(call);
             });

  faults.add({"read-ignores-other-queue", Kind::WrongOrder, 3,
              "A non-blocking read on an in-order queue does not wait for events from out-of-order "
              "queues"},
             [](Read call, Next<Read> next) {
               const auto events = awaited(call);
               if (call.blocking || events.empty() || is_out_of_order(call.queue) ||
                   !in_context_of(call.queue, events)) {
                 return next(call);
               }
               std::vector<cl_event> kept;
               std::ranges::remove_copy_if(events, std::back_inserter(kept), is_out_of_order,
                                           queue_of);
               return next(waiting_for(call, kept));
             });
}

}  // namespace clstress::faults
