#include "core/api/event/event.hpp"
#include "core/api/event/simpler.hpp"

namespace clstress {
namespace {

constexpr std::size_t longest_case = 500;
// How far past a held command its dependants are looked for.
constexpr std::size_t horizon = 48;

// A driver may order a command only if it has an event, so the case is also left without new ones.
enum class Watch : u8 { data_commands, all_commands, ends_of_queues };

Case holding(Case c, std::size_t held, Watch watch) {
  Id last_id = highest_id(c);
  const Id gate = ++last_id;
  c.ops.erase(c.ops.begin() + std::min(held + horizon, c.ops.size()), c.ops.end());
  c.ops[held].events.push_back(gate);
  for (Op& op : std::span(c.ops).subspan(held)) {
    op.set_if_present(&field::blocking, false);
    const bool orders = op.is(op::marker) || op.is(op::barrier);
    const bool watched = watch == Watch::all_commands || (watch == Watch::data_commands && !orders);
    if (watched && is_command(*op.kind) && op[field::event] == 0 && !op.is_invalid())
      op.set(field::event, ++last_id);
  }
  std::vector<Op> ending{Op(op::marker, {{field::event, ++last_id}})};
  for (const Op& op : c.ops) {
    if (op.is(op::queue)) {
      ending.push_back(
          Op(op::marker, {{field::queue, op[field::new_queue]}, {field::event, ++last_id}}));
    }
    // A missed dependency shows only if nothing else holds the command back.
    if (op.is(op::user_event))
      ending.push_back(Op(op::set_event, {{field::of_event, op[field::new_event]}}));
  }
  c.ops.append_range(ending);
  c.ops.insert(c.ops.begin(), Op(op::user_event, {{field::new_event, gate}}));
  return c;
}

}  // namespace

bool theory::runs_too_soon(const Case& c, const Symptom& symptom, const Trial& trial) {
  const bool invalid = has_invalid_call(c);
  const bool ordered = std::ranges::any_of(c.ops, [](const Op& op) {
    return !op.events.empty() || op.is(op::barrier) || op.is(op::marker);
  });
  const bool plausible = symptom.kind == FailureKind::crash
                             ? invalid || ordered
                             : symptom.kind == FailureKind::wrong_data && !invalid && ordered;
  if (!plausible || c.ops.size() > longest_case) return false;
  const FailureKind cause = invalid ? FailureKind::wrong_status : FailureKind::wrong_order;
  for (const Watch watch : {Watch::data_commands, Watch::all_commands, Watch::ends_of_queues}) {
    for (std::size_t held = 0; held < c.ops.size(); ++held) {
      if (is_command(*c.ops[held].kind) && offer(legal_part(holding(c, held, watch)), cause, trial))
        return true;
    }
    if (invalid) break;
  }
  return false;
}

bool theory::needs_completion(const Case& c, const Symptom& symptom, const Trial& trial) {
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    if (c.ops[i][field::event] == 0) continue;
    Case variant = c;
    finish_after(variant, i);
    if (offer(std::move(variant), symptom.kind, trial)) return true;
  }
  return false;
}

}  // namespace clstress
