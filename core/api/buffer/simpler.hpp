#pragma once

#include "core/model/reduction.hpp"

namespace clstress {

// The end of a case compares memory that the host may not read through a copy, so a bug in copying
// looks like one in the host flag. This offers each such object without its flag, and with what
// `copy_out` appends to copy it to the given buffer.
bool offer_explicit_copies(const Case& c, const OpKind& creator, FailureKind expected,
                           const Trial& trial,
                           const std::function<void(Case&, const Op& source, Id to)>& copy_out);

namespace theory {
bool final_copy_is_wrong(const Case& c, const Symptom& symptom, const Trial& trial);
}

namespace pass {

// Puts a plainer command on buffers, or a marker, in the place of a command of any family.
void use_simpler_commands(Reduction& reducer);
void mend_invalid_calls(Reduction& reducer);
void settle_at_creation(Reduction& reducer);
void simplify_rectangles(Reduction& reducer);

}  // namespace pass
}  // namespace clstress
