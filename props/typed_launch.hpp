#pragma once

#include "core/api/kernel/kernel.hpp"
#include "props/operands.hpp"

namespace clstress {

// Sets the operands, type, sizes and arguments of a kernel that stores or copies elements. A store
// has `dst` as both. Returns false if the memory is too small.
bool shape_typed(Composer& composer, Op& op, const Memory& src, const Memory& dst);
bool typed_is_compiled(const Op& op, const Field& field);

}  // namespace clstress
