#include <algorithm>
#include <initializer_list>
#include <span>
#include <vector>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

// Sends `call` on without the commands of the given types that it awaits from other queues.
template <class Call>
cl_int skip_foreign(const Call& call, Next<Call> next,
                    std::initializer_list<cl_command_type> types) {
  const auto events = awaited(call);
  if (events.empty() || !in_context_of(call.queue, events)) return next(call);
  std::vector<cl_event> kept(events.begin(), events.end());
  std::erase_if(kept, [&](cl_event event) {
    return queue_of(event) != call.queue && std::ranges::contains(types, type_of(event));
  });
  return next(waiting_for(call, kept));
}

bool has_offset(const Launch& call) {
  return call.offset && call.dimensions <= 3 &&
         std::ranges::any_of(std::span(call.offset, call.dimensions),
                             [](size_t offset) { return offset > 0; });
}

}  // namespace

void add_wait_list_faults(Registry& faults) {
  faults.add({"launch-skips-foreign-write", Kind::WrongOrder, 6,
              "On an in-order queue, a launch with a nonzero global offset, no local size and two "
              "or more events in its wait list does not wait for writes from other queues",
              /*held_out=*/true},
             [](Launch call, Next<Launch> next) {
               if (call.local || !has_offset(call) || awaited(call).size() < 2 ||
                   is_out_of_order(call.queue)) {
                 return next(call);
               }
               return skip_foreign(call, next, {CL_COMMAND_WRITE_BUFFER});
             });

  // The user event stays, so the list never becomes the empty one, which means something else.
  faults.add({"sync-point-skips-foreign-blit", Kind::WrongOrder, 5,
              "On an out-of-order queue, a marker or barrier that returns an event, and whose wait "
              "list starts with a user event, does not wait for fills or copies from other queues",
              /*held_out=*/true},
             on_each<Marker, Barrier>([](auto call, auto next) {
               const auto events = awaited(call);
               if (!call.event || events.empty() || type_of(events.front()) != CL_COMMAND_USER ||
                   !is_out_of_order(call.queue)) {
                 return next(call);
               }
               return skip_foreign(call, next, {CL_COMMAND_FILL_BUFFER, CL_COMMAND_COPY_BUFFER});
             }));
}

}  // namespace clstress::faults
