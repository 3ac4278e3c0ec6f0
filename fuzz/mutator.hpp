#pragma once

#include <memory>

#include "core/reduce/steering.hpp"
#include "fuzz/feedback.hpp"
#include "props/builder.hpp"

namespace clstress {

// A case, and its text for libFuzzer.
struct Mutant {
  explicit Mutant(PlannedCase made);

  PlannedCase planned;
  std::string text;
  bool steered = false;  // it was changed to avoid a bug
};

// Changes cases in ways that keep them legal: it builds each anew, operation by operation, and
// mends or drops whatever no longer fits. From an empty case it makes a new one.
class Mutator {
 public:
  struct Settings {
    // With these, a case has at most one invalid call; otherwise none.
    bool invalid_calls = false;
    // A terminated command spoils a process, so only a supervised one may have these.
    bool failed_events = false;
    // Without it, nothing is learnt from the cases so far.
    bool feedback = true;
    // The first so many cases are made without launches.
    u64 launch_delay = 0;
    // Cases of different shards differ in their first seed.
    u64 shard_index = 0;
    u64 shard_count = 1;
  };
  Mutator(const DeviceInfo& device, Settings settings);

  Mutant mutate(const Case& c, u64 seed);
  Mutant cross(const Case& first, const Case& second, u64 seed);

  void avoid(std::vector<Trigger> detours) { detours_ = std::move(detours); }

  // Whether the case is of the kind that this mutator makes.
  [[nodiscard]] bool admits(const Case& c, const Plan& plan) const;

 private:
  Mutant admissible(const Case& c, u64 seed, bool edit);
  PlannedCase rebuild(const Case& c, u64 seed, bool edit);

  Settings settings_;
  std::unique_ptr<Rarity> rarity_;
  Setup setup_;
  std::vector<Trigger> detours_;
};

}  // namespace clstress
