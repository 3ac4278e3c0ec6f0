#include <vector>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {

void add_dependency_faults(Registry& faults) {
  faults.add({"marker-skips-other-queue", Kind::WrongOrder, 3,
              "On an in-order queue, a marker that returns no event does not wait for events from "
              "other queues, so neither do the commands after it",
              /*held_out=*/true},
             [](Marker call, Next<Marker> next) {
               const auto events = awaited(call);
               if (call.event || events.empty() || is_out_of_order(call.queue) ||
                   !in_context_of(call.queue, events)) {
                 return next(call);
               }
               std::vector<cl_event> kept(events.begin(), events.end());
               std::erase_if(kept, [&](cl_event event) {
                 return queue_of(event) && queue_of(event) != call.queue;
               });
               return next(waiting_for(call, kept));
             });

  faults.add({"wait-list-own-queue-collapsed", Kind::WrongOrder, 3,
              "On an out-of-order queue, a copy, rect copy or kernel launch that lists two or more "
              "events from its own queue waits only for the last of those",
              /*held_out=*/true},
             on_each<Copy, CopyRect, Launch>([](auto call, auto next) {
               const auto events = awaited(call);
               if (events.size() < 2 || !is_out_of_order(call.queue) ||
                   !in_context_of(call.queue, events)) {
                 return next(call);
               }
               std::vector<cl_event> kept;
               cl_event last_own = nullptr;
               for (cl_event event : events) {
                 if (queue_of(event) == call.queue) {
                   last_own = event;
                 } else {
                   kept.push_back(event);
                 }
               }
               if (last_own) kept.push_back(last_own);
               return next(waiting_for(call, kept));
             }));
}

}  // namespace clstress::faults
