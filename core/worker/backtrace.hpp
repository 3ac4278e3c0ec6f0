#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

#include "core/schema/field.hpp"

namespace clstress {

struct Frame {
  // The C and C++ libraries and the ICD loader are `system`: a crash passes through them, but is
  // not theirs. A `kernel` is one of ours, that the driver has compiled to a file in its cache.
  enum Owner : u8 { driver, system, ours, kernel };
  Owner owner = driver;
  std::string module;  // empty for code that was generated in memory
  u64 offset = 0;
  std::string function = {};  // empty without symbols
  std::string source = {};    // "file:line"; empty without debugging information
};

struct Stack {
  pid_t thread;
  // Innermost first. A signal handler's frames are left out.
  std::vector<Frame> frames;
};

// Stops the process for good, and unwinds one thread, or every thread if `thread` is 0. A thread
// has no frames if ptrace is not allowed, or if it is stuck in the kernel.
std::vector<Stack> unwind(pid_t process, pid_t thread);

// One frame a line. Threads that are in the same place are shown once.
std::string format_stacks(std::span<const Stack> stacks);

}  // namespace clstress
