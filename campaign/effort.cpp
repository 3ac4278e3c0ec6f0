#include "campaign/effort.hpp"

#include <algorithm>
#include <bit>

#include "core/reduce/trigger.hpp"

namespace clstress {
namespace {

// A rate is known only roughly, and this many runs cost little.
constexpr u64 fewest_attempts = 64;
constexpr double fewest_operations = 256;
constexpr double dear_operations = 4000;

}  // namespace

u64 attempts_for(u64 executions_per_failure) {
  const u64 sure = std::bit_ceil(executions_per_failure * certainty);
  // One that is this rare is more likely a counter that runs over, and each attempt is dear.
  const u64 wanted = sure < rare_repeat ? sure : std::max(sure / 2, rare_repeat);
  return std::clamp(wanted, fewest_attempts, max_repeat);
}

Effort::Effort(u64 attempts, std::size_t operations)
    : allowed_(std::max(static_cast<double>(attempts * operations), fewest_operations)),
      per_failure_(allowed_ / certainty) {}

u64 Effort::attempts(std::size_t operations) const {
  return std::clamp<u64>(static_cast<u64>(allowed_) / operations, 2, max_repeat);
}

bool Effort::is_dear() const { return allowed_ >= dear_operations; }

void Effort::note_failure(u64 executions, std::size_t operations) {
  per_failure_ += (static_cast<double>(executions * operations) - per_failure_) / 4;
  allowed_ = std::clamp(per_failure_ * certainty, fewest_operations, allowed_);
}

u64 Effort::saved_attempts(std::size_t operations) const {
  return attempts_for(static_cast<u64>(per_failure_) / operations);
}

}  // namespace clstress
