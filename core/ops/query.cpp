// Queries of memory objects, events and timestamps.
#include "core/model/model.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

constexpr std::string_view no_such_question = "that cannot be asked of this kind of object";
constexpr u32 pointer_size = sizeof(void*);

step::ExpectAnswer answer_of(Model& m, const Buffer& buffer, Question question) {
  const auto answer = [&](u32 name, u32 size, Arg expected, u64 ignored = 0) {
    return step::ExpectAnswer{
        &CLSTRESS_API(clGetMemObjectInfo), buffer.slot, name, size, expected, ignored};
  };
  const Buffer* parent = m.find<Buffer>(buffer.parent);
  const Slot host = m.storage(buffer).host;
  if (parent != nullptr) m.facts.relations |= on_sub_buffer;
  m.facts.mem_flags = static_cast<u32>(buffer.flags);
  switch (question) {
    case Question::context:
      return answer(CL_MEM_CONTEXT, pointer_size, Arg::context);
    case Question::type:
      return answer(CL_MEM_TYPE, sizeof(cl_uint), {CL_MEM_OBJECT_BUFFER, symbols::name});
    case Question::flags:
      // Drivers differ on whether the default access is spelled out.
      return answer(CL_MEM_FLAGS, sizeof(cl_mem_flags), {buffer.flags, symbols::mem_flags},
                    CL_MEM_READ_WRITE);
    case Question::size:
      return answer(CL_MEM_SIZE, sizeof(size_t), buffer.size);
    case Question::offset:
      return answer(CL_MEM_OFFSET, sizeof(size_t), buffer.origin);
    case Question::parent:
      return answer(CL_MEM_ASSOCIATED_MEMOBJECT, pointer_size,
                    {Arg::slot, parent != nullptr ? parent->slot : 0});
    case Question::host_pointer:
      return answer(CL_MEM_HOST_PTR, pointer_size,
                    {Arg::slot, host, host != 0 ? buffer.origin : 0});
    default:
      throw Illegal{no_such_question};
  }
}

step::ExpectAnswer answer_of(Model& m, const Event& event, Question question) {
  const auto answer = [&](u32 name, u32 size, Arg expected) {
    return step::ExpectAnswer{&CLSTRESS_API(clGetEventInfo), event.slot, name, size, expected};
  };
  switch (question) {
    case Question::context:
      return answer(CL_EVENT_CONTEXT, pointer_size, Arg::context);
    case Question::type:
      return answer(CL_EVENT_COMMAND_TYPE, sizeof(cl_uint), {event.type, symbols::command_type});
    case Question::queue:
      return answer(CL_EVENT_COMMAND_QUEUE, pointer_size,
                    {Arg::slot, event.is_user() ? 0 : m.get<Queue>(event.queue).slot});
    case Question::status:
      Model::require(event.is_user() || m.is_complete(event), "the status could be anything");
      return answer(CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int),
                    {event.gate != 0 ? u64{CL_SUBMITTED} : CL_COMPLETE, symbols::execution_status});
    default:
      throw Illegal{no_such_question};
  }
}

void lower_query(Model& m, const Op& op) {
  const Id id = op.id(field::object);
  const auto question = op.as<Question>(field::what);
  const bool of_buffer = m.find<Buffer>(id) != nullptr;
  Model::require(of_buffer || m.find<Event>(id) != nullptr, no_such_question);
  const step::ExpectAnswer answer = of_buffer ? answer_of(m, m.get<Buffer>(id), question)
                                              : answer_of(m, m.get<Event>(id), question);
  m.inject(Defect::short_result);
  if (const Defect defect = m.defect(); defect != Defect::none) {
    m.call(*answer.function,
           {{Arg::slot, answer.object},
            {answer.name, symbols::name},
            answer.size - 1,
            Arg::scratch,
            Arg::null},
           0, defect);
  } else {
    m.emit(answer);
  }
}

bool has_real_times(const Event& event) {
  return event.type != CL_COMMAND_MARKER && event.type != CL_COMMAND_BARRIER;
}

void lower_profile(Model& m, const Op& op) {
  const Event& event = m.get<Event>(op.id(field::of_event));
  if (event.is_user()) {
    m.flaw(Defect::user_event, true);
  } else {
    const bool held = event.past.explicit_gates != 0;
    Model::require(held || m.is_complete(event), "the host has not waited for the event");
    m.flaw(Defect::unfinished, held);
    m.flaw(Defect::no_profiling, !m.find<Queue>(event.queue)->profiled());
  }
  Slot earlier = 0;
  if (op[field::since] != 0) {
    const Event& first = m.get<Event>(op.id(field::since));
    Model::require(m.flawless() && !first.is_user() && first.queue == event.queue &&
                       has_real_times(first) && has_real_times(event) && first.awaited &&
                       first.awaited_at < event.enqueued_at,
                   "since needs a command of the same queue, then a wait for it, then a pause");
    // A quarter of the pause, in nanoseconds: then the timer has certainly ticked.
    const u64 coarsest = (event.enqueued_at - first.awaited_at) * 250;
    u64& needed = m.plan.needs.timer_resolution;
    needed = needed == 0 ? coarsest : std::min(needed, coarsest);
    earlier = first.slot;
  }
  if (const Defect defect = m.defect(); defect != Defect::none) {
    m.call(CLSTRESS_API(clGetEventProfilingInfo),
           {{Arg::slot, event.slot},
            {CL_PROFILING_COMMAND_START, symbols::name},
            sizeof(cl_ulong),
            Arg::scratch,
            Arg::null},
           0, defect);
  } else {
    m.emit(step::ExpectTimes{event.slot, has_real_times(event), earlier});
  }
}

constexpr auto query_fields = field_list(field::object, field::what, field::invalid);
constexpr auto profile_fields = field_list(field::of_event, field::since, field::invalid);

}  // namespace

const OpKind op::query{"query", query_fields, lower_query};
const OpKind op::profile{"profile", profile_fields, lower_profile};

}  // namespace clstress
