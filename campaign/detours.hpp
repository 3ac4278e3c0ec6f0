#pragma once

#include "campaign/store.hpp"

namespace clstress {

// Decides what the search steers around, and for how long. A trigger is wider than its bug, so it
// is let through as often as the bug's cost allows: what lies behind it must not stay hidden.
class Detours {
 public:
  // Listed bugs are steered around from the first case, and those to skip for ever.
  void begin(const Bugs& bugs, double start_up_seconds, double now);
  // The bug has just cost this many seconds.
  void charge(const Bugs& bugs, std::size_t bug, double cost, double now);
  [[nodiscard]] std::vector<Trigger> active(const Store& store, double now) const;
  // Those of the bugs to skip, which may harm the device. They do not depend on timing.
  [[nodiscard]] const std::vector<Trigger>& permanent() const { return permanent_; }

 private:
  std::vector<Trigger> permanent_;
  std::vector<double> until_;  // by bug
};

}  // namespace clstress
