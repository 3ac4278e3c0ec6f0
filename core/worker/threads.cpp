#include "core/worker/threads.hpp"

#include <filesystem>
#include <format>
#include <fstream>

namespace clstress {

std::vector<ThreadState> thread_states(pid_t process, bool descendants) {
  std::vector<ThreadState> states;
  std::error_code gone;
  for (std::filesystem::directory_iterator task(std::format("/proc/{}/task", process), gone), end;
       !gone && task != end; task.increment(gone)) {
    std::string stat;
    std::getline(std::ifstream(task->path() / "stat"), stat);
    if (const std::size_t name_end = stat.rfind(") "); name_end != std::string::npos)
      states.push_back({std::stoi(stat), stat[name_end + 2]});
    if (!descendants) continue;
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) states.append_range(thread_states(child, true));
  }
  return states;
}

}  // namespace clstress
