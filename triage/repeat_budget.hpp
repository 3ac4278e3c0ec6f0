#pragma once

#include "core/plan/plan.hpp"

namespace clstress {

// A run that fails 1 time in n is repeated this many times n, and then misses 1 time in 3000.
inline constexpr u64 certainty = 8;

// How often to run a case that fails 1 time in so many, for it to be all but sure to fail.
u64 attempts_for(u64 executions_per_failure);

// How hard to try a candidate for a failure that comes only now and then. It is counted in
// operations: where a counter has to run over, half the case needs twice the runs.
class RepeatBudget {
 public:
  RepeatBudget(u64 attempts, const Plan& plan);

  [[nodiscard]] u64 attempts(const Plan& plan) const;
  // Whether a new worker costs little beside a candidate that passes.
  [[nodiscard]] bool is_costly() const;
  // A candidate failed after this many runs. The budget may fall but never rises, or shrinking
  // would trade the failure rate away until the bug was lost.
  void note_failure(u64 executions, const Plan& plan);
  // What a case should be saved with, going by the latest failures.
  [[nodiscard]] u64 saved_attempts(const Plan& plan) const;

 private:
  double allowed_;
  double per_failure_;
};

}  // namespace clstress
