// Queues, and the calls that order them or wait for them.
#include "core/api/event/checks.hpp"
#include "core/api/event/event.hpp"
#include "core/model/command.hpp"

namespace clstress {
namespace {

constexpr std::string_view blocks_while_held =
    "it blocks while a command waits for an unset user event";

constexpr Requirement out_of_order_queues{&capability::out_of_order, Requirement::at_least,
                                          "it has no out-of-order queues"};

void lower_queue(Model& m, const Op& op) {
  constexpr u64 unknown_property = 1 << 14;
  const u64 properties =
      (m.inject(mistake::queue_properties) ? unknown_property : 0) |
      (op.as<bool>(field::out_of_order) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
      (op.as<bool>(field::profiled) ? CL_QUEUE_PROFILING_ENABLE : 0);
  m.need(out_of_order_queues, op[field::out_of_order]);
  const Slot second = op.as<bool>(field::on_second_device) ? m.context.second_device : 0;
  Model::require(second != 0 || op[field::on_second_device] == 0,
                 "the context has only one device");
  const Arg device = second != 0 ? Arg(Arg::slot, second) : Arg::device;
  const Mistake& made = m.mistake();
  const Id id = op.id(field::new_queue);
  const Slot slot = m.slot(object::queue, id);
  if (op.as<bool>(field::with_properties)) {
    m.need(need::version, 20);
    m.call(CLSTRESS_API(clCreateCommandQueueWithProperties),
           {Arg::context, device, m.sizes({CL_QUEUE_PROPERTIES, properties, 0})}, slot, made);
  } else {
    m.call(CLSTRESS_API(clCreateCommandQueue),
           {Arg::context, device, {properties, symbols::queue_properties}}, slot, made);
  }
  if (!m.flawless()) return;
  Queue& queue = m.define<Queue>(id, slot);
  queue.properties = properties;
  queue.device = second;
  queue.has_property_list = op.as<bool>(field::with_properties);
}

void lower_marker(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_MARKER);
  if (op.events.empty()) command.waits_for_queue();
  if (!op.as<bool>(field::as_in_1_1)) {
    command.enqueue(CLSTRESS_API(clEnqueueMarkerWithWaitList), {});
    return;
  }
  Model::require(op.events.empty() && op[field::event] != 0,
                 "a marker of OpenCL 1.1 has an event, and no wait list");
  command.leaves_out_empty_parameters();
  command.enqueue(CLSTRESS_API(clEnqueueMarker), {});
}

void lower_barrier(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_BARRIER);
  if (op.events.empty()) command.waits_for_queue();
  const Function* function = &CLSTRESS_API(clEnqueueBarrierWithWaitList);
  if (op.as<bool>(field::as_in_1_1)) {
    Model::require(op[field::event] == 0, "a barrier of OpenCL 1.1 has no event");
    command.leaves_out_empty_parameters();
    function =
        op.events.empty() ? &CLSTRESS_API(clEnqueueBarrier) : &CLSTRESS_API(clEnqueueWaitForEvents);
  }
  if (command.enqueue(*function, {})) command.queue().last_barrier = command.past();
}

void lower_flush(Model& m, const Op& op) { m.flush(m.get<Queue>(op.id(field::queue))); }

void lower_finish(Model& m, const Op& op) {
  Queue& queue = m.get<Queue>(op.id(field::queue));
  m.require_not_held(blocks_while_held);
  m.call(CLSTRESS_API(clFinish), {{Arg::slot, queue.slot}});
  for (const Id id : std::exchange(queue.unfinished_events, {})) {
    const Event& event = *m.find<Event>(id);
    if (event.references > 0) m.check(CLSTRESS_CHECK(expect_complete), {{Arg::slot, event.slot}});
  }
  queue.flushed = queue.finished = queue.enqueued;
  queue.may_hold_more = false;
  m.observe(queue.everything);
}

void lower_wait(Model& m, const Op& op) {
  Model::require(!op.events.empty(), "it waits for nothing");
  std::vector<u64> slots;
  for (const Id id : op.events) {
    const Event& event = m.get<Event>(id);
    require_due(m, event);
    slots.push_back(event.slot);
  }
  const auto by = op.as<WaitBy>(field::by);
  for (const Id id : op.events) {
    const Event& event = m.get<Event>(id);
    if (by != WaitBy::wait) m.flush_for(event);
    if (by == WaitBy::poll) m.check(CLSTRESS_CHECK(poll_until_complete), {{Arg::slot, event.slot}});
    if (by != WaitBy::callback) continue;
    const Slot record = m.slot(object::callback);
    m.call(CLSTRESS_API(clSetEventCallback), {{Arg::slot, event.slot},
                                              {CL_COMPLETE, symbols::execution_status},
                                              CLSTRESS_ADDRESS_OF(on_event),
                                              {Arg::slot, record}});
    expect_callback(m, record, CL_COMPLETE);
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
    m.check(CLSTRESS_CHECK(expect_complete), {{Arg::slot, event.slot}});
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

bool is_busy(const Model& m, const Queue& queue) {
  return !m.host.includes(queue.everything) || queue.may_hold_more;
}

void before_queue_release(Model& m, Handle& object) {
  auto& queue = static_cast<Queue&>(object);
  if (queue.references > 1) return;
  // Releasing flushes but need not wait, so the end of the case needs something to wait for.
  if (is_busy(m, queue)) {
    queue.last_marker = m.slot(object::event);
    m.call(CLSTRESS_API(clEnqueueMarkerWithWaitList),
           {{Arg::slot, queue.slot}, 0, Arg::null, {Arg::slot_out, queue.last_marker}});
  }
  queue.flushed = queue.enqueued;
}

void drain_queue(Model& m, Handle& queue) { drain(m, static_cast<Queue&>(queue)); }

// The main queue does the reading back, so it need not be waited for first.
void settle_queue(Model& m, Handle& queue) {
  if (queue.id != 0) drain_queue(m, queue);
}

constexpr auto queue_fields =
    field_list(field::new_queue, field::out_of_order, field::profiled, field::with_properties,
               field::invalid, field::on_second_device, field::thread);
constexpr auto marker_fields = command_fields(field::as_in_1_1, field::thread);
constexpr auto barrier_fields = recordable_fields(field::as_in_1_1);
constexpr auto on_queue = field_list(field::queue, field::thread);
constexpr auto wait_fields = field_list(field::events, field::by, field::thread);
constexpr auto pause_fields = field_list(field::milliseconds);

}  // namespace

void require_due(Model& m, const Event& event) {
  Model::require(event.gate == 0, "it waits for a user event that is not set");
  // A driver may run all commands in one line, but then those before the first held one do run.
  Model::require(
      m.held.empty() || (event.sequence < m.held.front().sequence && m.rely_on(need::prompt_flush)),
      blocks_while_held);
}

void drain(Model& m, Queue& queue) {
  if (queue.last_marker != 0) {
    const Slot marker = std::exchange(queue.last_marker, 0);
    m.call(CLSTRESS_API(clWaitForEvents), {1, m.slots({marker})});
    m.release(marker);
    m.observe(queue.everything);
  } else if (queue.references > 0 && is_busy(m, queue)) {
    m.perform(op::finish, {{field::queue, queue.id}});
  }
}

constinit const ObjectKind object::queue{.name = "queue",
                                         .c_type = "cl_command_queue ",
                                         .prefix = "q",
                                         .own_prefix = "queue",
                                         .retain = &CLSTRESS_API(clRetainCommandQueue),
                                         .release = &CLSTRESS_API(clReleaseCommandQueue),
                                         .before_release = before_queue_release,
                                         .query = query_queue,
                                         .settle = settle_queue,
                                         .drain = drain_queue};

constinit const OpKind op::marker = checked({.name = "marker",
                                             .rank = 100,
                                             .fields = marker_fields,
                                             .lower = lower_marker,
                                             .stands_in = true});
constinit const OpKind op::barrier = checked({"barrier", 200, barrier_fields, lower_barrier});
constinit const OpKind op::queue = checked({"queue", 5000, queue_fields, lower_queue});
constinit const OpKind op::flush = checked({"flush", 5100, on_queue, lower_flush});
constinit const OpKind op::finish = checked({.name = "finish",
                                             .rank = 5200,
                                             .fields = on_queue,
                                             .lower = lower_finish,
                                             .standing = Standing::implied});
constinit const OpKind op::wait = checked({"wait", 5400, wait_fields, lower_wait});
constinit const OpKind op::pause = checked({"pause", 5500, pause_fields, lower_pause});

}  // namespace clstress
