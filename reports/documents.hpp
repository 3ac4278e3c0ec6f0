#pragma once

#include "reports/summary.hpp"

namespace clstress {

// One page that needs no other file and runs no script.
std::string html_report(const Summary& summary);
// One test per replayed case.
std::string junit_report(const Summary& summary);

}  // namespace clstress
