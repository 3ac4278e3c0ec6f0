#pragma once

#include "core/worker/link.hpp"
#include "core/worker/watchdog.hpp"
#include "fuzz/scout.hpp"

namespace clstress {

// The property that this binary fuzzes. Each target defines it.
extern const std::string_view fuzzed_property;

// What stands behind libFuzzer's entry points. On its own it aborts at a failure, as libFuzzer
// expects. As a worker of `clstress fuzz` it reports the failure and carries on.
class Harness {
 public:
  explicit Harness(bool supervised);

  // Returns whether the input may join the corpus.
  bool test(std::string_view input);
  // Writes the next input to `room` and returns its size. `other` is a second parent.
  std::size_t mutate(std::string_view parent, std::optional<std::string_view> other,
                     std::span<u8> room, u64 seed);

 private:
  [[nodiscard]] const DeviceInfo& device() const;
  [[nodiscard]] Mutator new_mutator() const;
  Case parsed(std::string_view input);
  Mutant next_mutant(std::string_view parent, std::optional<std::string_view> other, u64 seed);
  bool run_alone(const PlannedCase& planned);
  bool run_supervised(const Mutant& mutant);
  // Returns whether any is new.
  bool report_features(const Case& c);
  Json take_turn();

  std::size_t property_;
  std::optional<Link> link_;
  Pulse pulse_;
  std::optional<Executor> executor_;
  Mutator::Settings settings_;
  std::optional<Mutator> mutator_;
  std::optional<Scout> scout_;
  // The mutator's last result, which is usually the next input and so need not be parsed.
  std::optional<Mutant> last_;
  std::vector<bool> reported_ = std::vector<bool>(feature_count);
  std::vector<Trigger> detours_;
  // After a crash the corpus is loaded for its features alone: this run has tested it already.
  bool skipping_ = false;
  u64 restarts_ = 0;
  u64 allowed_ = 0;
  u64 inputs_ = 0;
  u64 admitted_ = 0;  // to the corpus, for their features
  Clock::time_point turn_start_;
};

}  // namespace clstress
