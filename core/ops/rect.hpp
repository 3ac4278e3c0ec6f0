#pragma once

#include "core/model/rect.hpp"
#include "core/ops/fields.hpp"

namespace clstress {

inline Rect rect_of(const Op& op, const field::Side& side) {
  return {{op[side.x], op[side.y], op[side.z]},
          {op[field::width], op[field::height], op[field::depth]},
          op[side.row_pitch],
          op[side.slice_pitch]};
}

}  // namespace clstress
