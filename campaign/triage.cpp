#include "campaign/triage.hpp"

#include "campaign/effort.hpp"
#include "core/ops/ops.hpp"
#include "core/reduce/reducer.hpp"

namespace clstress {
namespace {

// A stuck worker is asleep, which load does not change, so a hang shows this soon.
constexpr double shrinking_patience = 0.04;
constexpr double seconds_per_failure = 120;
constexpr u64 replays = 10;
constexpr u64 longest_plain_case = 16;

bool is_long(const Case& c) { return c.ops.size() > longest_plain_case; }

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

void Triage::reduce(Specimen& specimen, Manner manner) {
  const Symptom symptom = specimen.failure.symptom;
  const bool flaky = specimen.attempts > 1;
  Effort effort(specimen.attempts, specimen.planned.plan);
  const auto fresh = [&] { return manner.always_fresh || (flaky && effort.is_dear()); };
  const auto fails = [&](const Case& c, const Plan& plan) -> std::optional<Verdict> {
    const u64 attempts = flaky ? effort.attempts(plan) : 1;
    if (fresh()) runner_.refresh();
    const bool spoiled = runner_.spoiled;
    Verdict verdict = run(c, plan, attempts);
    // A worker that dies of an earlier candidate's damage has said nothing about this one.
    if (spoiled && verdict.retire && !verdict.fails_with(symptom)) verdict = run(c, plan, attempts);
    const bool akin = manner.any_of_its_kind && verdict.status == Verdict::failed &&
                      verdict.failure.symptom.kind == symptom.kind;
    return akin || verdict.fails_with(symptom) ? std::optional(verdict) : std::nullopt;
  };
  u64 in_vain = 0;
  Reducer reducer(
      std::move(specimen.planned), context_.device,
      [&](const Case& c, const Plan& plan) {
        ++in_vain;
        std::optional<Verdict> verdict = fails(c, plan);
        // The first failure may have been owed to the candidates before this one.
        if (verdict && flaky && !verdict->retire && !fresh()) verdict = fails(c, plan);
        if (!verdict) return false;
        in_vain = 0;
        effort.note_failure(verdict->executions, plan);
        reducer.thrifty = flaky && effort.saved_attempts(plan) >= rare_repeat;
        specimen.failure = std::move(verdict->failure);
        return true;
      },
      [&] {
        const bool stalled = in_vain > 2 * longest_plain_case && is_long(reducer.best());
        return cancelled || out_of_time() || (manner.gives_up_if_long && stalled);
      });
  reducer.thrifty = specimen.attempts >= rare_repeat;
  specimen.planned = std::move(reducer).reduce();
  if (flaky) specimen.attempts = effort.saved_attempts(specimen.planned.plan);
}

// A case that stays long may need only that many calls, which repeating a short one gives too.
void Triage::shorten(Specimen& specimen, bool always_fresh) {
  if (specimen.attempts == 1) {
    reduce(specimen, {.always_fresh = always_fresh, .gives_up_if_long = true});
    const u64 needed = is_long(specimen.planned.c) ? runs_to_fail(specimen) : 0;
    if (needed == 0) return;
    specimen.attempts = certainty * needed;
    reduce(specimen, {.always_fresh = always_fresh, .gives_up_if_long = true});
    if (!is_long(specimen.planned.c)) return;
    specimen.attempts = needed == 1 ? 1 : certainty * needed;
  }
  reduce(specimen, {.always_fresh = always_fresh});
}

bool Triage::test(Theory theory, Specimen& specimen, u64 attempts) {
  std::optional<Specimen> cause;
  theory(specimen.planned.c, specimen.failure.symptom, [&](PlannedCase planned, FailureKind kind) {
    if (!lacking(context_.device, planned.plan.needs).empty()) return false;
    const Verdict verdict = run(planned.c, planned.plan, attempts);
    if (verdict.status == Verdict::failed && verdict.failure.symptom.kind == kind)
      cause = {std::move(planned), verdict.failure, attempts};
    return cause || out_of_time();
  });
  if (cause) specimen = *cause;
  return cause.has_value();
}

// Shrinking keeps a candidate that fails by luck. One more wait may make it certain again.
void Triage::steady(Specimen& specimen) {
  if (specimen.attempts == 1 || fails_rarely(specimen.planned.c)) return;
  const Specimen flaky = specimen;
  theory::needs_completion(flaky.planned.c, flaky.failure.symptom, [&](PlannedCase planned, auto) {
    Specimen variant = flaky;
    variant.planned = std::move(planned);
    variant.attempts = 1;
    rate(variant);
    if (variant.replays_failed == replays) specimen = variant;
    return specimen.attempts == 1;
  });
}

// The worker that did the shrinking has a history, which the result must not depend on. Returns how
// many runs a fresh one needs to fail, or 0.
u64 Triage::runs_to_fail(const Specimen& specimen) {
  const Symptom& symptom = specimen.failure.symptom;
  runner_.refresh();
  const Verdict first = run(specimen.planned.c, specimen.planned.plan, specimen.attempts);
  if (first.fails_with(symptom)) return first.executions;
  const Verdict more = run_for(specimen.planned, 1);
  return more.fails_with(symptom) ? first.executions + more.executions : 0;
}

void Triage::shrink(Specimen& specimen) {
  Specimen whole = specimen;
  for (bool always_fresh = false;;) {
    // A race is dear to shrink, and its cause is not.
    if (specimen.attempts > 1) test(theory::runs_too_soon, specimen);
    shorten(specimen, always_fresh);
    if (test(theory::runs_too_soon, specimen) ||
        test(theory::range_is_wrong, specimen, specimen.attempts)) {
      reduce(specimen, {});
    }
    // How these show depends on what looks first. By now no other bug is left to slide to.
    const Symptom& symptom = specimen.failure.symptom;
    if (symptom.kind == FailureKind::hang || symptom.detail == "callback-early")
      reduce(specimen, {.any_of_its_kind = true});
    specimen.shrunk = !out_of_time();
    if (!specimen.shrunk) return;

    const u64 needed = runs_to_fail(specimen);
    if (needed == 1 || (needed > 1 && specimen.attempts > 1)) {
      if (needed > 1) specimen.attempts = std::max(specimen.attempts, attempts_for(needed / 4));
      return;
    }
    // It is flaky, so many of the candidates that passed did so by luck. Or it was lost on the way,
    // to luck or to damage in the worker.
    if (needed > 1) {
      specimen.attempts = attempts_for(needed);
      continue;
    }
    const bool last_try = std::exchange(always_fresh, whole.attempts > 1);
    runner_.refresh();
    if (whole.attempts == 1 && !last_try)
      whole.attempts = certainty * std::max<u64>(run_for(whole.planned, 1).executions, 1);
    specimen = whole;
    if (last_try) return;
  }
}

void Triage::shrink_and_rate(Specimen& specimen, const std::function<bool()>& wants_rating) {
  const auto stamp = [&] { specimen.planned.c.repeat = specimen.attempts; };
  shrink(specimen);
  stamp();
  if (!wants_rating()) return;
  if (!rate(specimen)) {
    shrink(specimen);
    rate(specimen);
  }
  stamp();
  steady(specimen);
  stamp();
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
