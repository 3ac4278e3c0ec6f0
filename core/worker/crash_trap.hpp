#pragma once

#include "core/worker/protocol.hpp"

namespace clstress {

// From now on a crash, or a driver's call of exit(), is noted in `crash` and stops the process
// instead of ending it, so that the supervisor can take a backtrace.
void trap_crashes(Crash& crash);
// Ends the process as a program does, so that the driver's destructors run.
[[noreturn]] void exit_in_order();

}  // namespace clstress
