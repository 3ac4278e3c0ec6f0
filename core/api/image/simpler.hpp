#pragma once

#include "core/model/reduction.hpp"

namespace clstress::pass {

// A copy needs one format on both sides, and pitches and offsets follow the size of a pixel.
void use_simpler_formats(Reduction& reducer);
// Gives a view memory of its own, or an image another type, with its commands to match.
void use_simpler_images(Reduction& reducer);

}  // namespace clstress::pass
