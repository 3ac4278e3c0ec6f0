// The start-up of a loader layer that replaces a few calls.
#pragma once

#include <CL/cl_layer.h>

// Hidden, so that two such layers in one process each keep their own.
#pragma GCC visibility push(hidden)

inline const cl_icd_dispatch* real = nullptr;
// The loader passes a call that is left null here straight to the driver.
inline cl_icd_dispatch table{};

// Each layer defines this, to fill in the table.
void install_calls();

#pragma GCC visibility pop
