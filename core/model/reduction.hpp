#pragma once

#include "core/case/edits.hpp"
#include "core/model/model.hpp"

namespace clstress {

// Passes that try every pair of operations are kept to cases this short.
inline constexpr std::size_t short_case = 24;

// What a pass sees of the reducer: the simplest failing case so far, and a way to offer another.
class Reduction {
 public:
  virtual ~Reduction() = default;

  [[nodiscard]] virtual const PlannedCase& best_planned() const = 0;
  [[nodiscard]] const Case& best() const { return best_planned().c; }
  [[nodiscard]] const Plan& best_plan() const { return best_planned().plan; }
  [[nodiscard]] virtual bool is_legal(const Case& candidate) const = 0;
  // Returns whether it is now the best. It costs an execution only if it is legal, simpler and new.
  virtual bool attempt(Case candidate) = 0;
  template <typename Edit>
  bool attempt_edit(Edit edit) {
    Case candidate = best();
    edit(candidate);
    return attempt(std::move(candidate));
  }

  // Set while executions are costly: a number is then tried at its lowest, and not searched for.
  bool thrifty = false;
};

// Without the operations that the model refuses.
inline Case legal_part(const Case& c) {
  Model model;
  Case kept;
  for (const Op& op : c.ops) {
    try {
      model.apply(op);
      kept.ops.push_back(op);
    } catch (const Illegal&) {
      continue;
    }
  }
  return kept;
}

// Puts a theory's rewrite to its trial, if it is legal.
inline bool offer(Case c, FailureKind expected, const Trial& trial) {
  std::optional<Plan> plan = try_lower(c);
  return plan && trial({std::move(c), std::move(*plan)}, expected);
}

}  // namespace clstress
