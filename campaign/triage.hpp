#pragma once

#include "campaign/context.hpp"
#include "core/reduce/causes.hpp"

namespace clstress {

// A failure as it was first seen.
struct Incident {
  PlannedCase original;
  Failure failure;
  std::string token;
  // The worker had seen another failure, so this one counts only if a fresh worker shows it too.
  bool spoiled = false;
  // Up to that many of the cases that the worker ran just before, oldest first.
  std::function<std::vector<Case>(std::size_t)> history = {};

  // Nothing if the failure showed later than the call that caused it, as wrong data does.
  [[nodiscard]] std::optional<Trigger> suspect_call() const;
};

// A case that is known to fail in a fresh worker, if it is run `attempts` times.
struct Specimen {
  PlannedCase planned;
  Failure failure;
  u64 attempts = 1;
  bool shrunk = false;
  u64 replays_failed = 0;
  u64 replays_tried = 0;
  // Spent on shrinking it.
  u64 executions = 0;
  double seconds = 0;
};

// Reproduces, shrinks and rates failures, in workers of its own.
class Triage {
 public:
  explicit Triage(Context& context);

  // Tries the case once, then often, and if `thorough`, very often and after its history.
  std::optional<Specimen> reproduce(const Incident& incident, bool thorough);
  // Leaves `shrunk` unset if it ran out of time. `wants_rating` is asked once there is a minimum.
  void shrink_and_rate(Specimen& specimen, const std::function<bool()>& wants_rating);
  // Replays it 10 times. Returns false if that shows `attempts` to be too few, and raises them.
  bool rate(Specimen& specimen);
  // One run in a fresh worker, with the whole time-out.
  Verdict run_patiently(const PlannedCase& planned, u64 repeat);
  // Ends its workers.
  void rest();

  u64 executions = 0;

 private:
  static constexpr u64 replays = 10;
  struct Manner {
    bool always_fresh = false;
    bool gives_up_if_long = false;
    bool any_of_its_kind = false;  // the detail of the symptom may change
  };

  [[nodiscard]] bool out_of_time() const;
  Verdict run(const Case& c, const Plan& plan, u64 repeat, double seconds = HUGE_VAL);
  Verdict run_for(const PlannedCase& planned, double seconds);
  Verdict run_after_history(const Incident& incident, PlannedCase& planned);
  // In shrinking.cpp.
  void shrink(Specimen& specimen);
  void shorten(Specimen& specimen, bool always_fresh);
  void reduce(Specimen& specimen, Manner manner);
  // Replaces the specimen with the first rewrite that bears the theory out.
  bool test(Theory theory, Specimen& specimen, u64 attempts = 1);
  void steady(Specimen& specimen);
  u64 runs_to_fail(const Specimen& specimen);

  Context& context_;
  Runner runner_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace clstress
