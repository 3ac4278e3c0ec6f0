#pragma once

#include <functional>
#include <future>
#include <thread>

#include "core/exec/verdict.hpp"
#include "core/model/model.hpp"

namespace clstress {

// A failure as it was first seen.
struct Incident {
  PlannedCase original;
  // With no detail in its symptom, any failure of the case is wanted.
  Failure failure = {};
  std::string token = {};
  // Up to that many of the cases that the worker ran just before, oldest first.
  std::function<std::vector<Case>(std::size_t)> history = {};
  // For a provisional stall: what the worker goes on to say, given the whole time-out. Nothing if
  // the run ends first.
  std::shared_future<std::optional<Verdict>> late_verdict = {};
  std::shared_ptr<std::jthread> watcher = {};  // that waits for it

  // The late verdict if it has come, or else null.
  [[nodiscard]] const Verdict* verdict_by_now() const;
  // Whether the stalled worker has gone on since, so that there is no hang to look for.
  [[nodiscard]] bool has_woken() const;
  // The case after up to `count` earlier ones, as one case. Nothing if there were none.
  [[nodiscard]] std::optional<PlannedCase> with_history(std::size_t count) const;
};

// A case that is known to fail, if it is run `attempts` times.
struct Specimen {
  PlannedCase planned;
  Failure failure;
  u64 attempts = 1;
  u64 replays_failed = 0;
  u64 replays_tried = 0;
};

// Whether the case stopped in a call that is invalid on purpose.
bool is_at_invalid_call(const Case& c, const Failure& failure);
// Whether the failure may have damaged the process, or left a command running wild in it.
bool may_damage_process(const PlannedCase& planned, const Failure& failure);

}  // namespace clstress
