#include "triage/evidence.hpp"

#include "core/reduce/steering.hpp"

namespace clstress {
namespace {

// A failure that came at once may still be one that comes and goes, so one pass is not enough.
struct Repeats {
  u64 runs;
  double seconds;
};
constexpr Repeats few_repeats{8, 0.05};
constexpr Repeats repeats_for_a_race{256, 0.3};

Verdict run_to_pass(Trials& trials, const PlannedCase& planned, u64 attempts,
                    Repeats if_certain = few_repeats) {
  return attempts > 1 ? trials.run(planned, std::max(attempts, few_repeats.runs))
                      : trials.run(planned, if_certain.runs, if_certain.seconds);
}

}  // namespace

Evidence cut_out_suspects(Trials& trials, Specimen& specimen, const Bugs& bugs) {
  constexpr int most_cuts = 12;
  const Symptom symptom = specimen.failure.symptom;
  Specimen rest = specimen;
  std::optional<std::size_t> cause;
  for (int cuts = 0; cuts < most_cuts; ++cuts) {
    const std::vector<Suspect> found = suspects(bugs, rest.planned, rest.failure.symptom);
    if (found.empty()) break;
    if (rest.failure.symptom == symptom) cause = found.front().bug;
    rest.planned = defused(*found.front().trigger, rest.planned, trials.setting().device);
    const Verdict verdict = run_to_pass(trials, rest.planned, specimen.attempts);
    if (verdict.status == Verdict::passed) return {cause, {}};
    if (verdict.status == Verdict::inconclusive) return {};
    rest.failure = verdict.failure;
    if (rest.failure.symptom != symptom) continue;
    specimen = rest;
    cause.reset();
  }
  if (!cause || rest.failure.provisional) return {};
  // Only a fresh worker can show that this is more than an after-effect of the runs before.
  trials.refresh();
  const Verdict verdict = run_to_pass(trials, rest.planned, specimen.attempts);
  if (verdict.status == Verdict::passed) return {cause, {}};
  if (!verdict.fails_with(rest.failure.symptom)) return {};
  return {cause, Incident{std::move(rest.planned), verdict.failure}};
}

Trace trace_to_race(Trials& trials, Specimen& specimen, const Bugs& bugs) {
  constexpr int most_cuts = 4;
  Trace trace = Trace::nothing;
  for (int cuts = 0; cuts < most_cuts; ++cuts) {
    Specimen race = specimen;
    if (!trials.test(theory::runs_too_soon, race)) break;
    const std::vector<Suspect> found = suspects(bugs, race.planned, race.failure.symptom);
    // The specimen lacks what was added to hold a command back.
    const Trigger trigger =
        found.empty() ? Trigger() : found.front().trigger->widened_to(specimen.planned);
    if (!trigger.parts.empty()) {
      PlannedCase rest = defused(trigger, specimen.planned, trials.setting().device);
      const Verdict verdict = run_to_pass(trials, rest, specimen.attempts, repeats_for_a_race);
      if (verdict.status == Verdict::inconclusive) break;
      if (verdict.fails_with(specimen.failure.symptom)) {
        specimen.planned = std::move(rest);
        specimen.failure = verdict.failure;
        trace = Trace::trigger_cut;
        continue;
      }
    }
    specimen = std::move(race);
    return Trace::race_found;
  }
  return trace;
}

}  // namespace clstress
