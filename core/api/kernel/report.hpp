#pragma once

#include "core/model/model.hpp"

// A buffer in which a kernel that checks itself leaves its findings. It is read when the case ends.
namespace clstress {

// It starts as zeros.
Slot create_report(Model& m, u64 size);
// `check` is given its bytes and the two details. Null: the kernel was not launched.
void keep_report(Model& m, Slot buffer, u64 size, const Function* check,
                 std::array<u64, 2> details);

}  // namespace clstress
