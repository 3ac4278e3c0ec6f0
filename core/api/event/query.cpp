// Queries of queues, events and timestamps.
#include <CL/cl_ext.h>

#include "core/api/event/checks.hpp"
#include "core/api/event/event.hpp"
#include "core/api/object/object.hpp"

namespace clstress {
namespace {

constexpr Requirement fine_timer{&capability::timer_resolution, Requirement::below,
                                 "its profiling timer is too coarse for the pause"};

bool has_real_times(const Event& event) {
  return event.type != CL_COMMAND_MARKER && event.type != CL_COMMAND_BARRIER &&
         event.type != CL_COMMAND_COMMAND_BUFFER_KHR;
}

void lower_profile(Model& m, const Op& op) {
  const Event& event = m.get<Event>(op.id(field::of_event));
  if (event.is_user()) {
    m.flaw(mistake::user_event, true);
  } else {
    const bool held = event.past.explicit_gates != 0;
    Model::require(held || m.is_complete(event), "the host has not waited for the event");
    m.flaw(mistake::unfinished, held);
    m.flaw(mistake::no_profiling, !m.find<Queue>(event.queue)->profiled());
  }
  Slot earlier = 0;
  if (op[field::since] != 0) {
    const Event& first = m.get<Event>(op.id(field::since));
    Model::require(m.flawless() && !first.is_user() && first.queue == event.queue &&
                       has_real_times(first) && has_real_times(event) && first.awaited &&
                       first.awaited_at < event.enqueued_at,
                   "since needs a command of the same queue, then a wait for it, then a pause");
    // A quarter of the pause, in nanoseconds: then the timer has certainly ticked.
    m.need(fine_timer, (event.enqueued_at - first.awaited_at) * 250 + 1);
    earlier = first.slot;
  }
  if (const Mistake& made = m.mistake(); !m.flawless()) {
    m.call(CLSTRESS_API(clGetEventProfilingInfo),
           {{Arg::slot, event.slot},
            {CL_PROFILING_COMMAND_START, symbols::name},
            sizeof(cl_ulong),
            Arg::scratch,
            Arg::null},
           0, made);
  } else {
    m.check(CLSTRESS_CHECK(expect_times),
            {{Arg::slot, event.slot}, has_real_times(event) ? 1U : 0U, {Arg::slot, earlier}});
  }
}

constexpr auto profile_fields = field_list(field::of_event, field::since, field::invalid);

}  // namespace

void query_event(Model& m, const Op& op, Handle& object) {
  const auto& event = static_cast<const Event&>(object);
  const auto answer = [&](u32 name, u64 size, Arg expected) {
    Queries{CLSTRESS_API(clGetEventInfo), CLSTRESS_CHECK(expect_event_answer)}.expect(
        m, event, name, size, expected);
  };
  switch (op.as<Question>(field::what)) {
    case Question::context:
      return answer(CL_EVENT_CONTEXT, sizeof(void*), Arg::context);
    case Question::type:
      return answer(CL_EVENT_COMMAND_TYPE, sizeof(cl_uint), {event.type, symbols::command_type});
    case Question::queue:
      return answer(CL_EVENT_COMMAND_QUEUE, sizeof(void*),
                    {Arg::slot, event.is_user() ? 0 : m.get<Queue>(event.queue).slot});
    case Question::status:
      Model::require(event.gate != 0 || m.is_complete(event), "the status could be anything");
      return answer(CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int),
                    {event.gate != 0 ? u64{CL_SUBMITTED} : CL_COMPLETE, symbols::execution_status});
    default:
      throw Illegal{no_such_question};
  }
}

void query_queue(Model& m, const Op& op, Handle& object) {
  const auto& queue = static_cast<const Queue&>(object);
  const Queries queries{CLSTRESS_API(clGetCommandQueueInfo), CLSTRESS_CHECK(expect_queue_answer)};
  switch (op.as<Question>(field::what)) {
    case Question::context:
      return queries.expect(m, queue, CL_QUEUE_CONTEXT, sizeof(void*), Arg::context);
    case Question::device:
      return queries.expect(m, queue, CL_QUEUE_DEVICE, sizeof(void*),
                            queue.device != 0 ? Arg(Arg::slot, queue.device) : Arg::device);
    case Question::properties:
      return queries.expect(m, queue, CL_QUEUE_PROPERTIES, sizeof(cl_bitfield),
                            {queue.properties, symbols::queue_properties});
    case Question::property_list:
      Model::require(!op.is_invalid(), "that question is asked only in a valid way");
      m.need(need::version, 30);
      return m.check(CLSTRESS_CHECK(expect_queue_properties),
                     {{Arg::slot, queue.slot},
                      m.sizes({CL_QUEUE_PROPERTIES, queue.properties, 0}),
                      queue.has_property_list ? 3U : 0U});
    default:
      throw Illegal{no_such_question};
  }
}

constinit const OpKind op::profile = checked({"profile", 8100, profile_fields, lower_profile});

}  // namespace clstress
