#include "campaign/triage.hpp"

#include "campaign/effort.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

// A stuck worker is asleep, which load does not change, so a hang shows this soon.
constexpr double shrinking_patience = 0.04;
constexpr double seconds_per_failure = 120;

std::optional<PlannedCase> after(const std::vector<Case>& history, const Case& last) {
  Case joined;
  for (const Case& earlier : history) {
    append(joined, earlier);
    joined.ops.emplace_back(op::checkpoint);
  }
  for (Op& op : joined.ops) op.origin = 0;
  append(joined, last);
  std::optional<Plan> plan = joined.ops.size() <= max_operations ? try_lower(joined) : std::nullopt;
  if (!plan) return std::nullopt;
  return PlannedCase{std::move(joined), std::move(*plan)};
}

}  // namespace

std::optional<Trigger> Incident::suspect_call() const {
  const FailureKind kind = failure.symptom.kind;
  const bool late = kind == FailureKind::wrong_data || kind == FailureKind::wrong_order;
  if (late || failure.op >= original.c.ops.size()) return std::nullopt;
  return Trigger::of_call(original, failure.op);
}

Triage::Triage(Context& context)
    : context_(context), runner_(self_launch(context.options.device)) {}

bool Triage::out_of_time() const {
  return context_.is_past(shrink_allowance) || seconds_since(started_) > seconds_per_failure;
}

// Repeats the case until it fails, or the count or the time is up. `executions` in the verdict is
// the total. A worker cannot be interrupted, so it is given no more at once than it has already
// done.
Verdict Triage::run(const Case& c, const Plan& plan, u64 repeat, double seconds) {
  constexpr u64 first_batch = 32;
  ++executions;
  const Clock::time_point start = Clock::now();
  Verdict verdict;
  u64 total = 0;
  for (u64 batch = seconds == HUGE_VAL ? first_batch : 1; total < repeat;) {
    verdict = runner_.run(c, plan, std::min(batch, repeat - total),
                          context_.brief_patience(shrinking_patience));
    total += verdict.executions;
    const double share_left = std::min(seconds / seconds_since(start) - 1, 1.0);
    if (verdict.status != Verdict::passed || share_left <= 0 || total == repeat) break;
    if (out_of_time()) return Verdict::undecided("the time is up");
    batch = static_cast<u64>(static_cast<double>(total) * share_left) + 1;
  }
  verdict.executions = total;
  return verdict;
}

Verdict Triage::run_for(const PlannedCase& planned, double seconds) {
  return run(planned.c, planned.plan, max_repeat, seconds);
}

// Extends `planned` if it fails after some of the cases that came before it.
Verdict Triage::run_after_history(const Incident& incident, PlannedCase& planned) {
  for (const std::size_t count : {8, 64, 1024}) {
    std::optional<PlannedCase> longer =
        incident.history ? after(incident.history(count), planned.c) : std::nullopt;
    if (!longer) break;
    runner_.refresh();
    Verdict verdict = run_for(*longer, 0.3);
    // Here another failure would be an earlier case's, and no sign of this one.
    if (!verdict.fails_with(incident.failure.symptom)) continue;
    planned = std::move(*longer);
    return verdict;
  }
  return {};
}

std::optional<Specimen> Triage::reproduce(const Incident& incident, bool thorough) {
  started_ = Clock::now();
  executions = 0;
  PlannedCase planned = incident.original;
  for (u32 place = 0; Op & op : planned.c.ops) op.origin = ++place;
  runner_.refresh();
  Verdict verdict = run(planned.c, planned.plan, 1);
  // Anything that fails in a fresh worker is real, even if it is not what was first seen.
  if (verdict.status == Verdict::failed) return Specimen{std::move(planned), verdict.failure};

  Specimen race{planned, incident.failure};
  if (test(theory::runs_too_soon, race)) return race;

  const u64 asked = std::exchange(planned.c.repeat, 1);
  verdict =
      asked > 1 ? run(planned.c, planned.plan, asked) : run_for(planned, thorough ? 0.3 : 0.05);
  if (verdict.status != Verdict::failed && thorough) verdict = run_after_history(incident, planned);
  if (verdict.status != Verdict::failed && thorough) verdict = run_for(planned, 1.2);
  if (verdict.status != Verdict::failed) return std::nullopt;

  // A bug that needs history may stay once it has shown, and is then quick to shrink.
  const Verdict again = run_for(planned, thorough ? 1 : 0.1);
  const bool recurs = again.fails_with(verdict.failure.symptom);
  const bool sticks = recurs && again.executions == 1 && verdict.executions > 64;
  const u64 attempts = sticks ? 2
                              : certainty * (verdict.executions + (recurs ? again.executions : 0)) /
                                    (recurs ? 2 : 1);
  return Specimen{std::move(planned), verdict.failure, attempts};
}

bool Triage::rate(Specimen& specimen) {
  const auto replay = [&](u64 repeat) {
    runner_.refresh();
    specimen.replays_failed = specimen.replays_tried = 0;
    for (u64 i = 0; i < 2 * replays && specimen.replays_tried < replays && !out_of_time(); ++i) {
      if (repeat > 1) runner_.refresh();
      const Verdict verdict = run(specimen.planned.c, specimen.planned.plan, repeat);
      if (verdict.status != Verdict::inconclusive) ++specimen.replays_tried;
      if (verdict.fails_with(specimen.failure.symptom)) ++specimen.replays_failed;
    }
  };
  const u64 before = executions;
  replay(1);
  const bool reliable = specimen.replays_failed == specimen.replays_tried;
  const bool enough = specimen.attempts > 1 || reliable;
  if (!enough)
    specimen.attempts = attempts_for(replays / std::max<u64>(specimen.replays_failed, 1));
  if (reliable && specimen.replays_tried == replays) specimen.attempts = 1;
  // What never fails when run once is rated as it is saved.
  if (enough && specimen.replays_failed == 0) replay(specimen.attempts);
  executions = before;
  return enough;
}

Verdict Triage::run_patiently(const PlannedCase& planned, u64 repeat) {
  runner_.refresh();
  started_ = Clock::now();
  return runner_.run(planned.c, planned.plan, repeat, context_.full_patience());
}

void Triage::rest() { runner_.hand_over(); }

}  // namespace clstress
