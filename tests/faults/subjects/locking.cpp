#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

thread_local cl_event locked_event = nullptr;

void CL_CALLBACK run_with_event_locked(cl_event event, cl_int status, void* registration) {
  const std::unique_ptr<SetEventCallback> call(static_cast<SetEventCallback*>(registration));
  cl_event outer = std::exchange(locked_event, event);
  call->callback(event, status, call->user_data);
  locked_event = outer;
}

void add_callback_under_lock(Registry& faults) {
  faults.add(
      {"callback-query-hang", Kind::Hang, 3,
       "A CL_COMPLETE callback, set before its command finished, sleeps for ever if it asks for "
       "its "
       "own event's status or timestamps",
       /*held_out=*/true},
      [](SetEventCallback call, Next<SetEventCallback> next) {
        if (!call.callback || call.status != CL_COMPLETE || !queue_of(call.event) ||
            status_of(call.event) <= CL_COMPLETE) {
          return next(call);
        }
        auto* registration = new SetEventCallback(call);
        const cl_int status = next({call.event, call.status, run_with_event_locked, registration});
        if (status != CL_SUCCESS) delete registration;
        return status;
      },
      [](GetEventInfo call, Next<GetEventInfo> next) {
        if (call.event && call.event == locked_event &&
            call.name == CL_EVENT_COMMAND_EXECUTION_STATUS) {
          hang();
        }
        return next(call);
      },
      [](GetProfilingInfo call, Next<GetProfilingInfo> next) {
        if (call.event && call.event == locked_event) hang();
        return next(call);
      });
}

struct Dependants {
  std::unordered_set<cl_command_queue> queues;
  size_t commands = 0;
};

using Gates = std::unordered_map<cl_event, Dependants>;

void add_user_event_fan_out(Registry& faults) {
  const auto gates = make_guarded<Gates>();
  faults.add(
      {"user-event-fan-out-hang", Kind::Hang, 3,
       "Setting a user event to CL_COMPLETE sleeps for ever if three or more commands, on two or "
       "more queues, wait on it directly",
       /*held_out=*/true},
      on_each<Read, Write, Copy, Fill, ReadRect, WriteRect, CopyRect, Unmap, Migrate, Launch,
              Marker, Barrier>([gates](auto call, auto next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS) return status;
        const auto events = awaited(call);
        for (cl_event event : std::unordered_set<cl_event>(events.begin(), events.end())) {
          if (!is_unset_user_event(event)) continue;
          gates->with([&](Gates& unset) {
            unset[event].queues.insert(call.queue);
            ++unset[event].commands;
          });
        }
        return status;
      }),
      [gates](SetUserEvent call, Next<SetUserEvent> next) {
        if (call.status > CL_COMPLETE) return next(call);
        const auto gate = gates->with([&](Gates& unset) { return unset.extract(call.event); });
        if (gate && call.status == CL_COMPLETE && gate.mapped().commands >= 3 &&
            gate.mapped().queues.size() >= 2) {
          hang();
        }
        return next(call);
      });
}

}  // namespace

void add_locking_faults(Registry& faults) {
  add_callback_under_lock(faults);
  add_user_event_fan_out(faults);
}

}  // namespace clstress::faults
