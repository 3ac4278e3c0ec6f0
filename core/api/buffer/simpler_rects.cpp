#include "core/api/buffer/buffer.hpp"
#include "core/api/buffer/simpler.hpp"

namespace clstress {
namespace {

void simplify_origin(Reduction& reducer, std::size_t index, const field::Side& side) {
  const Op op = reducer.best().ops[index];
  const auto move_to = [&](u64 x, u64 y) {
    return reducer.attempt_edit(
        [&](Case& c) { c.ops[index].set(side.x, x).set(side.y, y).set(side.z, 0); });
  };
  const Rect rect = rect_of(op, side);
  if (op[side.y] + op[side.z] == 0 || rect.row_pitch() == 0 || move_to(rect.begin(), 0)) return;
  move_to(op[side.x], op[side.y] + op[side.z] * (rect.slice_pitch() / rect.row_pitch()));
}

// Slices become rows: in place of the rows that there were, or as well as them.
void flatten(Reduction& reducer, std::size_t index) {
  const Op op = reducer.best().ops[index];
  if (op[field::depth] <= 1) return;
  for (const bool keep_stride : {false, true}) {
    if (reducer.attempt_edit([&](Case& c) {
          Op& flat = c.ops[index];
          flat.set(field::depth, 1);
          flat.set(field::height, op[field::depth] * (keep_stride ? 1 : op[field::height]));
          for (const field::Side* side : {&field::src_side, &field::dst_side}) {
            if (keep_stride) flat.set(side->row_pitch, op[side->slice_pitch]);
            flat.set(side->slice_pitch, 0);
          }
        })) {
      return;
    }
  }
}

}  // namespace

void pass::simplify_rectangles(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Op& op = reducer.best().ops[i];
    if (!op.has(field::src_side.row_pitch) || !op.has(field::dst_side.row_pitch) || op.is_invalid())
      continue;
    simplify_origin(reducer, i, field::src_side);
    simplify_origin(reducer, i, field::dst_side);
    flatten(reducer, i);
  }
}

}  // namespace clstress
