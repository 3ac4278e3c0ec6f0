#pragma once

#include "props/typed.hpp"

// The fixed matrix. A cell's number alone decides its type, flags and form.
namespace clstress {

inline constexpr u64 max_sweep_elements = 8 * MiB;

// A pattern cannot have three lanes.
inline constexpr u64 fill_type_count = scalars.size() * (widths.size() - 1) + 1;
inline constexpr u64 fills_per_configuration = 8;

constexpr u64 typed_matrix_size(Route route) {
  if (route == Route::fill) return fill_type_count * alloc_count * fills_per_configuration;
  if (route == Route::write || route == Route::map_write) {
    return element_types.size() * alloc_count * alloc_count * 2;
  }
  return element_types.size() * alloc_count;
}
// Three forms in each of three dimensions. The last two also come with non-uniform groups.
inline constexpr u64 device_enqueue_matrix_size = 3 * 5;
// The same, and the uniform ones once more as OpenCL C 1.x.
inline constexpr u64 ndrange_matrix_size = 3 * 8;

void build_typed_cell(Builder& builder, Route route, u64 cell, u64 elements);
void build_ndrange_cell(Builder& builder, u64 cell, u64 elements);
void build_device_enqueue_cell(Builder& builder, u64 cell, u64 elements);

}  // namespace clstress
