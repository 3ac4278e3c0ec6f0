#pragma once

#include "campaign/options.hpp"

namespace clstress {

// Drops the inputs of a fuzzing corpus that add no feature. Returns how many there were, and are.
std::pair<u64, u64> minimise_corpus(const Options& options);

}  // namespace clstress
