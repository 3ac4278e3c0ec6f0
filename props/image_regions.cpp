#include "props/image_regions.hpp"

namespace clstress {
namespace {

// A driver checks each axis on its own, and a changed value seldom leaves the image by a little.
void maybe_overshoot(Composer& composer, Op& op, const Image& image, const field::Axes& origin) {
  Draw& draw = composer.draw;
  if (!composer.careless || !draw.one_in(2)) return;
  const u64 axis = draw.below(image.type().axes);
  const u64 length = op[*field::region[axis]];
  op.set(*origin[axis], image.extent[axis] - length + draw.edge(1, length));
}

}  // namespace

bool lists(const DeviceInfo& device, const Listing& entry) {
  return entry.format.suits(entry.geometry) &&
         device.lists(capability::image_formats, entry.member());
}

void set_format(Op& op, Format format) {
  op.set(field::order, format.order_index).set(field::channel, format.channel_index);
}

void set_axes(Op& op, const field::Axes& axes, const Triple& values) {
  for (std::size_t axis = 0; axis < 3; ++axis) op.set(*axes[axis], values[axis]);
}

void draw_pitches(Draw& draw, Op& op, const ImageType& type, const Triple& pixels, u64 pixel_size) {
  const u64 padding = draw.one_in(2) ? 0 : draw.edge(1, std::min<u64>(pixels[0] + 2, 70));
  const u64 row = (pixels[0] + padding) * pixel_size;
  if (padding != 0 || draw.one_in(4)) op.set(field::row_pitch, row);
  if (!type.has_slices() || draw.one_in(2)) return;
  // Only at creation may the layers of a 1D array lie further apart than its rows.
  const u64 spare_rows = type.axes == 3 || op.is(op::image) ? draw.edge(0, 3) : 0;
  op.set(field::slice_pitch, row * ((type.axes == 3 ? pixels[1] : 1) + spare_rows));
}

Triple draw_region(Draw& draw, const Triple& room, u64 pixels) {
  const bool whole = draw.one_in(5);
  Triple region{};
  for (std::size_t axis = 3; axis-- > 0;) {
    const u64 most = std::min(room[axis], pixels);
    region[axis] = whole || draw.one_in(4) ? most : draw.edge(1, most);
    pixels /= region[axis];
  }
  return region;
}

Triple draw_origin(Draw& draw, const Triple& room, const Triple& region) {
  Triple origin{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    origin[axis] = draw.edge(0, room[axis] - region[axis]);
  return origin;
}

void place_in(Composer& composer, Op& op, const Image& image, u64 pixels) {
  const Triple region = draw_region(composer.draw, image.extent, pixels);
  op.set(field::image, image.id);
  set_axes(op, field::region, region);
  set_axes(op, field::origin, draw_origin(composer.draw, image.extent, region));
  maybe_overshoot(composer, op, image, field::origin);
}

bool draw_copy(Composer& composer, Op& op, const Image& src, const Image& dst, u64 pixels) {
  Draw& draw = composer.draw;
  Triple room{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    room[axis] = std::min(src.extent[axis], dst.extent[axis]);
  const bool apart = &src == &dst && !(composer.careless && op.is(op::copy_image));
  const u64 split = draw.below(src.type().axes);
  if (apart) room[split] /= 2;
  if (room[split] == 0) return false;
  const Triple region = draw_region(draw, room, pixels);
  Triple from = draw_origin(draw, src.extent, region);
  Triple to = draw_origin(draw, dst.extent, region);
  if (apart) std::tie(from[split], to[split]) = draw.apart(src.extent[split], region[split]);
  set_axes(op, field::region, region);
  set_axes(op, field::src_origin, from);
  set_axes(op, field::dst_origin, to);
  if (draw.one_in(2)) {
    maybe_overshoot(composer, op, src, field::src_origin);
  } else {
    maybe_overshoot(composer, op, dst, field::dst_origin);
  }
  return true;
}

const Buffer* pick_bytes(Composer& composer, Op& op, const Image& image) {
  const bool by_kernel = generator_of(*op.kind)->launches();
  const bool writing = op.kind->target.object == &field::buffer;
  const cl_mem_flags forbidding = !by_kernel ? 0 : writing ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
  const Buffer* buffer = composer.pick<Buffer>([&](const Buffer& b) {
    return is_unmapped(composer.model, b, writing) && b.size >= image.pixel_size() &&
           (b.flags & forbidding) == 0 &&
           (b.storage != image.storage || (composer.careless && !by_kernel));
  });
  if (buffer != nullptr) op.set(field::buffer, buffer->id);
  return buffer;
}

void draw_offset(Draw& draw, Op& op, const Buffer& buffer, u64 pixel_size) {
  const u64 pixels = op[field::width] * op[field::height] * op[field::depth];
  op.set(field::offset, draw.edge(0, buffer.size / pixel_size - pixels) * pixel_size);
}

bool place_with_buffer(Composer& composer, Op& op, const Image& image, u64 pixels) {
  const Buffer* buffer = pick_bytes(composer, op, image);
  if (buffer == nullptr) return false;
  place_in(composer, op, image, std::min(buffer->size / image.pixel_size(), pixels));
  draw_offset(composer.draw, op, *buffer, image.pixel_size());
  return true;
}

}  // namespace clstress
