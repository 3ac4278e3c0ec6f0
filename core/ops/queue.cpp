// Queues, and the calls that order them or wait for them.
#include "core/model/command.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

constexpr std::string_view blocks_while_held =
    "it blocks while a command waits for an unset user event";

void lower_queue(Model& m, const Op& op) {
  const u64 properties =
      (op.as<bool>(field::out_of_order) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
      (op.as<bool>(field::profiled) ? CL_QUEUE_PROFILING_ENABLE : 0);
  m.plan.needs.out_of_order |= op.as<bool>(field::out_of_order);
  const Id id = op.id(field::new_queue);
  const Slot slot = m.slot(SlotKind::queue, id);
  if (op.as<bool>(field::with_properties)) {
    m.plan.needs.version_2 = true;
    m.call(CLSTRESS_API(clCreateCommandQueueWithProperties),
           {Arg::context, Arg::device, m.sizes({CL_QUEUE_PROPERTIES, properties, 0})}, slot);
  } else {
    m.call(CLSTRESS_API(clCreateCommandQueue),
           {Arg::context, Arg::device, {properties, symbols::queue_properties}}, slot);
  }
  m.define<Queue>(id, slot).properties = properties;
}

void lower_marker(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_MARKER);
  if (op.events.empty()) command.waits_for_queue();
  command.enqueue(CLSTRESS_API(clEnqueueMarkerWithWaitList), {});
}

void lower_barrier(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_BARRIER);
  if (op.events.empty()) command.waits_for_queue();
  if (command.enqueue(CLSTRESS_API(clEnqueueBarrierWithWaitList), {})) {
    command.queue().last_barrier = command.past();
  }
}

void lower_flush(Model& m, const Op& op) { m.flush(m.get<Queue>(op.id(field::queue))); }

void lower_finish(Model& m, const Op& op) {
  Queue& queue = m.get<Queue>(op.id(field::queue));
  m.require_not_held(blocks_while_held);
  m.call(CLSTRESS_API(clFinish), {{Arg::slot, queue.slot}});
  for (const Id id : std::exchange(queue.unfinished_events, {})) {
    const Event& event = *m.find<Event>(id);
    if (event.references > 0) m.emit(step::ExpectState{event.slot, step::State::complete});
  }
  queue.flushed = queue.finished = queue.enqueued;
  queue.may_hold_more = false;
  m.observe(queue.everything);
}

void lower_wait(Model& m, const Op& op) {
  m.require_not_held(blocks_while_held);
  Model::require(!op.events.empty(), "it waits for nothing");
  std::vector<u64> slots;
  for (const Id id : op.events) {
    const Event& event = m.get<Event>(id);
    Model::require(event.gate == 0, "it waits for a user event that is not set");
    slots.push_back(event.slot);
  }
  const auto by = op.as<WaitBy>(field::by);
  for (const Id id : op.events) {
    const Event& event = m.get<Event>(id);
    if (by != WaitBy::wait) m.flush_for(event);
    if (by == WaitBy::poll) m.emit(step::Poll{event.slot});
    if (by != WaitBy::callback) continue;
    const Slot record = m.slot(SlotKind::callback);
    m.call(CLSTRESS_API(clSetEventCallback), {{Arg::slot, event.slot},
                                              {CL_COMPLETE, symbols::execution_status},
                                              Arg::on_event,
                                              {Arg::slot, record}});
    m.emit(step::ExpectCallback{record, CL_COMPLETE});
  }
  // Seeing CL_COMPLETE in a poll does not make results visible; a callback does.
  if (by != WaitBy::callback) {
    m.call(CLSTRESS_API(clWaitForEvents), {slots.size(), m.array(Arg::slots, slots)});
  }
  Past waited;
  for (const Id id : op.events) {
    Event& event = m.get<Event>(id);
    waited.follow(event.past);
    if (by == WaitBy::callback || event.awaited) continue;
    m.emit(step::ExpectState{event.slot, step::State::complete});
    event.awaited = true;
    event.awaited_at = m.plan.paused;
  }
  m.observe(waited);
}

void lower_pause(Model& m, const Op& op) {
  const u64 microseconds = op[field::milliseconds] * 1000;
  m.emit(step::Pause{microseconds});
  m.plan.paused += microseconds;
}

constexpr auto queue_fields =
    field_list(field::new_queue, field::out_of_order, field::profiled, field::with_properties);
constexpr auto marker_fields = command_fields();
constexpr auto on_queue = field_list(field::queue);
constexpr auto wait_fields = field_list(field::events, field::by);
constexpr auto pause_fields = field_list(field::milliseconds);

}  // namespace

const OpKind op::queue{"queue", queue_fields, lower_queue};
const OpKind op::marker{"marker", marker_fields, lower_marker};
const OpKind op::barrier{"barrier", marker_fields, lower_barrier};
const OpKind op::flush{"flush", on_queue, lower_flush};
const OpKind op::finish{"finish", on_queue, lower_finish};
const OpKind op::wait{"wait", wait_fields, lower_wait};
const OpKind op::pause{"pause", pause_fields, lower_pause};

}  // namespace clstress
