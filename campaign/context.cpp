#include "campaign/context.hpp"

namespace clstress {
namespace fs = std::filesystem;

std::atomic<bool> cancelled = false;

// Through /proc, so that a rebuild or an upgrade in the night does not change the workers.
Launch self_launch(const std::string& device) {
  return {{"/proc/self/exe", std::string(worker_flag)}, device, &cancelled};
}

fs::path installed_path(const fs::path& in_build, const fs::path& in_prefix) {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  return fs::weakly_canonical(fs::exists(here / in_build) ? here / in_build
                                                          : here / ".." / in_prefix);
}

}  // namespace clstress
