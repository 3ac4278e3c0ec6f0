#include "triage/repeat_budget.hpp"

#include <algorithm>
#include <bit>

#include "core/reduce/trigger.hpp"

namespace clstress {
namespace {

// A rate is known only roughly, and this many runs cost little.
constexpr u64 fewest_attempts = 64;
constexpr double fewest_operations = 256;
constexpr double costly_operations = 4000;

// Moving this many bytes takes about as long as an operation does.
constexpr u64 bytes_per_operation = 64 * KiB;

// Even a build that the driver has cached takes far longer than any other call.
constexpr double operations_per_build = 32;

double cost(const Plan& plan) {
  return static_cast<double>(plan.facts.size()) +
         static_cast<double>(plan.work) / static_cast<double>(bytes_per_operation) +
         operations_per_build *
             static_cast<double>(std::ranges::count_if(plan.steps, &Step::builds));
}

}  // namespace

u64 attempts_for(u64 executions_per_failure) {
  const u64 sure = std::bit_ceil(executions_per_failure * certainty);
  // One that is this rare is more likely a counter that runs over, and each attempt is costly.
  const u64 wanted = sure < rare_repeat ? sure : std::max(sure / 2, rare_repeat);
  return std::clamp(wanted, fewest_attempts, max_repeat);
}

RepeatBudget::RepeatBudget(u64 attempts, const Plan& plan)
    : allowed_(std::max(static_cast<double>(attempts) * cost(plan), fewest_operations)),
      per_failure_(allowed_ / certainty) {}

u64 RepeatBudget::attempts(const Plan& plan) const {
  return std::clamp<u64>(static_cast<u64>(allowed_ / cost(plan)), 2, max_repeat);
}

bool RepeatBudget::is_costly() const { return allowed_ >= costly_operations; }

void RepeatBudget::note_failure(u64 executions, const Plan& plan) {
  per_failure_ += (static_cast<double>(executions) * cost(plan) - per_failure_) / 4;
  const double sure = per_failure_ * certainty;
  const double wanted = sure < costly_operations ? sure : std::max(sure / 2, costly_operations);
  allowed_ = std::clamp(wanted, fewest_operations, allowed_);
}

u64 RepeatBudget::saved_attempts(const Plan& plan) const {
  return attempts_for(static_cast<u64>(per_failure_ / cost(plan)));
}

}  // namespace clstress
