#pragma once

#include "core/api/image/image.hpp"
#include "props/operands.hpp"

// Picking the images, pixels and bytes that a command or a launch works on.
namespace clstress {

bool lists(const DeviceInfo& device, const Listing& entry);
void set_format(Op& op, Format format);
void set_axes(Op& op, const field::Axes& axes, const Triple& values);

template <typename Suits>
const Image* pick_image(Composer& composer, bool writing, Suits suits) {
  return composer.pick<Image>([&](const Image& image) {
    return is_unmapped(composer.model, image, writing) && suits(image);
  });
}

// Row and slice pitches of host memory for so many pixels, each 0 if tight more often than not.
void draw_pitches(Draw& draw, Op& op, const ImageType& type, const Triple& pixels, u64 pixel_size);
// A region of at most so many pixels that fits in `room`.
Triple draw_region(Draw& draw, const Triple& room, u64 pixels = max_u64);
Triple draw_origin(Draw& draw, const Triple& room, const Triple& region);

// Sets the image, the region and the origin.
void place_in(Composer& composer, Op& op, const Image& image, u64 pixels = max_u64);
// Sets the region and both origins. In one image they lie apart, unless the composer is careless.
bool draw_copy(Composer& composer, Op& op, const Image& src, const Image& dst,
               u64 pixels = max_u64);

// Picks a buffer for the pixels, and sets it. Null if there is none.
const Buffer* pick_bytes(Composer& composer, Op& op, const Image& image);
// Where in that buffer the operation's region lies.
void draw_offset(Draw& draw, Op& op, const Buffer& buffer, u64 pixel_size);
// All of these, for pixels that move between the image and a buffer.
bool place_with_buffer(Composer& composer, Op& op, const Image& image, u64 pixels = max_u64);

}  // namespace clstress
