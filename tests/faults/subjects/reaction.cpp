#include <algorithm>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

thread_local cl_command_queue retiring_queue = nullptr;

// The queue is looked up beforehand, because a driver may hold the event's lock in a callback.
struct RetiringCallback {
  SetEventCallback call;
  cl_command_queue queue;
};

void CL_CALLBACK run_with_queue_locked(cl_event event, cl_int status, void* registration) {
  const std::unique_ptr<RetiringCallback> held(static_cast<RetiringCallback*>(registration));
  cl_command_queue outer = std::exchange(retiring_queue, held->queue);
  held->call.callback(event, status, held->call.user_data);
  retiring_queue = outer;
}

void add_gate_opened_under_lock(Registry& faults) {
  const auto gates =
      make_guarded<std::unordered_map<cl_event, std::unordered_set<cl_command_queue>>>();
  faults.add(
      {"reaction-opens-own-queue-hang", Kind::Hang, 4,
       "A CL_COMPLETE callback, set before its command finished, sleeps for ever if it sets a user "
       "event on which a command of the same queue waits directly",
       /*held_out=*/true},
      [](SetEventCallback call, Next<SetEventCallback> next) {
        cl_command_queue queue = queue_of(call.event);
        if (!call.callback || call.status != CL_COMPLETE || !queue ||
            status_of(call.event) <= CL_COMPLETE) {
          return next(call);
        }
        auto* registration = new RetiringCallback{call, queue};
        const cl_int status = next({call.event, call.status, run_with_queue_locked, registration});
        if (status != CL_SUCCESS) delete registration;
        return status;
      },
      on_each<Read, Write, Copy, Fill, ReadRect, WriteRect, CopyRect, Unmap, Migrate, Launch, Task,
              NativeKernel, Marker, Barrier>([gates](auto call, auto next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS) return status;
        for (cl_event event : awaited(call)) {
          if (!is_unset_user_event(event)) continue;
          gates->with([&](auto& unset) { unset[event].insert(call.queue); });
        }
        return status;
      }),
      [gates](SetUserEvent call, Next<SetUserEvent> next) {
        if (call.status > CL_COMPLETE) return next(call);
        const auto gate = gates->with([&](auto& unset) { return unset.extract(call.event); });
        if (gate && gate.mapped().contains(retiring_queue) && is_unset_user_event(call.event)) {
          hang();
        }
        return next(call);
      });
}

}  // namespace

void add_reaction_faults(Registry& faults) {
  add_gate_opened_under_lock(faults);

  faults.add({"reaction-wait-forgets-failure", Kind::WrongStatus, 3,
              "clWaitForEvents returns CL_SUCCESS for a list with a failed user event if the last "
              "entry is a command that completed",
              /*held_out=*/true},
             [](Wait call, Next<Wait> next) {
               const cl_int status = next(call);
               const auto events = awaited(call);
               if (status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || events.empty() ||
                   !queue_of(events.back()) || status_of(events.back()) != CL_COMPLETE) {
                 return status;
               }
               const bool failed_by_user = std::ranges::any_of(events, [](cl_event event) {
                 return type_of(event) == CL_COMMAND_USER && status_of(event) < CL_COMPLETE;
               });
               return failed_by_user ? CL_SUCCESS : status;
             });
}

}  // namespace clstress::faults
