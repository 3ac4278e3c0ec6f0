#pragma once

#include "core/worker/link.hpp"
#include "core/worker/watchdog.hpp"
#include "fuzz/mutator.hpp"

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
  std::size_t mutate(std::span<u8> room, std::size_t size, u64 seed);
  std::size_t cross(std::string_view first, std::string_view second, std::span<u8> room, u64 seed);

 private:
  const Case& parsed(std::string_view input);
  std::size_t emit(PlannedCase made, std::span<u8> room);
  bool run_alone(const PlannedCase& planned);
  bool run_supervised(std::string_view input, const PlannedCase& planned);
  Json take_turn();

  std::size_t property_;
  std::optional<Link> link_;
  Pulse pulse_;
  std::optional<Executor> executor_;
  std::optional<Mutator> mutator_;
  // The mutator's last result, which is usually the next input and so need not be parsed.
  std::string last_text_;
  std::optional<PlannedCase> last_;
  Case scratch_;
  std::vector<Detour> detours_;
  bool feedback_ = true;
  // After a crash the corpus is loaded for its features alone: this run has tested it already.
  bool skipping_ = false;
  u64 allowed_ = 0;
  u64 tested_ = 0;
  Clock::time_point turn_start_;
};

}  // namespace clstress
