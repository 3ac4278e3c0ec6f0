#include "campaign/triage.hpp"

#include <bit>

#include "core/ops/ops.hpp"
#include "core/reduce/reducer.hpp"

namespace clstress {
namespace {

// A stuck worker is asleep, which load does not change, so a hang shows this soon.
constexpr double shrinking_patience = 0.04;
constexpr double seconds_per_failure = 120;
constexpr u64 replays = 10;
constexpr u64 longest_plain_case = 16;
// A run that fails 1 time in n is repeated this many times n, and then misses 1 time in 3000.
constexpr u64 certainty = 8;

u64 attempts_for(u64 executions_per_failure) {
  // One that is this rare is more likely a counter that runs over, and each attempt is dear.
  constexpr u64 rare = 200;
  const u64 factor = executions_per_failure < rare ? certainty : 2;
  return std::min(std::bit_ceil(executions_per_failure * factor), max_repeat);
}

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

Verdict Triage::run(const Case& c, const Plan& plan, u64 repeat) {
  ++executions;
  return runner_.run(c, plan, repeat, context_.brief_patience(shrinking_patience));
}

// Repeats the case until it fails or the time is up; `executions` in the verdict is the total.
Verdict Triage::run_for(const PlannedCase& planned, double seconds) {
  const Clock::time_point start = Clock::now();
  Verdict verdict;
  u64 total = 0;
  for (u64 repeat = 1; seconds_since(start) < seconds && total < max_repeat && !out_of_time();
       repeat *= 2) {
    verdict = run(planned.c, planned.plan, repeat);
    total += verdict.executions;
    if (verdict.status == Verdict::failed) break;
  }
  verdict.executions = total;
  return verdict;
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

  const u64 asked = std::exchange(planned.c.repeat, 1);
  verdict =
      asked > 1 ? run(planned.c, planned.plan, asked) : run_for(planned, thorough ? 1.5 : 0.05);
  const Case last = planned.c;
  for (const std::size_t count : {4, 64, 1024}) {
    if (verdict.status == Verdict::failed || !thorough || !incident.history) break;
    std::optional<PlannedCase> longer = after(incident.history(count), last);
    if (!longer) break;
    runner_.refresh();
    planned = std::move(*longer);
    verdict = run_for(planned, 0.4);
    // Here another failure would be an earlier case's, and no sign of this one.
    if (!verdict.fails_with(incident.failure.symptom)) verdict = {};
  }
  if (verdict.status != Verdict::failed) {
    Specimen race{{last, incident.original.plan}, incident.failure};
    return thorough && look_for_cause(race) ? std::optional(race) : std::nullopt;
  }

  // A bug that needs history may stay once it has shown, and is then quick to shrink.
  const Verdict again = run_for(planned, thorough ? 1 : 0.1);
  const bool recurs = again.fails_with(verdict.failure.symptom);
  const bool sticks = recurs && again.executions == 1 && verdict.executions > 64;
  const u64 attempts =
      sticks ? 2 : attempts_for(std::max<u64>(recurs ? again.executions : verdict.executions, 2));
  return Specimen{std::move(planned), verdict.failure, attempts};
}

void Triage::reduce(Specimen& specimen, bool always_fresh) {
  const Symptom symptom = specimen.failure.symptom;
  const auto still_fails = [&](const Case& c, const Plan& plan) {
    if (always_fresh) runner_.refresh();
    const bool spoiled = runner_.spoiled;
    Verdict verdict = run(c, plan, specimen.attempts);
    // A worker that dies of an earlier candidate's damage has said nothing about this one.
    if (spoiled && verdict.retire && !verdict.fails_with(symptom))
      verdict = run(c, plan, specimen.attempts);
    if (verdict.fails_with(symptom)) specimen.failure = verdict.failure;
    return verdict.fails_with(symptom);
  };
  specimen.planned = Reducer(std::move(specimen.planned), context_.device, still_fails, [&] {
                       return cancelled || out_of_time();
                     }).reduce();
}

// Wrong data or a crash may come of a missed dependency, or of an invalid command that was accepted
// and run. Holding the command back shows the cause itself, so that one bug has one name.
bool Triage::look_for_cause(Specimen& specimen) {
  const Case& c = specimen.planned.c;
  const FailureKind kind = specimen.failure.symptom.kind;
  const bool racing = (kind == FailureKind::wrong_data || kind == FailureKind::crash) &&
                      !has_invalid_call(c) && std::ranges::any_of(c.ops, [](const Op& op) {
                        return !op.events.empty() || op.is(op::barrier) || op.is(op::marker);
                      });
  if (!racing && (kind != FailureKind::crash || !has_invalid_call(c))) return false;
  const FailureKind cause = racing ? FailureKind::wrong_order : FailureKind::wrong_status;
  for (Case& variant : gated_variants(specimen.planned.c)) {
    std::optional<Plan> plan = try_lower(variant);
    if (!plan || !lacking(context_.device, plan->needs).empty() || out_of_time()) continue;
    const Verdict verdict = run(variant, *plan, 1);
    if (verdict.status != Verdict::failed || verdict.failure.symptom.kind != cause) continue;
    specimen = {{std::move(variant), std::move(*plan)}, verdict.failure};
    return true;
  }
  return false;
}

void Triage::shrink(Specimen& specimen) {
  const Specimen whole = specimen;
  for (const bool always_fresh : {false, true}) {
    reduce(specimen, always_fresh);
    // A case that stays long may need only that many calls, which repeating a short one gives too.
    if (const u64 length = specimen.planned.c.ops.size();
        length > longest_plain_case && specimen.attempts == 1) {
      specimen.attempts = attempts_for(length);
      reduce(specimen, always_fresh);
    }
    if (look_for_cause(specimen)) reduce(specimen, false);
    specimen.shrunk = !out_of_time();
    if (!specimen.shrunk) return;

    // The worker that did the shrinking has a history, which the result must not depend on.
    runner_.refresh();
    const Symptom symptom = specimen.failure.symptom;
    Verdict verdict = run(specimen.planned.c, specimen.planned.plan, specimen.attempts);
    u64 needed = verdict.executions;
    if (!verdict.fails_with(symptom)) {
      verdict = run_for(specimen.planned, 1);
      needed += verdict.executions;
    }
    if (verdict.fails_with(symptom)) {
      if (needed > 1)
        specimen.attempts =
            std::max(specimen.attempts, std::min(std::bit_ceil(2 * needed), max_repeat));
      return;
    }
    specimen = whole;
    runner_.refresh();
    if (!always_fresh && look_for_cause(specimen)) continue;
    if (whole.attempts > 1) specimen.attempts = attempts_for(run_for(whole.planned, 1).executions);
  }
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
  const u64 wanted =
      reliable ? 1 : attempts_for(replays / std::max<u64>(specimen.replays_failed, 1));
  const bool enough = specimen.attempts > 1 || reliable;
  specimen.attempts =
      reliable && specimen.replays_tried == replays ? 1 : std::max(specimen.attempts, wanted);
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
