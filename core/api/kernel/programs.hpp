#pragma once

#include "core/plan/program.hpp"

namespace clstress::program {

// These have a kernel for each of element_types.
extern const Program copy, store;
// Asking beyond the third dimension has a program of its own, since a compiler may choke on that.
extern const Program probe, beyond_probe, modern_probe, device_enqueue;

}  // namespace clstress::program
