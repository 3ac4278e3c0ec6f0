#pragma once

#include "core/reduce/trigger.hpp"

// Keeps a search from spending its time on bugs that it has found. `luck` is any number that
// differs from case to case.
namespace clstress {

// A trigger to avoid, in all but one of so many cases.
struct Detour {
  Trigger trigger;
  u64 one_in;
};

bool is_steered_away(std::span<const Detour> detours, const Case& c, const Plan& plan, u64 luck);

// From a long, valid case, takes out the operations that would get it steered away, and those that
// are illegal without them. Returns whether it did. The richest cases are the likeliest to have
// one.
bool steer_around(std::span<const Detour> detours, PlannedCase& planned, u64 luck);

}  // namespace clstress
