#pragma once

#include <functional>
#include <unordered_set>

#include "core/model/model.hpp"

namespace clstress {

// Holds the simplest failing case so far, and decides whether a candidate replaces it.
class Reducer {
 public:
  using StillFails = std::function<bool(const Case&, const Plan&)>;
  using OutOfBudget = std::function<bool()>;

  Reducer(PlannedCase failing, DeviceInfo device, StillFails still_fails,
          OutOfBudget out_of_budget);

  // Runs the passes until none makes progress, or the budget is spent. `suspect` is the operation
  // at which the failure showed, if it has one.
  PlannedCase reduce(std::size_t suspect = max_operations) &&;

  // For passes. A candidate costs an execution only if it is legal, simpler and new.
  [[nodiscard]] const Case& best() const { return best_.c; }
  [[nodiscard]] const Plan& best_plan() const { return best_.plan; }
  [[nodiscard]] bool is_legal(const Case& candidate) const;
  bool attempt(Case candidate);
  template <typename Edit>
  bool attempt_edit(Edit edit) {
    Case candidate = best_.c;
    edit(candidate);
    return attempt(std::move(candidate));
  }

  // Set while executions are dear: a number is then tried at its lowest, and not searched for.
  bool thrifty = false;

 private:
  struct Spent {};

  PlannedCase best_;
  std::vector<u64> complexity_;
  DeviceInfo device_;
  StillFails still_fails_;
  OutOfBudget out_of_budget_;
  std::unordered_set<std::size_t> tried_;
  u64 improvements_ = 0;
};

// The one definition of "simpler": compare these lexicographically.
std::vector<u64> complexity(const Case& c, const Plan& plan);

// Each pass tries its kind of change everywhere in the case.
namespace pass {
// Those that try every pair of operations are kept to cases this short.
inline constexpr std::size_t short_case = 24;
void keep_only(Reducer& reducer, std::size_t index);
void delete_launches(Reducer& reducer);
void delete_chunks(Reducer& reducer);
void trim_large_buffers(Reducer& reducer);
void reset_choices(Reducer& reducer);
void shorten_wait_lists(Reducer& reducer);
void merge_objects(Reducer& reducer);
void lower_numbers(Reducer& reducer);
void mend_invalid_calls(Reducer& reducer);
void read_explicitly(Reducer& reducer);
void rearrange(Reducer& reducer);
void delete_pairs(Reducer& reducer);
void separate_buffers(Reducer& reducer);
void use_simpler_operations(Reducer& reducer);
void move_commands(Reducer& reducer);
void hold_directly(Reducer& reducer);
void wait_on_the_host(Reducer& reducer);
void settle_at_creation(Reducer& reducer);
void merge_commands(Reducer& reducer);
void simplify_rectangles(Reducer& reducer);
void drop_axes(Reducer& reducer);
void widen_elements(Reducer& reducer);
void reset_with_other_bytes(Reducer& reducer);
void lower_numbers_together(Reducer& reducer);
}  // namespace pass

}  // namespace clstress
