// Event callbacks, and the calls that they make.
#include "core/api/event/checks.hpp"
#include "core/api/event/event.hpp"

namespace clstress {
namespace {

Arg function_of(const Op& op) {
  const auto reaction = op.as<Reaction>(field::reaction);
  return op[field::sets] != 0            ? CLSTRESS_ADDRESS_OF(on_event_set)
         : reaction == Reaction::release ? CLSTRESS_ADDRESS_OF(on_event_release)
         : reaction == Reaction::enqueue ? CLSTRESS_ADDRESS_OF(on_event_enqueue)
         : op.as<bool>(field::asks)      ? CLSTRESS_ADDRESS_OF(on_event_ask)
                                         : CLSTRESS_ADDRESS_OF(on_event);
}

void lower_callback(Model& m, const Op& op) {
  Event& event = m.get<Event>(op.id(field::of_event));
  Event* user = op[field::sets] != 0 ? &m.get<Event>(op.id(field::sets)) : nullptr;
  const auto status = op.as<cl_int>(field::trigger);
  const auto reaction = op.as<Reaction>(field::reaction);
  const u64 actions =
      op[field::asks] + (reaction != Reaction::nothing ? 1 : 0) + (user != nullptr ? 1 : 0);
  static_assert(CL_COMPLETE == 0 && CL_RUNNING == 1 && CL_SUBMITTED == 2 && CL_QUEUED == 3);
  m.flaw(mistake::status, status == CL_QUEUED);
  const Arg function = m.inject(mistake::null_pointer) ? Arg::null : function_of(op);
  const Mistake& made = m.mistake();
  Model::require(actions <= 1, "a callback does just one thing");
  Model::require(actions == op[field::asks] || (m.flawless() && status == CL_COMPLETE),
                 "only a valid callback for completion may act");
  Model::require(actions == op[field::asks] || m.threads.current() == 0,
                 "only the main thread sets a callback that acts");
  Model::require(reaction != Reaction::release || event.references > event.lent,
                 "every reference has been given to a callback");
  // Before 2.0 only CL_COMPLETE can be relied on.
  if (status != CL_COMPLETE) m.need(need::version, 20);

  const Slot record = m.slot(object::callback);
  if (user != nullptr) {
    Model::require(user->gate != 0 && user->lent == 0,
                   "only an unset user event that the case holds can be set");
    require_due(m, event);
    expect_held(m, *user);
    m.flush_for(event);
  }
  if (user != nullptr || reaction == Reaction::enqueue)
    m.check(user != nullptr ? CLSTRESS_CHECK(give_event) : CLSTRESS_CHECK(give_queue),
            {{Arg::slot, record}, {Arg::slot, user != nullptr ? user->slot : main_queue_slot}});
  m.call(CLSTRESS_API(clSetEventCallback),
         {{Arg::slot, event.slot},
          {static_cast<u64>(status), symbols::execution_status},
          function,
          {Arg::slot, record}},
         0, made)
      .references = reaction == Reaction::release ? -1 : 0;
  if (!m.flawless()) return;
  event.callbacks.push_back({record, status, reaction == Reaction::enqueue});
  // The case still needs the handle of a user event to set it, and no callback comes before that.
  if (reaction == Reaction::release && event.gate != 0) ++event.lent;
  if (reaction == Reaction::release && event.gate == 0) --event.references;
  if (user == nullptr) return;
  user->set_by_callback = true;
  user->sequence = event.sequence;
  open_gate(m, *user);
}

constexpr auto callback_fields =
    field_list(field::of_event, field::trigger, field::asks, field::reaction, field::sets,
               field::invalid, field::thread);

}  // namespace

void expect_callback(Model& m, Slot record, cl_int status) {
  m.emit(step::AwaitCallback{record});
  m.check(CLSTRESS_CHECK(expect_called_with),
          {{Arg::slot, record}, {static_cast<u64>(status), symbols::execution_status}});
}

constinit const OpKind op::callback = checked({"callback", 5300, callback_fields, lower_callback});

}  // namespace clstress
