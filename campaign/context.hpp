#pragma once

#include "campaign/console.hpp"
#include "campaign/known.hpp"
#include "campaign/options.hpp"
#include "core/worker/runner.hpp"

namespace clstress {

// Set by SIGINT and SIGTERM, and by whatever else must end the run at once.
extern std::atomic<bool> cancelled;

// A worker that runs this command, on the device and with the patience of these options.
Launch worker_launch(std::vector<std::string> command, const Options& options);
// This program, as a worker.
Launch self_launch(const Options& options);
// Waits for a command's first worker, and says so if the driver keeps it waiting.
const DeviceInfo& await_device(Worker& worker);
// A file that is installed with this program, or lies beside it in the build folder.
std::filesystem::path installed_path(const std::filesystem::path& in_build,
                                     const std::filesystem::path& in_prefix);

// What every thread of a run can see. Only the atomics change once it has begun.
struct Context {
  Options options;
  DeviceInfo device;
  double start_up_seconds = 0;  // of the first worker
  KnownList known;
  Console console;
  Clock::time_point start = Clock::now();
  double earlier_seconds = 0;  // of the run that this one resumes
  // Set when no more cases should start.
  std::atomic<bool> winding_down = false;

  [[nodiscard]] double elapsed() const { return earlier_seconds + seconds_since(start); }
  [[nodiscard]] bool should_stop() const {
    return cancelled || winding_down || (options.time > 0 && elapsed() >= options.time);
  }
};

}  // namespace clstress
