#pragma once

#include "core/model/model.hpp"

// A buffer in which a kernel that checks itself leaves its findings. It is read when the case ends.
namespace clstress {

// It starts as zeros.
Slot create_report(Model& m, u64 size);
// Emits the check of a report, whose bytes are in that host array.
using ReportCheck = std::function<void(Model&, Arg bytes)>;
void keep_report(Model& m, Slot buffer, u64 size, bool launched, ReportCheck check);

}  // namespace clstress
