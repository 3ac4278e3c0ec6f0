#include "core/model/threads.hpp"

#include "core/model/model.hpp"

namespace clstress {
namespace {

// Another thread may have set the user event.
void forget_open_gates(const Model& m, QueueState& queue) {
  queue.everything.open(~m.gates_in_use);
  queue.last_barrier.open(~m.gates_in_use);
}

bool may_wait(const Plan& plan, const Step& step) {
  if (std::holds_alternative<step::Allocate>(step.action) ||
      std::holds_alternative<step::Store>(step.action))
    return false;
  const auto* call = std::get_if<step::Call>(&step.action);
  if (call == nullptr || std::ranges::any_of(plan.args_of(*call), &Arg::blocks)) return true;
  return !call->function->enqueues && !step.sets_user_event();
}

// Each thread has numbered its own commands, so none of them counts as flushed or finished.
void merge(QueueState& into, const QueueState& part) {
  into.everything.follow(part.everything);
  into.last_barrier.follow(part.last_barrier);
  into.enqueued = std::max(into.enqueued, part.enqueued);
  for (const Id event : part.unfinished_events) {
    if (!std::ranges::contains(into.unfinished_events, event))
      into.unfinished_events.push_back(event);
  }
}

}  // namespace

Threads::Thread& Threads::thread(Model& m) {
  const auto [found, is_new] = threads_.try_emplace(current_);
  Thread& made = found->second;
  if (!is_new) return made;
  made.state = {m.host, m.written, {}};
  m.each<Queue>([&](Queue& queue) {
    if (queue.thread == 0) made.queues.emplace_back(&queue, queue);
  });
  return made;
}

void Threads::exchange(Model& m, Thread& thread) {
  std::swap<HostState>(m, thread.state);
  for (auto& [queue, state] : thread.queues) {
    std::swap<QueueState>(*queue, state);
    forget_open_gates(m, *queue);
  }
}

void Threads::enter(Model& m, const Op& op) {
  const auto number = op.as<u8>(field::thread);
  if (number == 0) {
    Model::require(!running_ || op.kind->joins_threads, "the threads must be joined first");
    return;
  }
  Model::require(!op.is_invalid() && !m.plan.disposable,
                 "only the main thread makes invalid calls, or goes on after a failed event");
  const auto require_at_hand = [&](Id id) {
    const Handle* object = m.find<Handle>(id);
    Model::require(
        object == nullptr || object->thread == number ||
            (object->thread == 0 && !object->kind->stays_in_its_thread),
        "it uses a kernel, mapping or command buffer of another thread, or an object that another "
        "has made since the last join");
  };
  op.each([&](const Field& field, u64 id) {
    if (field.type == FieldType::reference) require_at_hand(static_cast<Id>(id));
  });
  std::ranges::for_each(op.events, require_at_hand);
  if (!running_) first_step_ = static_cast<u32>(m.plan.steps.size());
  current_ = number;
  exchange(m, thread(m));
  m.facts.relations |= threaded;
}

void Threads::leave(Model& m, std::span<const Step> added) {
  if (current_ == 0) return;
  Thread& left = thread(m);
  exchange(m, left);
  current_ = 0;
  left.may_have_waited |=
      std::ranges::any_of(added, [&](const Step& step) { return may_wait(m.plan, step); });
  running_ |= !added.empty();
  if (!running_) threads_.clear();
}

void Threads::join(Model& m) {
  if (!std::exchange(running_, false)) return;
  m.emit(step::Join{first_step_});
  for (auto& [number, ended] : std::exchange(threads_, {})) {
    m.host.follow(ended.state.host);
    m.written.follow(ended.state.written);
    m.pending.append_range(ended.state.pending);
    for (auto& [queue, state] : ended.queues) {
      merge(*queue, state);
      forget_open_gates(m, *queue);
    }
  }
  for (Handle* object : m.current) object->thread = 0;
  m.observe({});
}

void Threads::note_retain(const Handle& object) {
  if (object.thread != current_) threads_.at(current_).retained.push_back(object.id);
}

void Threads::note_release(const Handle& object) {
  if (object.thread == current_) return;
  std::vector<Id>& retained = threads_.at(current_).retained;
  const auto found = std::ranges::find(retained, object.id);
  Model::require(found != retained.end(),
                 "a thread may release only what it has created or retained itself");
  retained.erase(found);
}

}  // namespace clstress
