#include "triage/reproduction.hpp"

#include "core/reduce/steering.hpp"
#include "triage/evidence.hpp"
#include "triage/repeat_budget.hpp"

namespace clstress {
namespace {

constexpr double first_seconds = 0.3;
constexpr double last_seconds = 1.2;
// A large case on a busy machine runs too seldom in those times to show even a common failure.
constexpr u64 fewest_runs = 64;
constexpr double seconds_for_fewest_runs = 15;

class Reproduction {
 public:
  Reproduction(Trials& trials, const Incident& incident, const Bugs& bugs)
      : trials_(trials), incident_(incident), bugs_(bugs), seen_(incident.failure) {}

  std::optional<Specimen> run() {
    planned_ = incident_.original;
    // Most failures are repeats, and a worker that is already warm shows that soonest.
    if (!suspects(bugs_, planned_, seen_.symptom).empty()) {
      const Verdict verdict = trials_.run(planned_, 1);
      if (verdict.fails_with(seen_.symptom) && verdict.failure.step == seen_.step)
        return Specimen{std::move(planned_), verdict.failure};
    }
    trials_.refresh();
    if (const auto verdict = attempt(1, HUGE_VAL))
      return Specimen{std::move(planned_), verdict->failure};

    Specimen race{planned_, seen_};
    const Trace trace = trace_to_race(trials_, race, bugs_);
    if (trace == Trace::race_found) return race;
    cut_ |= trace == Trace::trigger_cut;
    planned_ = std::move(race.planned);

    const u64 asked = std::exchange(planned_.c.repeat, 1);
    std::optional<Verdict> verdict =
        asked > 1 ? attempt(asked, HUGE_VAL) : attempt(max_repeat, first_seconds);
    if (!verdict) verdict = attempt_after_history();
    if (!verdict) verdict = attempt(max_repeat, last_seconds);
    if (!verdict && trials_.executions < fewest_runs)
      verdict = attempt(fewest_runs, seconds_for_fewest_runs);
    if (!verdict) return std::nullopt;
    const u64 attempts = attempts_after(*verdict);
    return Specimen{std::move(planned_), verdict->failure, attempts};
  }

 private:
  // Whether it could be the failure that was seen, going by its symptom.
  [[nodiscard]] bool resembles(const Case& c, const Failure& failure) const {
    if (seen_.symptom.detail.empty() || failure.symptom == seen_.symptom) return true;
    // An invalid command that is accepted may or may not crash before it is noticed.
    if (is_at_invalid_call(incident_.original.c, seen_) && is_at_invalid_call(c, failure))
      return true;
    return seen_.symptom.kind == FailureKind::crash && failure.symptom.kind == FailureKind::crash;
  }

  // A case that always fails at one later step has a second failure, which hides the one seen.
  bool is_a_later_failure(const Failure& failure) {
    constexpr int reruns = 2;
    const bool same_site = !seen_.site.empty() && failure.site == seen_.site;
    if (cut_ || seen_.symptom.detail.empty() || same_site || failure.symptom.is_stall() ||
        failure.step <= seen_.step || failure.symptom.kind == FailureKind::wrong_order) {
      return false;
    }
    const std::vector<Suspect> found = suspects(bugs_, planned_, failure.symptom);
    if (found.empty() || bugs_[found.front().bug]->flaky) return false;
    for (int i = 0; i < reruns; ++i) {
      const Verdict again = trials_.run(planned_, 1);
      if (!again.fails_with(failure.symptom) || again.failure.step != failure.step ||
          again.failure.site != failure.site) {
        return false;
      }
    }
    return true;
  }

  std::optional<Verdict> attempt(u64 repeat, double seconds) {
    constexpr int most_obstacles = 6;
    for (int obstacles = 0; obstacles < most_obstacles && !trials_.out_of_time(); ++obstacles) {
      Verdict verdict = trials_.run(planned_, repeat, seconds);
      if (verdict.status != Verdict::failed) break;
      const Failure& failure = verdict.failure;
      if (resembles(planned_.c, failure) && !is_a_later_failure(failure)) return verdict;
      if (const auto found = suspects(bugs_, planned_, failure.symptom); !found.empty()) {
        planned_ = defused(*found.front().trigger, planned_, trials_.setting().device);
        cut_ = true;
      } else if (failure.provisional) {
        trials_.slowness *= 4;
      } else if (repeat == 1) {
        break;
      }
      trials_.refresh();
    }
    return std::nullopt;
  }

  std::optional<Verdict> attempt_after_history() {
    std::size_t last_size = 0;
    for (const std::size_t count : {8, 64, 1024}) {
      std::optional<PlannedCase> longer = incident_.with_history(count);
      if (!longer || std::exchange(last_size, longer->c.ops.size()) == longer->c.ops.size()) break;
      trials_.refresh();
      Verdict verdict = trials_.run(*longer, max_repeat, first_seconds);
      if (verdict.status != Verdict::failed || !resembles(longer->c, verdict.failure)) continue;
      planned_ = std::move(*longer);
      return verdict;
    }
    return std::nullopt;
  }

  u64 attempts_after(const Verdict& first) {
    const Verdict again = trials_.run(planned_, max_repeat, 1);
    const bool recurs = again.fails_with(first.failure.symptom);
    // A bug that needs history may stay once it has shown, and is then quick to shrink.
    if (recurs && again.executions == 1 && first.executions > 64) return 2;
    const u64 mean = recurs ? (first.executions + again.executions + 1) / 2 : first.executions;
    return std::min(certainty * mean, max_repeat);
  }

  Trials& trials_;
  const Incident& incident_;
  const Bugs& bugs_;
  const Failure& seen_;
  PlannedCase planned_;
  bool cut_ = false;  // its steps are no longer those of the case that was seen
};

}  // namespace

std::optional<Specimen> reproduce(Trials& trials, const Incident& incident, const Bugs& bugs) {
  return Reproduction(trials, incident, bugs).run();
}

}  // namespace clstress
