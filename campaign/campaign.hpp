#pragma once

#include "campaign/options.hpp"

namespace clstress {

// Carries out run, sweep, fuzz or replay, and returns the exit status. Throws InputError,
// DeviceUnavailable or WriteError if it cannot start.
int run_campaign(Options options);

}  // namespace clstress
