#pragma once

#include "core/model/model.hpp"

// Host threads. An operation names its own, and core/model/threads.hpp says what that allows.
namespace clstress::op {
extern const OpKind join;
}
