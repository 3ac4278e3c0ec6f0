// How Triage drives the reducer on a real driver, where failures come and go.
#include <bit>

#include "campaign/effort.hpp"
#include "campaign/triage.hpp"
#include "core/reduce/reducer.hpp"

namespace clstress {
namespace {

constexpr u64 longest_plain_case = 16;

bool is_long(const Case& c) { return c.ops.size() > longest_plain_case; }

}  // namespace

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
  bool lucky = false;
  Reducer reducer(
      std::move(specimen.planned), context_.device,
      [&](const Case& c, const Plan& plan) {
        ++in_vain;
        std::optional<Verdict> verdict = fails(c, plan);
        // The first failure may have been owed to the candidates before this one.
        const bool doubtful = flaky || (manner.gives_up_if_long && is_long(c));
        if (verdict && doubtful && !verdict->retire && !fresh()) {
          verdict = fails(c, plan);
          lucky = !verdict && !flaky;
        }
        if (!verdict) return false;
        in_vain = 0;
        effort.note_failure(verdict->executions, plan);
        reducer.thrifty = flaky && effort.saved_attempts(plan) >= rare_repeat;
        specimen.failure = std::move(verdict->failure);
        return true;
      },
      [&] {
        const bool stalled = in_vain > 2 * longest_plain_case && is_long(reducer.best());
        return cancelled || out_of_time() || lucky || (manner.gives_up_if_long && stalled);
      });
  reducer.thrifty = specimen.attempts >= rare_repeat;
  specimen.planned = std::move(reducer).reduce(specimen.failure.op);
  if (flaky) specimen.attempts = effort.saved_attempts(specimen.planned.plan);
  if (lucky) specimen.attempts = 2;
}

// A case that stays long may need only that many calls, which repeating a short one gives too.
// Or it is a race that has grown rare.
void Triage::shorten(Specimen& specimen, bool always_fresh) {
  if (specimen.attempts == 1) {
    reduce(specimen, {.always_fresh = always_fresh, .gives_up_if_long = true});
    const u64 needed = is_long(specimen.planned.c) ? runs_to_fail(specimen) : 0;
    const bool flaky = std::exchange(specimen.attempts, 1) > 1 || needed > 1;
    if (needed == 0) return;
    if (!flaky || !test(theory::runs_too_soon, specimen)) {
      specimen.attempts = certainty * needed;
      reduce(specimen, {.always_fresh = always_fresh, .gives_up_if_long = true});
      if (!is_long(specimen.planned.c)) return;
      specimen.attempts = needed == 1 ? 1 : certainty * needed;
    }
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
    if (test(theory::runs_too_soon, specimen) || test(theory::refused_anyway, specimen) ||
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
      if (needed > 1)
        specimen.attempts = std::clamp(std::bit_ceil(2 * needed), specimen.attempts, max_repeat);
      return;
    }
    // It is flaky, so many of the candidates that passed did so by luck.
    if (needed > 1) {
      specimen.attempts = attempts_for(needed);
      continue;
    }
    // It was lost on the way. Start again allowing for luck, and then for damage in the worker.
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

}  // namespace clstress
