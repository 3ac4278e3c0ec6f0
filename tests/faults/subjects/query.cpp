#include <cstdint>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {

void add_query_faults(Registry& faults) {
  faults.add({"event-type-rect-as-linear", Kind::WrongStatus, 1,
              "The event of a rect copy reports the command type of a plain copy"},
             [](GetEventInfo call, Next<GetEventInfo> next) {
               return edit_answer<cl_command_type>(
                   call, next, CL_EVENT_COMMAND_TYPE, [](cl_command_type type) -> cl_command_type {
                     return type == CL_COMMAND_COPY_BUFFER_RECT ? CL_COMMAND_COPY_BUFFER : type;
                   });
             });

  faults.add({"profiling-end-32-bit", Kind::WrongTime, 2,
              "The END timestamp of a fill on an out-of-order queue keeps only its low 32 bits"},
             [](GetProfilingInfo call, Next<GetProfilingInfo> next) {
               return edit_answer<cl_ulong>(
                   call, next, CL_PROFILING_COMMAND_END, [&](cl_ulong time) {
                     const bool narrow = type_of(call.event) == CL_COMMAND_FILL_BUFFER &&
                                         is_out_of_order(queue_of(call.event));
                     return narrow ? time & UINT32_MAX : time;
                   });
             });

  faults.add({"sub-buffer-host-ptr-origin-lost", Kind::WrongStatus, 2,
              "CL_MEM_HOST_PTR of a sub-buffer with a nonzero origin in a USE_HOST_PTR buffer is "
              "the parent's pointer"},
             [](GetBufferInfo call, Next<GetBufferInfo> next) {
               return edit_answer<char*>(call, next, CL_MEM_HOST_PTR, [&](char* host) {
                 return host ? host - origin_of(call.buffer) : host;
               });
             });
}

}  // namespace clstress::faults
