#include "triage/evidence.hpp"

#include "core/reduce/steering.hpp"

namespace clstress {
namespace {

// A failure that came at once may still be one that comes and goes, so one pass is not enough.
Verdict run_to_pass(Trials& trials, const PlannedCase& planned, u64 attempts) {
  constexpr u64 fewest_runs = 8;
  constexpr double seconds_for_those = 0.05;
  return attempts > 1 ? trials.run(planned, std::max(attempts, fewest_runs))
                      : trials.run(planned, fewest_runs, seconds_for_those);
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
    rest.planned = defused(*found.front().trigger, rest.planned, 0);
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

bool trace_to_race(Trials& trials, Specimen& specimen, const Bugs& bugs) {
  constexpr int most_cuts = 4;
  constexpr u64 fewest_runs = 256;
  constexpr double seconds_for_those = 0.3;
  for (int cuts = 0; cuts < most_cuts; ++cuts) {
    Specimen race = specimen;
    if (!trials.test(theory::runs_too_soon, race)) break;
    const std::vector<Suspect> found = suspects(bugs, race.planned, race.failure.symptom);
    // The specimen lacks what was added to hold a command back.
    const Trigger trigger =
        found.empty() ? Trigger() : found.front().trigger->widened_to(specimen.planned);
    if (!trigger.parts.empty()) {
      PlannedCase rest = defused(trigger, specimen.planned, 0);
      const Verdict verdict = specimen.attempts > 1
                                  ? trials.run(rest, specimen.attempts)
                                  : trials.run(rest, fewest_runs, seconds_for_those);
      if (verdict.status == Verdict::inconclusive) break;
      if (verdict.fails_with(specimen.failure.symptom)) {
        specimen.planned = std::move(rest);
        specimen.failure = verdict.failure;
        continue;
      }
    }
    specimen = std::move(race);
    return true;
  }
  return false;
}

}  // namespace clstress
