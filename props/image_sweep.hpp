#pragma once

#include "core/api/image/image.hpp"
#include "props/builder.hpp"

// The sweeps of images: type x format x allocation x command.
namespace clstress {

inline constexpr std::array swept_commands{
    &op::write_image,     &op::read_image,      &op::fill_image, &op::copy_image,
    &op::image_to_buffer, &op::buffer_to_image, &op::map_image};
inline constexpr std::array swept_launches{&op::kernel_read_image, &op::kernel_write_image};

// Calls visit(entry) for each type and format that go together.
constexpr void each_swept_image(auto visit) {
  for (u64 member = 0; member < Listing::count; ++member) {
    const Listing entry = Listing::of(member);
    if (entry.usage == Usage::read_write && entry.format.suits(entry.geometry)) visit(entry);
  }
}

inline constexpr std::size_t swept_image_count = [] {
  std::size_t found = 0;
  each_swept_image([&](const Listing&) { ++found; });
  return found;
}();

void build_image_cell(Builder& builder, u64 cell, u64 elements);
void build_image_kernel_cell(Builder& builder, u64 cell, u64 elements);

}  // namespace clstress
