#pragma once

#include <sys/types.h>

#include <vector>

namespace clstress {

struct ThreadState {
  pid_t id;
  char letter;  // the scheduler's, as in ps
  [[nodiscard]] bool is_stopped() const { return letter == 'T' || letter == 't'; }
};

// The threads of a process, and with `descendants` those of the processes that it has started.
std::vector<ThreadState> thread_states(pid_t process, bool descendants = false);

}  // namespace clstress
