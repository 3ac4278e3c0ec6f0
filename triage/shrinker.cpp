#include "triage/shrinker.hpp"

#include <bit>

#include "core/reduce/trigger.hpp"
#include "triage/evidence.hpp"
#include "triage/repeat_budget.hpp"

namespace clstress {
namespace {

constexpr u64 longest_plain_case = 16;
constexpr u64 replays = 10;

bool is_long(const Case& c) { return c.ops.size() > longest_plain_case; }

}  // namespace

// Each candidate for a very rare failure takes a second or so, and the last few steps are the least
// use to a reader.
bool Shrinker::is_short_enough(const Reducer& reducer) const {
  constexpr double seconds_for_rare_failure = 15;
  constexpr std::size_t short_case = 8;
  return reducer.thrifty && reducer.best().ops.size() <= short_case &&
         trials_.seconds() > seconds_for_rare_failure;
}

bool Shrinker::reduce(Specimen& specimen, Manner manner) {
  const Symptom symptom = specimen.failure.symptom;
  const bool flaky = specimen.attempts > 1;
  RepeatBudget budget(specimen.attempts, specimen.planned.plan);
  const auto fresh = [&] { return manner.always_fresh || (flaky && budget.is_costly()); };
  const auto fails = [&](const Case& c, const Plan& plan) -> std::optional<Verdict> {
    const u64 attempts = flaky ? budget.attempts(plan) : 1;
    if (fresh()) trials_.refresh();
    const bool spoiled = trials_.is_spoiled();
    Verdict verdict = trials_.run(c, plan, attempts);
    // A worker that dies of an earlier candidate's damage has said nothing about this one.
    if (spoiled && verdict.retire && !verdict.fails_with(symptom))
      verdict = trials_.run(c, plan, attempts);
    const bool akin = manner.any_of_its_kind && verdict.status == Verdict::failed &&
                      verdict.failure.symptom.kind == symptom.kind;
    const bool same = (akin || verdict.fails_with(symptom)) && !is_another_bug_(verdict.failure);
    return same ? std::optional(verdict) : std::nullopt;
  };
  u64 in_vain = 0;
  bool comes_and_goes = false;
  Reducer reducer(
      std::move(specimen.planned), trials_.setting().device,
      [&](const Case& c, const Plan& plan) {
        ++in_vain;
        std::optional<Verdict> verdict = fails(c, plan);
        // The first failure may have been owed to the candidates before this one.
        const bool doubtful = flaky || (manner.gives_up_if_long && is_long(c));
        if (verdict && doubtful && !verdict->retire && !fresh()) {
          verdict = fails(c, plan);
          comes_and_goes = !verdict && !flaky;
        }
        if (!verdict) return false;
        in_vain = 0;
        budget.note_failure(verdict->executions, plan);
        reducer.thrifty = flaky && budget.saved_attempts(plan) >= rare_repeat;
        specimen.failure = std::move(verdict->failure);
        return true;
      },
      [&] {
        const bool stalled = in_vain > 2 * longest_plain_case && is_long(reducer.best());
        return trials_.out_of_time() || is_short_enough(reducer) || comes_and_goes ||
               (manner.gives_up_if_long && stalled);
      });
  reducer.thrifty = specimen.attempts >= rare_repeat;
  specimen.planned = std::move(reducer).reduce(specimen.failure.op);
  if (flaky) specimen.attempts = budget.saved_attempts(specimen.planned.plan);
  return comes_and_goes;
}

bool Shrinker::finds_race(Specimen& specimen) {
  return trace_to_race(trials_, specimen, bugs_) == Trace::race_found;
}

// A case that stays long may need only that many calls, which repeating a short one gives too.
// Or it is a race that has grown rare.
void Shrinker::shorten(Specimen& specimen, bool always_fresh) {
  if (specimen.attempts == 1) {
    const bool comes_and_goes =
        reduce(specimen, {.always_fresh = always_fresh, .gives_up_if_long = true});
    const u64 needed = is_long(specimen.planned.c) ? runs_to_fail(specimen) : 0;
    if (needed == 0) return;
    if ((!comes_and_goes && needed == 1) || !finds_race(specimen)) {
      specimen.attempts = certainty * needed;
      reduce(specimen, {.always_fresh = always_fresh, .gives_up_if_long = true});
      if (!is_long(specimen.planned.c)) return;
      specimen.attempts = needed == 1 ? 1 : certainty * needed;
    }
  }
  reduce(specimen, {.always_fresh = always_fresh});
}

// The worker that did the shrinking has a history, which the result must not depend on. Returns how
// many runs a fresh one needs to fail, or 0.
u64 Shrinker::runs_to_fail(Specimen& specimen) {
  const Symptom symptom = specimen.failure.symptom;
  trials_.refresh();
  Verdict verdict = trials_.run(specimen.planned, specimen.attempts);
  u64 runs = verdict.executions;
  if (!verdict.fails_with(symptom)) {
    verdict = trials_.run(specimen.planned, max_repeat, 1);
    runs += verdict.executions;
  }
  if (!verdict.fails_with(symptom)) return 0;
  // What the driver printed here is about this case alone.
  if (!is_another_bug_(verdict.failure)) specimen.failure = std::move(verdict.failure);
  return runs;
}

// The budget of a large case, spent on a small one, makes a common failure look rare, and the
// numbers of a rare one are left alone. Returns whether the attempts have been lowered.
bool Shrinker::proves_common(Specimen& specimen) {
  constexpr u64 most_runs = 32;
  constexpr int samples = 3;
  if (specimen.attempts < rare_repeat) return false;
  for (int i = 0; i < samples; ++i) {
    trials_.refresh();
    if (!trials_.run(specimen.planned, most_runs).fails_with(specimen.failure.symptom))
      return false;
  }
  specimen.attempts = attempts_for(most_runs);
  return true;
}

void Shrinker::settle(Specimen& specimen) {
  Specimen whole = specimen;
  for (bool always_fresh = false;;) {
    // A race is costly to shrink, as is the damage that an invalid command does. Their cause is
    // not.
    if (specimen.attempts > 1 || has_invalid_call(specimen.planned.c)) finds_race(specimen);
    shorten(specimen, always_fresh);
    if (proves_common(specimen)) reduce(specimen, {.always_fresh = always_fresh});
    PlannedCase effect = specimen.planned;
    if (finds_race(specimen) || trials_.test(theory::refused_anyway, specimen) ||
        trials_.test(theory::of_some_family, specimen, specimen.attempts)) {
      effect_ = std::move(effect);
      reduce(specimen, {});
    }
    // How these show depends on what looks first. By now no other bug is left to slide to.
    const Symptom& symptom = specimen.failure.symptom;
    if (symptom.kind == FailureKind::hang || symptom.detail == "callback-early")
      reduce(specimen, {.any_of_its_kind = true});
    if (trials_.out_of_time()) return;

    const u64 needed = runs_to_fail(specimen);
    if (needed == 1 || (needed > 1 && specimen.attempts > 1)) {
      if (needed > 1)
        specimen.attempts = std::clamp(std::bit_ceil(2 * needed), specimen.attempts, max_repeat);
      return;
    }
    // It is flaky, so many of the candidates that passed did so by chance.
    if (needed > 1) {
      specimen.attempts = attempts_for(needed);
      continue;
    }
    // It was lost on the way. Start again allowing for chance, and then for damage in the worker.
    const bool last_try = std::exchange(always_fresh, whole.attempts > 1);
    trials_.refresh();
    if (whole.attempts == 1 && !last_try) {
      const u64 runs = trials_.run(whole.planned, max_repeat, 1).executions;
      whole.attempts = std::clamp(certainty * runs, certainty, max_repeat);
    }
    specimen = whole;
    if (last_try) return;
  }
}

void Shrinker::shrink(Specimen& specimen) {
  settle(specimen);
  specimen.planned.c.repeat = specimen.attempts;
}

bool Shrinker::replay(Specimen& specimen) {
  const auto replay_all = [&](u64 repeat) {
    trials_.refresh();
    specimen.replays_failed = specimen.replays_tried = 0;
    for (u64 i = 0; i < 2 * replays && specimen.replays_tried < replays; ++i) {
      if (trials_.out_of_time()) break;
      if (repeat > 1) trials_.refresh();
      const Verdict verdict = trials_.run(specimen.planned, repeat);
      if (verdict.status != Verdict::inconclusive) ++specimen.replays_tried;
      if (verdict.fails_with(specimen.failure.symptom)) ++specimen.replays_failed;
    }
  };
  const u64 before = trials_.requests;
  replay_all(1);
  const bool reliable = specimen.replays_failed == specimen.replays_tried;
  const bool enough = specimen.attempts > 1 || reliable;
  if (!enough)
    specimen.attempts = attempts_for(replays / std::max<u64>(specimen.replays_failed, 1));
  if (reliable && specimen.replays_tried == replays) specimen.attempts = 1;
  // What never fails when run once is rated as it is saved.
  if (enough && specimen.replays_failed == 0) replay_all(specimen.attempts);
  trials_.requests = before;
  specimen.planned.c.repeat = specimen.attempts;
  return enough;
}

// Shrinking keeps a candidate that fails by chance. One more wait may make it certain again.
void Shrinker::steady(Specimen& specimen) {
  if (specimen.attempts == 1 || fails_rarely(specimen.planned.c)) return;
  const Specimen flaky = specimen;
  theory::needs_completion(flaky.planned.c, flaky.failure.symptom, [&](PlannedCase planned, auto) {
    Specimen variant = flaky;
    variant.planned = std::move(planned);
    variant.attempts = 1;
    replay(variant);
    if (variant.replays_failed == replays) specimen = variant;
    return specimen.attempts == 1;
  });
}

void Shrinker::rate(Specimen& specimen) {
  if (!replay(specimen)) {
    shrink(specimen);
    replay(specimen);
  }
  steady(specimen);
}

}  // namespace clstress
