#pragma once

#include "reports/summary.hpp"

namespace clstress {

Json to_json(const Summary& summary);
// Reads `folder`/summary.json and the files of its findings, with any failure that the run saw
// after it last wrote that. Throws InputError.
Summary read_summary(const std::filesystem::path& folder);

}  // namespace clstress
