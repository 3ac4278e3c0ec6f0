#pragma once

#include "reports/folder.hpp"

namespace clstress {

// Merges the folders of several runs into `out`: findings by bug, and counts by adding.
Summary merge_runs(std::span<const std::filesystem::path> runs, const std::filesystem::path& out,
                   bool strict);

}  // namespace clstress
