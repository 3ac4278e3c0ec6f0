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
// The shapes of failures with no minimal case. They tell nothing, and so can excuse nothing.
inline constexpr std::string_view unreproduced_shape = "unreproduced";
inline constexpr std::string_view unshrunk_shape = "unshrunk";
// That of a minimal case that is too long to be described.
inline constexpr std::string_view long_shape = "long-sequence";
bool has_shape(std::string_view signature, std::string_view shape);

std::optional<Symptom> symptom_in(std::string_view signature);

}  // namespace clstress
