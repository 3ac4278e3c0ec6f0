#pragma once

#include <algorithm>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {

// One side, source or destination, of a rect call.
struct RectSide {
  const size_t* origin;
  const size_t* region;
  size_t row_pitch;
  size_t slice_pitch;

  size_t row() const { return row_pitch ? row_pitch : region[0]; }
  size_t slice() const { return slice_pitch ? slice_pitch : row() * region[1]; }
  size_t start() const { return origin[2] * slice() + origin[1] * row() + origin[0]; }
  // From the first byte to the last, gaps included.
  size_t extent() const { return (region[2] - 1) * slice() + (region[1] - 1) * row() + region[0]; }

  // Also false for numbers so large that the sums above could wrap.
  bool is_well_formed() const {
    if (!origin || !region || std::min({region[0], region[1], region[2]}) == 0) return false;
    const size_t largest = std::max(
        {origin[0], origin[1], origin[2], region[0], region[1], region[2], row(), slice()});
    return largest <= size_t{1} << 30 && row() >= region[0] && slice() >= row() * region[1] &&
           slice() % row() == 0;
  }

  bool fits(cl_mem buffer) const { return is_well_formed() && holds(buffer, start(), extent()); }
};

template <class Call>
RectSide buffer_side(const Call& call) {
  return {call.buffer_origin, call.region, call.buffer_row_pitch, call.buffer_slice_pitch};
}

template <class Call>
RectSide host_side(const Call& call) {
  return {call.host_origin, call.region, call.host_row_pitch, call.host_slice_pitch};
}

inline RectSide src_side(const CopyRect& call) {
  return {call.src_origin, call.region, call.src_row_pitch, call.src_slice_pitch};
}

inline RectSide dst_side(const CopyRect& call) {
  return {call.dst_origin, call.region, call.dst_row_pitch, call.dst_slice_pitch};
}

template <class Call>
bool is_valid_host_rect(const Call& call) {
  return call.host && host_side(call).is_well_formed() && buffer_side(call).fits(call.buffer);
}

inline bool is_valid(const ReadRect& call) { return is_valid_host_rect(call); }
inline bool is_valid(const WriteRect& call) { return is_valid_host_rect(call); }

inline bool is_valid_between_allocations(const CopyRect& call) {
  return src_side(call).fits(call.src) && dst_side(call).fits(call.dst) &&
         !share_storage(call.src, call.dst);
}

}  // namespace clstress::faults
