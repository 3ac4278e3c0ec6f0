#pragma once

#include <functional>
#include <unordered_set>

#include "core/model/reduction.hpp"

namespace clstress {

// Holds the simplest failing case so far, and decides whether a candidate replaces it.
class Reducer final : public Reduction {
 public:
  using StillFails = std::function<bool(const Case&, const Plan&)>;
  using OutOfBudget = std::function<bool()>;

  Reducer(PlannedCase failing, DeviceInfo device, StillFails still_fails,
          OutOfBudget out_of_budget);

  // Runs the passes until none makes progress, or the budget is spent. `suspect` is the operation
  // at which the failure showed, if it has one.
  PlannedCase reduce(std::size_t suspect = max_operations) &&;

  [[nodiscard]] const PlannedCase& best_planned() const override { return best_; }
  [[nodiscard]] bool is_legal(const Case& candidate) const override;
  bool attempt(Case candidate) override;

 private:
  struct Spent {};

  PlannedCase best_;
  std::vector<u64> complexity_;
  DeviceInfo device_;
  StillFails still_fails_;
  OutOfBudget out_of_budget_;
  std::unordered_set<std::size_t> tried_;
  u64 improvements_ = 0;
  u64 number_steps_ = 0;  // that only lowered a number; of an invalid call, those that were tried
};

// The one definition of "simpler": compare these lexicographically.
std::vector<u64> complexity(const Case& c, const Plan& plan);

}  // namespace clstress
