#pragma once

#include <filesystem>

#include "core/case/field.hpp"

namespace clstress {

// Drops the inputs of a fuzzing corpus that add no feature. Returns how many there were, and are.
std::pair<u64, u64> minimise_corpus(const std::filesystem::path& corpus, const std::string& device);

}  // namespace clstress
