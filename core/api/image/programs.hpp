#pragma once

#include "core/api/image/image.hpp"
#include "core/plan/program.hpp"

namespace clstress {

namespace program {
// Each has a kernel for each type of image that it can use: see image_kernel().
extern const Program read_pixels, sample_pixels, sample_pixels_constantly, write_pixels,
    move_pixels, describe_image;
}  // namespace program

// The kernel of that program for this image. Notes what it needs of the device.
KernelId image_kernel(Model& m, const Program& program, const Image& image);

inline constexpr u64 described_words = 9;

}  // namespace clstress
