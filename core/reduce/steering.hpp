#pragma once

#include "core/reduce/trigger.hpp"

// Changes a case so that it no longer sets a bug off, and keeps the rest of it. That lets a search
// go on past a bug, and lets triage test whether a failure is that bug's.
namespace clstress {

// The case with one thing changed that `trigger` needs: a value if that can be done, and else one
// kind of call. There are usually several such things; `choice` picks among them, and 0 is the
// mildest. A change that the device could not run, as to a format that it does not list, is not
// made.
PlannedCase defused(const Trigger& trigger, const PlannedCase& planned, const DeviceInfo& device,
                    u64 choice = 0);

bool sets_off(std::span<const Trigger> triggers, const PlannedCase& planned);

enum class Steered : u8 { untouched, changed, left_out };
// Defuses every trigger that the case matches. It is left out if nothing that it was about remains.
// `choice` should differ from case to case, so that only the whole of a trigger goes untested.
Steered steer_around(std::span<const Trigger> triggers, PlannedCase& planned,
                     const DeviceInfo& device, u64 choice);

}  // namespace clstress
