#pragma once

#include "core/model/model.hpp"

// Most drivers are closed, so the coverage that guides the search is of the cases themselves.
namespace clstress {

inline constexpr std::size_t feature_count = 1 << 18;

// Sets the counter of each feature that the case has: for every operation, each mix of up to three
// of its traits, and each pair of operations that follow one another on a buffer.
void mark_features(const Case& c, const Plan& plan, std::span<u8, feature_count> counters);

}  // namespace clstress
