#pragma once

#include "core/model/model.hpp"

// Once a command has been terminated, every call on its context is implementation-defined. It may
// give any status and any data, but it may not crash.
namespace clstress {

// It must not create an event that a later call could then lack, nor use a mapping, whose map may
// have been terminated.
bool may_follow_failure(const Op& op);

// Loosens the steps of the operation, which start at `first`. What is left of them is advisory.
void expect_only_survival(Model& m, const Op& op, std::size_t first);

}  // namespace clstress
