#pragma once

#include "triage/bug.hpp"
#include "triage/trials.hpp"

namespace clstress {

// Makes the failure happen again: by running its case once, then often, then after its history.
// Another failure of the same case is no reproduction; if it is a bug's, its trigger is cut out.
std::optional<Specimen> reproduce(Trials& trials, const Incident& incident, const Bugs& bugs);

}  // namespace clstress
