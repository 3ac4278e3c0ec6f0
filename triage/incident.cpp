#include "triage/incident.hpp"

#include "core/api/context/context.hpp"
#include "core/api/object/object.hpp"
#include "core/reduce/trigger.hpp"

namespace clstress {

const Verdict* Incident::verdict_by_now() const {
  if (!late_verdict.valid() ||
      late_verdict.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return nullptr;
  const std::optional<Verdict>& verdict = late_verdict.get();
  return verdict ? &*verdict : nullptr;
}

bool Incident::has_woken() const {
  const Verdict* late = verdict_by_now();
  return late != nullptr && !late->is_hang();
}

std::optional<PlannedCase> Incident::with_history(std::size_t count) const {
  // A leak is the case's own. In a joined case, each weighing would repeat all the others too.
  if (original.plan.runs_again != nullptr) return std::nullopt;
  Case joined;
  for (const Case& earlier : history ? history(count) : std::vector<Case>()) {
    append(joined, earlier);
    joined.ops.emplace_back(op::checkpoint);
  }
  std::erase_if(joined.ops, [](const Op& op) { return op.is(op::watch_memory); });
  if (joined.ops.empty()) return std::nullopt;
  append(joined, original.c);
  std::optional<Plan> plan = joined.ops.size() <= max_operations ? try_lower(joined) : std::nullopt;
  if (!plan) return std::nullopt;
  return PlannedCase{std::move(joined), std::move(*plan)};
}

bool is_at_invalid_call(const Case& c, const Failure& failure) {
  return failure.op < c.ops.size() && c.ops[failure.op].is_invalid();
}

bool may_damage_process(const PlannedCase& planned, const Failure& failure) {
  return failure.symptom.kind == FailureKind::wrong_order ||
         failure.symptom.detail == "stray-host-write" || has_invalid_call(planned.c);
}

}  // namespace clstress
