// Simpler forms of waits, and of user events.
#include "core/api/event/simpler.hpp"

#include "core/api/event/event.hpp"

namespace clstress {
namespace {

void try_simpler_wait(Reduction& reducer, std::size_t index) {
  const Op& wait = reducer.best().ops[index];
  for (const Id event : std::vector(wait.events)) {
    const Op* command = definition_of(reducer.best(), event);
    const Op finish(op::finish, {{field::queue, (*command)[field::queue]}});
    for (const Op& other : {finish, Op(op::callback, {{field::of_event, event}})}) {
      if (reducer.attempt_edit([&](Case& c) { c.ops[index] = other; })) return;
    }
  }
}

// A user event that is set may only be there to be some complete event.
void try_marker_for_user_event(Reduction& reducer, std::size_t index) {
  const Id event = reducer.best().ops[index].id(field::new_event);
  Case c = reducer.best();
  c.ops[index] = Op(op::marker, {{field::event, event}});
  std::erase_if(c.ops,
                [&](const Op& op) { return op.is(op::set_event) && op[field::of_event] == event; });
  attempt_settled(reducer, index, std::move(c));
}

}  // namespace

void finish_after(Case& c, std::size_t index) {
  const Op finish(op::finish, {{field::queue, c.ops[index][field::queue]}});
  c.ops.insert(c.ops.begin() + index + 1, finish);
}

bool attempt_settled(Reduction& reducer, std::size_t index, Case candidate) {
  if (reducer.attempt(candidate)) return true;
  if (candidate.ops[index][field::event] + reducer.best().ops[index][field::blocking] == 0)
    return false;
  finish_after(candidate, index);
  return reducer.attempt(std::move(candidate));
}

void pass::use_simpler_waits(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    if (reducer.best().ops[i].is(op::wait)) {
      try_simpler_wait(reducer, i);
    } else if (reducer.best().ops[i].is(op::user_event)) {
      try_marker_for_user_event(reducer, i);
    }
  }
}

// A command may only be passing a user event's hold on to the next, and the end of a case sets user
// events in the order of their creation.
void pass::hold_directly(Reduction& reducer) {
  const std::vector<Op>& ops = reducer.best().ops;
  for (std::size_t i = 0; i < ops.size() && ops.size() <= short_case; ++i) {
    const Op op = ops[i];
    if (op.is(op::set_event)) {
      reducer.attempt_edit([&](Case& c) {
        erase_ops(c, i, 1, false);
        const auto created = std::ranges::find_if(
            c.ops, [&](const Op& other) { return other[field::new_event] == op[field::of_event]; });
        if (created != c.ops.end()) std::rotate(c.ops.begin(), created, std::next(created));
      });
    } else if (op[field::event] != 0 && op.events.size() == 1) {
      reducer.attempt_edit([&](Case& c) {
        substitute(c, op.id(field::event), op.events.front());
        c.ops[i].set(field::event, 0).events.clear();
      });
    }
  }
}

}  // namespace clstress
