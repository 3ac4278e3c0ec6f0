#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tests/faults/kernel_records.hpp"
#include "tests/faults/race_window.hpp"

namespace clstress::faults {
namespace {

void add_pattern_scratch_race(Registry& faults) {
  const RaceWindow<std::vector<std::byte>> scratch;
  faults.add({"threads-fill-pattern-shared", Kind::WrongData, 3,
              "A fill gets the pattern of one that another thread enqueues at the same time, in "
              "the same context, with a pattern of the same size",
              /*held_out=*/true},
             mark_callbacks(), [scratch](Fill call, Next<Fill> next) {
               if (!is_valid(call)) return next(call);
               const auto* first = static_cast<const std::byte*>(call.pattern);
               const auto other = scratch.cross(context_of(call.queue),
                                                std::vector(first, first + call.pattern_size));
               if (other && other->size() == call.pattern_size) call.pattern = other->data();
               return next(call);
             });
}

// Distinct kernels may be set up from distinct threads. Eight bytes may be a handle, whose object
// the other thread could release.
void add_argument_scratch_race(Registry& faults) {
  const RaceWindow<std::pair<cl_uint, ArgumentBytes>> scratch;
  faults.add(
      {"threads-argument-staging-shared", Kind::WrongData, 4,
       "A by-value argument, not of 8 bytes, gets the value that another thread sets at the same "
       "time, in a kernel of the same program, at the same index and size",
       /*held_out=*/true},
      mark_callbacks(), [scratch](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS || !call.value || call.size == sizeof(cl_mem)) return status;
        const auto other =
            scratch.cross(query<cl_program>(driver.clGetKernelInfo, call.kernel, CL_KERNEL_PROGRAM),
                          {call.index, bytes_of(call)});
        if (!other || other->first != call.index || other->second.size() != call.size) {
          return status;
        }
        call.value = other->second.data();
        return next(call);
      });
}

void add_retain_race(Registry& faults) {
  const RaceWindow<std::monostate> count;
  faults.add({"threads-retain-lost", Kind::Crash, 2,
              "Two threads that retain the same memory object, at the same time, add one "
              "reference, so it is destroyed while the application still holds it",
              /*held_out=*/true},
             mark_callbacks(), [count](RetainBuffer call, Next<RetainBuffer> next) {
               const bool lost = size_of(call.buffer) > 0 && count.cross(call.buffer, {});
               return lost ? CL_SUCCESS : next(call);
             });
}

void add_callback_list_race(Registry& faults) {
  const RaceWindow<std::monostate> list_head;
  faults.add({"threads-callback-lost", Kind::Hang, 3,
              "A callback never runs if another thread sets one at the same time, on the same "
              "event, which is unfinished",
              /*held_out=*/true},
             mark_callbacks(), [list_head](SetEventCallback call, Next<SetEventCallback> next) {
               const bool lost =
                   call.callback && call.status >= CL_COMPLETE && call.status <= CL_SUBMITTED &&
                   status_of(call.event) > call.status && list_head.cross(call.event, {});
               return lost ? CL_SUCCESS : next(call);
             });
}

// Models a driver that hands out the queue's newest event after it has unlocked the queue.
void add_newest_event_race(Registry& faults) {
  using HeldEvent = std::shared_ptr<std::remove_pointer_t<cl_event>>;
  const RaceWindow<HeldEvent> newest;
  faults.add({"threads-event-of-other-command", Kind::WrongStatus, 3,
              "A copy, fill, launch or marker returns the event of one that another thread "
              "enqueues at the same time, on the same queue, if both ask for an event",
              /*held_out=*/true},
             mark_callbacks(), on_each<Copy, Fill, Launch, Marker>([newest](auto call, auto next) {
               const cl_int status = next(call);
               if (status != CL_SUCCESS || !call.event) return status;
               driver.clRetainEvent(*call.event);
               const HeldEvent own(*call.event, driver.clReleaseEvent);
               if (const auto other = newest.cross(call.queue, own)) {
                 driver.clRetainEvent(other->get());
                 release_when_finished(std::exchange(*call.event, other->get()));
               }
               return status;
             }));
}

// The event completes between the check of its status and the command's entry in its list of
// dependants. A user event that nobody can set stands for the notice that never comes.
void add_wake_up_race(Registry& faults) {
  const RaceWindow<bool> completed;
  faults.add(
      {"threads-user-event-wake-up-lost", Kind::Hang, 3,
       "A write, copy, fill or launch never starts if its wait list ends in a user event that "
       "another thread sets to CL_COMPLETE during the enqueue",
       /*held_out=*/true},
      mark_callbacks(),
      [completed](SetUserEvent call, Next<SetUserEvent> next) {
        if (call.status == CL_COMPLETE) completed.store(call.event, true);
        return next(call);
      },
      on_each<Write, Copy, Fill, Launch>([completed](auto call, auto next) {
        const auto events = awaited(call);
        if (events.empty() || !is_unset_user_event(events.back()) ||
            !completed.cross(events.back(), false).value_or(false)) {
          return next(call);
        }
        std::vector<cl_event> stuck(events.begin(), events.end());
        stuck.push_back(driver.clCreateUserEvent(context_of(call.queue), nullptr));
        return next(waiting_for(call, stuck));
      }));
}

}  // namespace

void add_thread_faults(Registry& faults) {
  add_pattern_scratch_race(faults);
  add_argument_scratch_race(faults);
  add_retain_race(faults);
  add_callback_list_race(faults);
  add_newest_event_race(faults);
  add_wake_up_race(faults);
}

}  // namespace clstress::faults
