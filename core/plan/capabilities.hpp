#pragma once

#include "core/schema/capability.hpp"

// What the core itself asks about a device.
namespace clstress {

namespace capability {
// The lower of the platform's and the device's, as in 21 for OpenCL 2.1, and its two digits.
extern const Capability version, major_version, minor_version;
extern const Capability cpu;             // and no other type of device as well
extern const Capability simulator;       // thousands of times slower at kernels
extern const Capability recompiles;      // builds and stores a kernel anew for each local size
extern const Capability forgets_builds;  // keeps none from one process to the next
extern const Capability blocking_flush;  // clFlush waits for the queue, which is allowed
extern const Capability empty_commands;  // they are valid, or can do no harm
extern const Capability kernels;         // has a compiler, 64-bit integers and our byte order
extern const Capability max_allocation, global_memory;
}  // namespace capability

inline constexpr std::array common_capabilities{
    &capability::version,        &capability::max_allocation,
    &capability::global_memory,  &capability::cpu,
    &capability::simulator,      &capability::recompiles,
    &capability::blocking_flush, &capability::empty_commands,
    &capability::kernels,        &capability::major_version,
    &capability::minor_version,  &capability::forgets_builds};

namespace need {
inline constexpr Requirement version{&capability::version, Requirement::at_least,
                                     "its version of OpenCL is too old"};
inline constexpr Requirement kernels{
    &capability::kernels, Requirement::at_least,
    "it lacks a compiler, 64-bit integers or little-endian byte order"};
inline constexpr Requirement prompt_flush{&capability::blocking_flush, Requirement::below,
                                          "its clFlush would wait for a user event"};
inline constexpr Requirement empty_commands{
    &capability::empty_commands, Requirement::at_least,
    "a command of no bytes is invalid before OpenCL 2.1, and may run only on a CPU"};
inline constexpr Requirement allocation{&capability::max_allocation, Requirement::at_least,
                                        "a buffer is past its allocation limit"};
inline constexpr Requirement memory{&capability::global_memory, Requirement::at_least,
                                    "the buffers are past its global memory"};
}  // namespace need

}  // namespace clstress
