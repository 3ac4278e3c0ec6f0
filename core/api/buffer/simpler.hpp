#pragma once

#include "core/model/reduction.hpp"

namespace clstress::pass {

// Puts a plainer command on buffers, or a marker, in the place of a command of any family.
void use_simpler_commands(Reduction& reducer);
void mend_invalid_calls(Reduction& reducer);
void settle_at_creation(Reduction& reducer);
void simplify_rectangles(Reduction& reducer);

}  // namespace clstress::pass
