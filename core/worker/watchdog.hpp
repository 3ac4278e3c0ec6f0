#pragma once

#include <sys/types.h>

#include <chrono>

#include "core/exec/pulse.hpp"

namespace clstress {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline double seconds_since(Clock::time_point start) {
  return Seconds(Clock::now() - start).count();
}

// How long a case may take before it counts as stuck.
struct Patience {
  double seconds;
  // A driver may compile a kernel at its first launch, so in a case with kernels computing counts
  // for only this much of its time.
  double busy_weight;
  bool starting = false;  // the wait is for the driver to start, and not for a case

  static Patience full(double timeout) { return {timeout, 0.5}; }
  static Patience start_up(double seconds) { return {seconds, 1, true}; }
  // Enough to suspect a hang, but not to report one.
  static Patience brief(double seconds) { return {seconds, 0.125}; }
  // The same, unless that is no less than the whole time-out.
  static Patience up_to(double seconds, double timeout) {
    return seconds < timeout ? brief(seconds) : full(timeout);
  }
};

// Measures how long a worker has been on one case, in time that was the worker's own: time spent
// stopped, or waiting for a processor on a loaded machine, does not count.
class Watchdog {
 public:
  static constexpr std::chrono::milliseconds tick{10};

  Watchdog(pid_t pid, const Pulse& pulse) : pid_(pid), pulse_(&pulse) {}

  void reset() { beats_ = max_u64; }
  // Call once a tick.
  bool expired(Patience patience, bool simulator);

 private:
  [[nodiscard]] double cpu_seconds() const;

  pid_t pid_;
  const Pulse* pulse_;
  u64 beats_ = max_u64;
  Clock::time_point last_;
  double last_cpu_ = 0;
  double idle_ = 0;
  double busy_ = 0;
};

}  // namespace clstress
