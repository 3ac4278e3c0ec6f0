#include <algorithm>
#include <memory>
#include <unordered_set>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

// Handles come back. Each call of the marking kind resets the entry for the handle that it returns,
// and handles of other kinds must never be looked up.
template <class Handle>
class Marks {
 public:
  void set(Handle handle, bool marked) {
    handles_.with([&](auto& handles) {
      handles.erase(handle);
      if (marked) handles.insert(handle);
    });
  }

  bool has(Handle handle) {
    return handles_.with([&](auto& handles) { return handles.contains(handle); });
  }

 private:
  Guarded<std::unordered_set<Handle>> handles_;
};

template <class Call>
Installer mark_events(const std::shared_ptr<Marks<cl_event>>& marks, bool (*wanted)(const Call&)) {
  return on_each<Call>([marks, wanted](Call call, Next<Call> next) {
    const cl_int status = next(call);
    if (status == CL_SUCCESS && call.event) marks->set(*call.event, wanted(call));
    return status;
  });
}

void add_staged_write_type(Registry& faults) {
  const auto staged = std::make_shared<Marks<cl_event>>();
  faults.add({"event-type-staged-write-as-copy", Kind::WrongStatus, 7,
              "On a profiled queue, the event of a write, non-blocking, with a wait list, of 256 "
              "bytes or more, at an offset not divisible by 4, to a buffer with neither "
              "USE_HOST_PTR nor ALLOC_HOST_PTR, reports the command type of a copy",
              /*held_out=*/true},
             mark_events<Write>(
                 staged,
                 [](const Write& call) {
                   return is_profiled(call.queue) && !call.blocking && call.wait_count > 0 &&
                          call.size >= 256 && call.offset % 4 != 0 &&
                          !has_flag(call.buffer, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
                 }),
             [staged](GetEventInfo call, Next<GetEventInfo> next) {
               return edit_answer<cl_command_type>(
                   call, next, CL_EVENT_COMMAND_TYPE, [&](cl_command_type type) -> cl_command_type {
                     const bool wrong = type == CL_COMMAND_WRITE_BUFFER && staged->has(call.event);
                     return wrong ? CL_COMMAND_COPY_BUFFER : type;
                   });
             });
}

bool takes_copy_engine(const Copy& call) {
  const auto foreign = [&](cl_event event) {
    return queue_of(event) && queue_of(event) != call.queue;
  };
  return is_out_of_order(call.queue) && call.size >= 1024 && parent_of(call.src) &&
         !share_storage(call.src, call.dst) && call.dst_offset > 0 &&
         std::ranges::any_of(awaited(call), foreign);
}

void add_start_time_unscaled(Registry& faults) {
  const auto unscaled = std::make_shared<Marks<cl_event>>();
  faults.add(
      {"profiling-start-microseconds", Kind::WrongTime, 7,
       "On an out-of-order queue, the START timestamp of a copy, of 1024 bytes or more, from "
       "a sub-buffer, to another allocation, at a nonzero offset there, that waits on an "
       "event from another queue, is in microseconds",
       /*held_out=*/true},
      mark_events<Copy>(unscaled, takes_copy_engine),
      [unscaled](GetProfilingInfo call, Next<GetProfilingInfo> next) {
        return edit_answer<cl_ulong>(call, next, CL_PROFILING_COMMAND_START, [&](cl_ulong time) {
          const bool wrong =
              type_of(call.event) == CL_COMMAND_COPY_BUFFER && unscaled->has(call.event);
          return wrong ? time / 1000 : time;
        });
      });
}

void CL_CALLBACK report_as_running(cl_event event, cl_int status, void* registration) {
  const std::unique_ptr<SetEventCallback> call(static_cast<SetEventCallback*>(registration));
  call->callback(event, status == CL_COMPLETE ? CL_RUNNING : status, call->user_data);
}

void add_callback_status_stale(Registry& faults) {
  const auto direct = std::make_shared<Marks<cl_event>>();
  faults.add(
      {"callback-direct-read-given-running", Kind::WrongStatus, 6,
       "On an out-of-order queue, a CL_COMPLETE callback on the event of a read, "
       "non-blocking, with a wait list, from a USE_HOST_PTR buffer, is given CL_RUNNING",
       /*held_out=*/true},
      mark_events<Read>(direct,
                        [](const Read& call) {
                          return is_out_of_order(call.queue) && !call.blocking &&
                                 call.wait_count > 0 && has_flag(call.buffer, CL_MEM_USE_HOST_PTR);
                        }),
      [direct](SetEventCallback call, Next<SetEventCallback> next) {
        if (!call.callback || call.status != CL_COMPLETE ||
            type_of(call.event) != CL_COMMAND_READ_BUFFER || !direct->has(call.event)) {
          return next(call);
        }
        auto* registration = new SetEventCallback(call);
        const cl_int status = next({call.event, call.status, report_as_running, registration});
        if (status != CL_SUCCESS) delete registration;
        return status;
      });
}

void add_host_access_not_inherited(Registry& faults) {
  constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
  constexpr cl_mem_flags host_access =
      CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
  const auto forgetful = std::make_shared<Marks<cl_mem>>();
  faults.add(
      {"sub-buffer-flags-host-access-lost", Kind::WrongStatus, 5,
       "CL_MEM_FLAGS of a sub-buffer with a nonzero origin, created with a kernel-access flag "
       "and no host-access flag, in a COPY_HOST_PTR buffer that has a host-access flag, "
       "omits that flag",
       /*held_out=*/true},
      [forgetful](CreateSubBuffer call, Next<CreateSubBuffer> next) {
        cl_mem buffer = next(call);
        forgetful->set(buffer, origin_of(buffer) > 0 && (call.flags & kernel_access) &&
                                   !(call.flags & host_access) &&
                                   has_flag(call.parent, CL_MEM_COPY_HOST_PTR));
        return buffer;
      },
      [forgetful](GetBufferInfo call, Next<GetBufferInfo> next) {
        return edit_answer<cl_mem_flags>(call, next, CL_MEM_FLAGS, [&](cl_mem_flags flags) {
          const bool wrong = parent_of(call.buffer) && forgetful->has(call.buffer);
          return wrong ? flags & ~host_access : flags;
        });
      });
}

}  // namespace

void add_reporting_faults(Registry& faults) {
  add_staged_write_type(faults);
  add_start_time_unscaled(faults);
  add_callback_status_stale(faults);
  add_host_access_not_inherited(faults);
}

}  // namespace clstress::faults
