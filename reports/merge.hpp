#pragma once

#include "reports/folder.hpp"

namespace clstress {

// Merges the folders of several runs into `out`: findings by signature, and counts by adding.
Summary merge_runs(std::span<const std::filesystem::path> runs, const std::filesystem::path& out);

}  // namespace clstress
