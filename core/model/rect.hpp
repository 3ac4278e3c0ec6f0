#pragma once

#include "core/schema/field.hpp"

namespace clstress {

class Model;
struct Memory;

inline constexpr u64 max_rows = 128 * KiB;

// Sums and products that saturate at max_u64.
u64 plus(u64 a, u64 b);
u64 times(u64 a, u64 b);

// One side of a rectangular transfer.
struct Rect {
  std::array<u64, 3> origin;
  std::array<u64, 3> region;
  u64 given_row_pitch;  // 0: the default
  u64 given_slice_pitch;

  static Rect line(u64 offset, u64 size) { return {{offset, 0, 0}, {size, 1, 1}, 0, 0}; }
  // The same region with no gaps, from 0.
  [[nodiscard]] Rect packed() const { return {{}, region, 0, 0}; }

  // These saturate at max_u64, so that invalid rectangles can be judged too.
  [[nodiscard]] u64 row_pitch() const;
  [[nodiscard]] u64 slice_pitch() const;
  [[nodiscard]] u64 rows() const;
  [[nodiscard]] u64 bytes() const;
  [[nodiscard]] u64 begin() const;
  [[nodiscard]] u64 end() const;
  // The end of the last whole row and slice. Drivers differ on whether those must fit.
  [[nodiscard]] u64 padded_end() const;

  // Rows ascend and do not overlap if the pitches are valid.
  [[nodiscard]] u64 row_begin(u64 row) const;

  // Notes what is wrong with the shape, and with its place in `buffer` if there is one.
  void judge(Model& model, const Memory* buffer) const;
};

// Whether two valid rectangles, at these offsets in one allocation, have a byte in common.
bool share_bytes(const Rect& a, u64 a_base, const Rect& b, u64 b_base);

}  // namespace clstress
