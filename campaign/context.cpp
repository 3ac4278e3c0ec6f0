#include "campaign/context.hpp"

#include <print>

namespace clstress {
namespace fs = std::filesystem;

std::atomic<bool> cancelled = false;

Launch worker_launch(std::vector<std::string> command, const Options& options) {
  // Opening a device takes longer than any small case does.
  return {std::move(command), options.devices, &cancelled, std::max(2.0, 4 * options.timeout)};
}

// Through /proc, so that a rebuild or an upgrade in the night does not change the workers.
Launch self_launch(const Options& options) {
  return worker_launch({"/proc/self/exe", std::string(worker_flag)}, options);
}

const DeviceInfo& await_device(Worker& worker) {
  auto device = std::async(std::launch::async, [&] { return &worker.device(); });
  if (device.wait_for(Seconds(2)) != std::future_status::ready)
    std::println(stderr, "clstress: waiting for the driver to start");
  return *device.get();
}

fs::path installed_path(const fs::path& in_build, const fs::path& in_prefix) {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  return fs::weakly_canonical(fs::exists(here / in_build) ? here / in_build
                                                          : here / ".." / in_prefix);
}

}  // namespace clstress
