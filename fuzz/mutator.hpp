#pragma once

#include "props/builder.hpp"

namespace clstress {

// Changes cases in ways that keep them legal: it builds each anew, operation by operation, and
// mends or drops whatever no longer fits.
class Mutator {
 public:
  // With `invalid_calls`, a case has at most one invalid call; otherwise none. A terminated command
  // spoils a process, so only a supervised one may have `failed_events`.
  Mutator(const DeviceInfo& device, bool invalid_calls, bool failed_events);

  PlannedCase mutate(const Case& c, u64 seed);
  PlannedCase cross(const Case& first, const Case& second, u64 seed);

  // Whether the case is of the kind that this mutator makes.
  [[nodiscard]] bool admits(const Case& c, const Plan& plan) const;

  // Cases of different shards differ in their first seed.
  u64 shard_index = 0;
  u64 shard_count = 1;

 private:
  PlannedCase admissible(const Case& c, u64 seed, bool edit);
  PlannedCase rebuild(const Case& c, u64 seed, bool edit);

  Setup setup_;
  bool invalid_calls_;
  bool failed_events_;
};

}  // namespace clstress
