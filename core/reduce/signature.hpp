#pragma once

#include <optional>

#include "core/exec/verdict.hpp"
#include "core/model/model.hpp"

namespace clstress {

// A bug's name, "kind:detail:shape". The shape lists what could not be taken out of the minimal
// case, coarsely enough that another seed arrives at the same.
std::string signature(const Symptom& symptom, const PlannedCase& minimal);
// For a failure that has no minimal case; `shape` says why not.
std::string signature(const Symptom& symptom, std::string_view shape);
std::optional<Symptom> symptom_in(std::string_view signature);

}  // namespace clstress
