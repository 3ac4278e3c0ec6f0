#pragma once

#include "core/worker/backtrace.hpp"

namespace clstress {

// What tells one crash from another, as one line: the assertion, panic or sanitizer line that the
// driver printed, or else the top three frames that are the driver's. Empty if there is neither.
std::string crash_site(std::span<const Frame> frames, std::string_view log);

// The top driver frames of each thread but the first, which is the one that makes our calls.
// Sorted, and without repeats.
std::vector<std::string> thread_sites(std::span<const Stack> stacks, pid_t first);

// The function in which an assertion failed, if one did.
std::string failed_assertion(std::string_view log);

}  // namespace clstress
