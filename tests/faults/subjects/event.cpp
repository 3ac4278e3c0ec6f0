#include <algorithm>
#include <unordered_set>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

bool is_read_or_write(cl_event event) {
  const cl_command_type type = type_of(event);
  return type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_WRITE_BUFFER;
}

// Handles come back. Each read or write resets its own entry, and other types are never looked up.
void add_submit_time_unset(Registry& faults) {
  const auto gated = make_guarded<std::unordered_set<cl_event>>();
  faults.add(
      {"profiling-gated-submit-unset", Kind::WrongTime, 2,
       "The SUBMIT timestamp of a read or write that waited on an unset user event is zero",
       /*held_out=*/true},
      on_each<Read, Write>([gated](auto call, auto next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS || !call.event) return status;
        const bool waits = std::ranges::any_of(awaited(call), is_unset_user_event);
        gated->with([&](auto& events) {
          events.erase(*call.event);
          if (waits) events.insert(*call.event);
        });
        return status;
      }),
      [gated](GetProfilingInfo call, Next<GetProfilingInfo> next) {
        return edit_answer<cl_ulong>(call, next, CL_PROFILING_COMMAND_SUBMIT, [&](cl_ulong time) {
          const bool unset = is_read_or_write(call.event) &&
                             gated->with([&](auto& events) { return events.contains(call.event); });
          return unset ? 0 : time;
        });
      });
}

}  // namespace

void add_event_faults(Registry& faults) {
  add_submit_time_unset(faults);

  faults.add(
      {"unmap-event-complete-early", Kind::WrongStatus, 3,
       "The event of an unmap that is still pending on an in-order queue reports CL_COMPLETE",
       /*held_out=*/true},
      [](GetEventInfo call, Next<GetEventInfo> next) {
        return edit_answer<cl_int>(
            call, next, CL_EVENT_COMMAND_EXECUTION_STATUS, [&](cl_int status) {
              const bool early = status > CL_COMPLETE &&
                                 type_of(call.event) == CL_COMMAND_UNMAP_MEM_OBJECT &&
                                 !is_out_of_order(queue_of(call.event));
              return early ? CL_COMPLETE : status;
            });
      });

  faults.add({"callback-late-on-user-event-lost", Kind::WrongStatus, 3,
              "A CL_COMPLETE callback set on a user event that is already complete never runs",
              /*held_out=*/true},
             [](SetEventCallback call, Next<SetEventCallback> next) {
               if (call.callback && call.status == CL_COMPLETE &&
                   type_of(call.event) == CL_COMMAND_USER && status_of(call.event) == CL_COMPLETE) {
                 return CL_SUCCESS;
               }
               return next(call);
             });
}

}  // namespace clstress::faults
