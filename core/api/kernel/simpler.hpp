#pragma once

#include "core/model/reduction.hpp"

namespace clstress {

namespace pass {
void drop_axes(Reduction& reducer);
void widen_elements(Reduction& reducer);
}  // namespace pass

namespace theory {
// A kernel's wrong data comes of its range. Each rewrite has the probe run over one such range.
bool range_is_wrong(const Case& c, const Symptom& symptom, const Trial& trial);
}  // namespace theory

}  // namespace clstress
