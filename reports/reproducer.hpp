#pragma once

#include "core/model/model.hpp"

namespace clstress {

// One C file that does what the executor does for this case. `notes` goes into its opening
// comment, and `platform` names the platform to prefer; both may hold any text.
std::string reproducer(const PlannedCase& planned, std::string_view notes,
                       std::string_view platform);

}  // namespace clstress
