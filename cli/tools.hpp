#pragma once

#include "campaign/options.hpp"

// The commands that are not a campaign. Each returns the exit status.
namespace clstress::tools {

int devices(const Options& options, bool as_json);
// An empty `output` is standard output.
int shrink(const Options& options, const std::string& what, const std::filesystem::path& output);
int export_c(const Options& options, const std::string& what, const std::filesystem::path& output);
int report(const std::vector<std::filesystem::path>& runs, const std::filesystem::path& out,
           bool strict);
int corpus_add(const std::filesystem::path& finding, const std::filesystem::path& corpus,
               std::string name);

}  // namespace clstress::tools
