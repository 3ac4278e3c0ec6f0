#pragma once

#include <functional>

#include "core/exec/verdict.hpp"
#include "core/model/model.hpp"

// Rewrites of a failing case that would show the cause of the failure, rather than its effect. One
// bug then has one name, and a race becomes a certainty.
namespace clstress {

// Runs a rewrite, and returns whether it fails in the way that would bear it out.
using Trial = std::function<bool(PlannedCase, FailureKind)>;
// Offers its rewrites until one is borne out.
using Theory = bool (*)(const Case&, const Symptom&, const Trial&);

namespace theory {
// Wrong data or a crash comes of a missed dependency, or of an invalid command that was accepted
// and run. Each rewrite holds one command behind a user event, and watches those after it.
bool runs_too_soon(const Case& c, const Symptom& symptom, const Trial& trial);
// A kernel's wrong data comes of its range. Each rewrite has the probe run over one such range.
bool range_is_wrong(const Case& c, const Symptom& symptom, const Trial& trial);
// An invalid call gets the wrong error because the driver refuses the valid one too.
bool refused_anyway(const Case& c, const Symptom& symptom, const Trial& trial);
// A failure comes and goes because it needs some command to be complete. Each rewrite waits for
// one.
bool needs_completion(const Case& c, const Symptom& symptom, const Trial& trial);
}  // namespace theory

}  // namespace clstress
