#pragma once

#include "core/model/reduction.hpp"

namespace clstress::pass {

// A copy needs one format on both sides, and pitches and offsets follow the size of a pixel.
void use_simpler_formats(Reduction& reducer);
// Gives a view memory of its own, or an image another type, with its commands to match.
void use_simpler_images(Reduction& reducer);
// The sizes of an image, the regions of its commands and their pitches can fall only together.
void use_smaller_images(Reduction& reducer);
// A kernel that reads and writes an image may fail at either.
void split_pixel_moves(Reduction& reducer);

}  // namespace clstress::pass

namespace clstress::theory {
bool final_pixel_copy_is_wrong(const Case& c, const Symptom& symptom, const Trial& trial);
}
