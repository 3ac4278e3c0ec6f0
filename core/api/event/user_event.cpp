// User events, and what follows when one fails.
#include <bit>

#include "core/api/event/checks.hpp"
#include "core/api/event/event.hpp"

namespace clstress {
namespace {

constexpr cl_int failure_status = -1000;

void lower_user_event(Model& m, const Op& op) {
  Model::require(m.gates_in_use != max_u64, "more than the limit of 64 user events are unset");
  const Id id = op.id(field::new_event);
  const Slot slot = m.slot(object::event, id);
  m.call(CLSTRESS_API(clCreateUserEvent), {Arg::context}, slot);
  Event& event = m.define<Event>(id, slot);
  event.gate = event.past.gates = event.past.explicit_gates = u64{1}
                                                              << std::countr_one(m.gates_in_use);
  m.gates_in_use |= event.gate;
}

void expect_no_progress(Model& m, const Event& event, bool may_start) {
  if (event.references > 0 && !event.is_user()) {
    m.check(may_start ? CLSTRESS_CHECK(expect_incomplete) : CLSTRESS_CHECK(expect_held),
            {{Arg::slot, event.slot}});
  }
  const cl_int furthest = may_start ? CL_RUNNING : CL_SUBMITTED;
  for (const Callback& callback : event.callbacks) {
    if (callback.status < furthest)
      m.check(CLSTRESS_CHECK(expect_not_called), {{Arg::slot, callback.slot}});
  }
}

void expect_terminated(Model& m, const Event& event) {
  if (event.references > 0) {
    m.call(CLSTRESS_API(clWaitForEvents), {1, m.slots({event.slot})}, 0, mistake::terminated);
    m.check(CLSTRESS_CHECK(expect_terminated), {{Arg::slot, event.slot}});
  }
  for (const Callback& callback : event.callbacks) {
    if (callback.status == CL_COMPLETE) expect_callback(m, callback.slot, -1);
  }
}

void set_status(Model& m, const Event& user, cl_int status, const Mistake& made = mistake::none) {
  m.call(CLSTRESS_API(clSetUserEventStatus),
         {{Arg::slot, user.slot}, {static_cast<u64>(status), symbols::execution_status}}, 0, made);
}

// Its callbacks may have released it by the time that the call returns.
void hand_to_callbacks(Event& user) { user.references -= std::exchange(user.lent, 0); }

// A termination leaves the context implementation-defined, so only the user event's own fate is
// demanded. It comes first, so that an advisory about a dependant cannot hide a failure.
void terminate(Model& m, Event& user, bool others_fail) {
  std::vector<Id> dependants;
  for (const Model::Held& command : m.held) {
    if ((command.direct_gates & user.gate) != 0 && command.event != 0)
      dependants.push_back(command.event);
  }
  user.failed = true;
  open_gate(m, user);
  expect_terminated(m, user);
  const std::size_t first = m.plan.steps.size();
  m.each<Event>([&](Event& other) {
    if (other.gate == 0) return;
    set_status(m, other, others_fail ? failure_status : CL_COMPLETE);
    hand_to_callbacks(other);
    other.failed = others_fail;
    open_gate(m, other);
  });
  for (const Id id : dependants) expect_terminated(m, *m.find<Event>(id));
  for (Step& step : std::span(m.plan.steps).subspan(first)) step.advisory = true;
  m.plan.disposable = true;
  m.plan.first_termination = static_cast<u32>(m.plan.facts.size());
}

void lower_set_event(Model& m, const Op& op) {
  Event& event = m.get<Event>(op.id(field::of_event));
  const auto outcome = op.as<Outcome>(field::outcome);
  const bool fails = outcome == Outcome::failed;
  Model::require(!event.set_by_callback, "a callback sets this event");
  m.flaw(mistake::not_user_event, !event.is_user());
  m.flaw(mistake::set_twice, event.is_user() && event.gate == 0);
  m.flaw(mistake::status, outcome == Outcome::running);
  const Mistake& made = m.mistake();
  Model::require(!fails || m.flawless(), "only a valid call may fail a user event");
  Model::require(!fails || m.plan.runs_again == nullptr,
                 "a case whose memory is watched must release what it creates");
  Model::require(fails || op[field::fails_all] == 0, "others-fail needs status=failed");
  if (m.threads.current() != 0) {
    // On a shared queue it could be waiting for a command that waits for this event.
    Model::require(!m.threads.may_have_waited(),
                   "a thread sets its user events before any call that may wait");
    Model::require(!fails && event.callbacks.empty(),
                   "only the main thread fails a user event, or sets one that has callbacks");
  } else if (m.flawless()) {
    expect_held(m, event);
  }
  set_status(m, event, fails ? failure_status : outcome == Outcome::running ? CL_RUNNING : 0, made);
  if (!m.flawless()) return;
  hand_to_callbacks(event);
  if (fails) {
    terminate(m, event, op.as<bool>(field::fails_all));
  } else {
    open_gate(m, event);
  }
}

void before_event_release(Model& /*m*/, Handle& object) {
  const auto& event = static_cast<const Event&>(object);
  Model::require(event.gate == 0 || event.references > std::max(event.lent, 1U),
                 "it drops a user event that is not set");
}

void set_if_unset(Model& m, Handle& event) {
  if (static_cast<const Event&>(event).gate != 0)
    m.perform(op::set_event, {{field::of_event, event.id}});
}

void expect_callbacks(Model& m, Handle& event) {
  for (const Callback& callback : static_cast<const Event&>(event).callbacks) {
    expect_callback(m, callback.slot, callback.status);
    if (callback.enqueues) m.perform(op::finish, {});
  }
}

constexpr auto user_event_fields = field_list(field::new_event);
constexpr auto set_event_fields =
    field_list(field::of_event, field::outcome, field::fails_all, field::invalid, field::thread);

}  // namespace

// Gives whatever waits for the user event every chance to run early, and checks that it has not.
void expect_held(Model& m, const Event& user) {
  std::vector<Id> queues;
  for (const Model::Held& command : m.held) {
    if ((command.gates & user.gate) == 0 || std::ranges::contains(queues, command.queue)) continue;
    queues.push_back(command.queue);
    m.emit(step::Urge{m.find<Queue>(command.queue)->slot});
  }
  if (!queues.empty()) m.emit(step::Hold{});
  for (const Model::Held& command : m.held) {
    const Event* event = m.find<Event>(command.event);
    if (event != nullptr && (event->past.explicit_gates & user.gate) != 0) {
      expect_no_progress(m, *event, (command.start_gates & user.gate) == 0);
    }
  }
  expect_no_progress(m, user, false);
}

void open_gate(Model& m, Event& user) {
  const u64 gate = std::exchange(user.gate, 0);
  m.gates_in_use &= ~gate;
  user.past.open(gate);
  std::erase_if(m.held, [&](Model::Held& command) {
    Queue& queue = *m.find<Queue>(command.queue);
    queue.everything.open(gate);
    queue.last_barrier.open(gate);
    if (Event* event = m.find<Event>(command.event)) event->past.open(gate);
    command.direct_gates &= ~gate;
    command.start_gates &= ~gate;
    return (command.gates &= ~gate) == 0;
  });
}

constinit const ObjectKind object::event{.name = "event",
                                         .c_type = "cl_event ",
                                         .prefix = "e",
                                         .own_prefix = "marker",
                                         .retain = &CLSTRESS_API(clRetainEvent),
                                         .release = &CLSTRESS_API(clReleaseEvent),
                                         .before_release = before_event_release,
                                         .query = query_event,
                                         .settle = set_if_unset,
                                         .at_rest = expect_callbacks};

constinit const OpKind op::user_event =
    checked({"user-event", 5600, user_event_fields, lower_user_event});
constinit const OpKind op::set_event =
    checked({"set-event", 5700, set_event_fields, lower_set_event});

}  // namespace clstress
