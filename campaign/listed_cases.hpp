#pragma once

#include "campaign/supervisor.hpp"

namespace clstress {

// So that a bug that is listed as certain, and is not quite, is not taken for fixed.
inline constexpr u64 runs_to_be_fixed = 32;

// Runs the cases that a listed bug carries. Returns the first failure, or else whether all of them
// could be run and passed.
std::variant<Incident, bool> run_listed_cases(const Bug& bug, const Context& context,
                                              Runner& runner);

// Finds out which listed bugs are still there, and which are fixed. It is a task beside the search.
void check_listed_cases(Supervisor& supervisor, const Bugs& bugs);

}  // namespace clstress
