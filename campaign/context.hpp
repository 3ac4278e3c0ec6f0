#pragma once

#include <future>

#include "campaign/console.hpp"
#include "campaign/known.hpp"
#include "campaign/options.hpp"
#include "core/worker/runner.hpp"

namespace clstress {

// Set by SIGINT and SIGTERM, and by whatever else must end the run at once.
extern std::atomic<bool> cancelled;

// This program, as a worker.
Launch self_launch(const std::string& device);
// A file that is installed with this program, or lies beside it in the build folder.
std::filesystem::path installed_path(const std::filesystem::path& in_build,
                                     const std::filesystem::path& in_prefix);

// What every part of a run can see.
struct Context {
  Options options;
  DeviceInfo device;
  KnownList known;
  Console console;
  Clock::time_point start = Clock::now();
  double earlier_seconds = 0;  // of the run that this one resumes
  // Set when no more cases should start.
  std::atomic<bool> winding_down = false;
  // Grows when a case that looked stuck turns out to have been slow.
  std::atomic<double> slowness = 1;

  [[nodiscard]] double elapsed() const { return earlier_seconds + seconds_since(start); }
  [[nodiscard]] bool is_past(double allowance) const {
    return options.time > 0 && elapsed() >= options.time + allowance;
  }
  [[nodiscard]] bool should_stop() const { return cancelled || winding_down || is_past(0); }

  [[nodiscard]] Patience full_patience() const { return Patience::full(options.timeout); }
  [[nodiscard]] Patience brief_patience(double seconds) const {
    return seconds * slowness < options.timeout ? Patience::brief(seconds * slowness)
                                                : full_patience();
  }
};

}  // namespace clstress
