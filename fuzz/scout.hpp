#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "fuzz/mutator.hpp"

namespace clstress {

// Makes new cases on a thread of its own, while the driver is busy with earlier ones. Making a case
// takes about half as long as a fast driver takes to run it.
class Scout {
 public:
  Scout(Mutator mutator, u64 seed);

  Mutant next();
  void avoid(std::vector<Trigger> detours);

 private:
  void work(const std::stop_token& stop, u64 seed);

  Mutator mutator_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Mutant> ready_;
  std::optional<std::vector<Trigger>> new_detours_;
  std::jthread thread_;
};

}  // namespace clstress
