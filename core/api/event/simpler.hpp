#pragma once

#include "core/model/reduction.hpp"

namespace clstress {

// Has the host wait for the queue of command `index` right after it.
void finish_after(Case& c, std::size_t index);
// Offers the case, and then the same with a wait for command `index`, which stands in for one that
// may only have been there to be complete.
bool attempt_settled(Reduction& reducer, std::size_t index, Case candidate);

namespace pass {
void use_simpler_waits(Reduction& reducer);
void hold_directly(Reduction& reducer);
}  // namespace pass

// Triage picks the moment for these two.
namespace theory {
// Wrong data or a crash comes of a missed dependency, or of an invalid command that was accepted
// and run. Each rewrite holds one command behind a user event, and watches those after it.
bool runs_too_soon(const Case& c, const Symptom& symptom, const Trial& trial);
// A failure comes and goes because it needs some command to be complete. Each rewrite waits for
// one.
bool needs_completion(const Case& c, const Symptom& symptom, const Trial& trial);
}  // namespace theory

}  // namespace clstress
