#pragma once

#include "core/exec/verdict.hpp"
#include "core/model/model.hpp"
#include "core/worker/watchdog.hpp"

namespace clstress {

// The run is ending, and will not wait for a worker.
struct Cancelled {};

// Runs given cases in a process that can be replaced. It is all that triage sees of a driver.
class CaseRunner {
 public:
  virtual ~CaseRunner() = default;
  // Runs the case until it does not pass, at most `repeat` times. Throws Cancelled.
  virtual Verdict run(const Case& c, const Plan& plan, u64 repeat, Patience patience) = 0;
  // Makes sure that the next case is some process's first.
  virtual void refresh() = 0;
  // Whether a case has failed in this process, so that a later failure may be an after-effect.
  [[nodiscard]] virtual bool is_spoiled() const = 0;
  // Where the driver's threads wait once they have nothing to do. It costs the process.
  virtual std::vector<std::string> idle_thread_sites() = 0;
};

}  // namespace clstress
