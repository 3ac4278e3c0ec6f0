#include "core/model/rect.hpp"

#include "core/model/model.hpp"

namespace clstress {
namespace {

u64 less_one(u64 a) { return a == 0 ? 0 : a - 1; }

u64 address(const Rect& rect, u64 x, u64 y, u64 z) {
  return plus(plus(times(plus(rect.origin[2], z), rect.slice_pitch()),
                   times(plus(rect.origin[1], y), rect.row_pitch())),
              x);
}

}  // namespace

u64 plus(u64 a, u64 b) { return a > max_u64 - b ? max_u64 : a + b; }
u64 times(u64 a, u64 b) {
  u64 product = 0;
  return __builtin_mul_overflow(a, b, &product) ? max_u64 : product;
}

u64 Rect::row_pitch() const { return given_row_pitch != 0 ? given_row_pitch : region[0]; }
u64 Rect::slice_pitch() const {
  return given_slice_pitch != 0 ? given_slice_pitch : times(region[1], row_pitch());
}
u64 Rect::rows() const { return times(region[1], region[2]); }
u64 Rect::bytes() const { return times(region[0], rows()); }
u64 Rect::begin() const { return address(*this, origin[0], 0, 0); }
u64 Rect::end() const {
  return address(*this, plus(origin[0], region[0]), less_one(region[1]), less_one(region[2]));
}
u64 Rect::padded_end() const {
  return std::max({end(), address(*this, 0, region[1], less_one(region[2])),
                   times(plus(origin[2], region[2]), slice_pitch())});
}
u64 Rect::row_begin(u64 row) const {
  return address(*this, origin[0], row % region[1], row / region[1]);
}

void Rect::judge(Model& model, const Memory* buffer) const {
  const bool empty = bytes() == 0;
  model.flaw(mistake::zero_extent, empty);
  model.flaw(mistake::row_pitch, row_pitch() < region[0]);
  if (given_slice_pitch != 0 && row_pitch() != 0) {
    // Older revisions of the specification make it an error only if both hold.
    const bool small = given_slice_pitch < times(region[1], row_pitch());
    const bool uneven = given_slice_pitch % row_pitch() != 0;
    Model::require(small == uneven, "revisions of the specification differ on this slice pitch");
    model.flaw(mistake::slice_pitch, small);
  }
  if (buffer == nullptr) return;
  model.flaw(mistake::wrap, end() == max_u64);
  model.flaw(mistake::range, end() != max_u64 && end() > buffer->size);
  Model::require(end() > buffer->size || padded_end() <= buffer->size,
                 "the last byte fits the buffer but its whole row or slice does not");
}

bool share_bytes(const Rect& a, u64 a_base, const Rect& b, u64 b_base) {
  for (u64 i = 0, j = 0; i < a.rows() && j < b.rows();) {
    const u64 a_begin = a_base + a.row_begin(i);
    const u64 b_begin = b_base + b.row_begin(j);
    if (a_begin + a.region[0] <= b_begin) {
      ++i;
    } else if (b_begin + b.region[0] <= a_begin) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace clstress
