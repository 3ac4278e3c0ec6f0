#pragma once

#include "props/operands.hpp"

namespace clstress {

// Draws the region, pitches and origins of a rectangular transfer. One to or from the host gets its
// buffer as both. Returns false if it found no regions that lie apart.
bool shape_rect(Composer& composer, Op& op, const Buffer& src, const Buffer& dst);

}  // namespace clstress
