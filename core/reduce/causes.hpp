#pragma once

#include "core/model/reduction.hpp"

namespace clstress::theory {

// An invalid call gets the wrong error because the driver refuses the valid one too.
bool refused_anyway(const Case& c, const Symptom& symptom, const Trial& trial);
// Tries those that the families list.
bool of_some_family(const Case& c, const Symptom& symptom, const Trial& trial);

}  // namespace clstress::theory
