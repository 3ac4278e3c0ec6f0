#include "core/worker/watchdog.hpp"

#include <algorithm>
#include <ctime>

#include "core/worker/threads.hpp"

namespace clstress {
namespace {

// Far below what any real device does, so that size alone never looks like a hang.
constexpr double slowest_bytes_per_second = 50e6;
constexpr double slowest_items_per_second = 5e6;
constexpr double simulated_items_per_second = 5e3;
constexpr double build_seconds = 120;

}  // namespace

double Watchdog::cpu_seconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &used) != 0) return last_cpu_;
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

bool Watchdog::expired(Patience patience, bool simulator) {
  const Clock::time_point now = Clock::now();
  // If we were not scheduled ourselves, we cannot say what the worker was doing.
  const double elapsed = Seconds(std::min<Clock::duration>(now - last_, 3 * tick)).count();
  const double cpu = cpu_seconds();
  const double computed = cpu - last_cpu_;
  last_ = now;
  last_cpu_ = cpu;
  if (const u64 beats = pulse_->beats; beats != beats_) {
    beats_ = beats;
    idle_ = busy_ = 0;
    return false;
  }

  // A driver may be waiting for its linker.
  const std::vector<ThreadState> threads = thread_states(pid_, true);
  const auto any = [&](char letter) {
    return std::ranges::contains(threads, letter, &ThreadState::letter);
  };
  if (std::ranges::any_of(threads, &ThreadState::is_stopped)) return false;
  if (any('R')) {
    busy_ += std::min(elapsed, computed);
  } else {
    // Waiting in the kernel is usually paging, but can be a stuck device.
    idle_ += any('D') ? elapsed / 4 : elapsed;
  }

  const u32 phase = pulse_->phase;
  if (patience.starting) return idle_ + busy_ > patience.seconds;
  if (phase == Pulse::building || phase == Pulse::idle) {
    return idle_ + busy_ > std::max(build_seconds, patience.seconds);
  }
  const auto items = static_cast<double>(pulse_->work_items);
  const double allowance =
      patience.seconds + static_cast<double>(pulse_->paused) * 1e-6 +
      static_cast<double>(pulse_->work) / slowest_bytes_per_second +
      items / (simulator ? simulated_items_per_second : slowest_items_per_second);
  return idle_ + busy_ * (items > 0 ? patience.busy_weight : 1) > allowance;
}

}  // namespace clstress
