#pragma once

#include "core/model/reduction.hpp"

namespace clstress::pass {
// A failure may not care that its memory is shared.
void use_buffers(Reduction& reducer);
}  // namespace clstress::pass
