#pragma once

#include <mutex>

#include "core/worker/watchdog.hpp"
#include "reports/summary.hpp"

namespace clstress {

// Standard output during a run: messages, and progress as a live line on a terminal or as a plain
// line now and then in a log.
class Console {
 public:
  Console();

  void say(std::string_view text);
  void progress(const std::string& line);
  void show_finding(const Finding& finding, const std::filesystem::path& folder);
  void show_summary(const Summary& summary, const std::filesystem::path& folder);

 private:
  std::mutex mutex_;
  bool terminal_;
  bool line_open_ = false;
  Clock::time_point start_ = Clock::now();
  double next_log_ = 5;
};

}  // namespace clstress
