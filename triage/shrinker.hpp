#pragma once

#include "core/reduce/reducer.hpp"
#include "triage/bug.hpp"
#include "triage/trials.hpp"

namespace clstress {

// Drives the reducer on a real driver, where failures come and go. It stops early, with the best
// case so far, once the trials are out of time.
class Shrinker {
 public:
  // A candidate whose failure `is_another_bug` does not count as failing.
  using Filter = std::function<bool(const Failure&)>;
  Shrinker(Trials& trials, const Bugs& bugs, Filter is_another_bug)
      : trials_(trials), bugs_(bugs), is_another_bug_(std::move(is_another_bug)) {}

  void shrink(Specimen& specimen);
  // Replays a minimal case 10 times, and shrinks on if that shows it to be flaky.
  void rate(Specimen& specimen);
  // The minimal case as it was before its failure was followed to a cause, if it was.
  [[nodiscard]] const std::optional<PlannedCase>& effect() const { return effect_; }

 private:
  struct Manner {
    bool always_fresh = false;
    bool gives_up_if_long = false;
    bool any_of_its_kind = false;  // the detail of the symptom may change
  };

  [[nodiscard]] bool is_short_enough(const Reducer& reducer) const;
  // Returns whether a failure that was taken to be certain turned out to come and go.
  bool reduce(Specimen& specimen, Manner manner);
  bool finds_race(Specimen& specimen);
  void shorten(Specimen& specimen, bool always_fresh);
  bool proves_common(Specimen& specimen);
  void settle(Specimen& specimen);
  u64 runs_to_fail(Specimen& specimen);
  // Returns false if `attempts` were too few, and raises them.
  bool replay(Specimen& specimen);
  void steady(Specimen& specimen);

  Trials& trials_;
  const Bugs& bugs_;
  std::optional<PlannedCase> effect_;
  Filter is_another_bug_;
};

}  // namespace clstress
