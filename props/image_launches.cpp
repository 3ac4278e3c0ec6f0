#include "props/image_launches.hpp"

#include "props/image_regions.hpp"

namespace clstress {
namespace {

constexpr u64 simulated_pixels = 24;

u64 most_pixels(const Composer& composer) {
  return composer.device.has(capability::simulator) ? simulated_pixels : 64 * KiB;
}

// Each launch has a kernel for each type of image. Where one takes a second to compile, they come
// into play one by one, in the same order in every run.
bool is_in_stock(const Composer& composer, const Op& launch, const Image& image) {
  constexpr u64 cases_per_kernel = 3000;
  constexpr u64 kernels_per_type = 6;
  const u64 type = static_cast<u64>(image.geometry) +
                   (image.format.has_order(CL_DEPTH) ? image_types.size() : 0);
  const u64 form = launch.is(op::kernel_write_image)      ? 1
                   : launch[field::constant_sampler] != 0 ? 2
                   : launch[field::sampler] != 0          ? 3
                   : launch.is(op::kernel_move_pixels)    ? 4
                   : launch.is(op::kernel_query_image)    ? 5
                                                          : 0;
  return !composer.device.has(capability::recompiles) ||
         composer.builder.setup.index >= (type * kernels_per_type + form) * cases_per_kernel;
}

bool kernel_may_use(const Composer& composer, const Image& image, bool writing) {
  const DeviceInfo& device = composer.device;
  return !image.format.is_srgb() &&
         (!image.format.has_order(CL_DEPTH) || device.has(capability::depth_images)) &&
         (composer.careless ||
          (image.flags & (writing ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) == 0) &&
         (!writing || image.geometry != Geometry::volume || device.has(capability::volume_writes));
}

// Sets one of the two kinds of sampler, and returns its mode.
Addressing draw_sampling(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  op.set(field::float_coordinates, draw.one_in(2));
  if (const Sampler* sampler =
          draw.percent(65) ? composer.pick<Sampler>([](const Sampler& s) { return s.is_exact(); })
                           : nullptr) {
    op.set(field::sampler, sampler->id);
    return sampler->addressing;
  }
  const u64 mode = draw.below(3);
  op.set(field::constant_sampler, mode + 1);
  return static_cast<Addressing>(mode);
}

bool propose_kernel_read(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const Image* image = pick_image(
      composer, false, [&](const Image& i) { return kernel_may_use(composer, i, false); });
  const Buffer* buffer = image != nullptr ? pick_bytes(composer, op, *image) : nullptr;
  if (buffer == nullptr) return false;
  Triple room = image->extent;
  if (image->geometry != Geometry::line_buffer && draw.percent(70) &&
      draw_sampling(composer, op) != Addressing::none) {
    op.set(field::back, draw.edge(0, 3));
    for (u32 axis = 0; axis < image->type().axes; ++axis)
      room[axis] += op[field::back] + draw.edge(0, 3);
  }
  const Triple region =
      draw_region(draw, room, std::min(buffer->size / image->pixel_size(), most_pixels(composer)));
  op.set(field::image, image->id);
  set_axes(op, field::region, region);
  set_axes(op, field::origin, draw_origin(draw, room, region));
  draw_offset(draw, op, *buffer, image->pixel_size());
  return true;
}

bool propose_kernel_move(Composer& composer, Op& op) {
  const Image* image = pick_image(composer, true, [&](const Image& i) {
    return kernel_may_use(composer, i, true) && usage_of(i.flags) == Usage::read_write &&
           lists(composer.device, {i.geometry, Usage::kernel_read_and_write, i.format});
  });
  if (image == nullptr || !composer.device.has(capability::read_write_images)) return false;
  return draw_copy(composer, op.set(field::image, image->id), *image, *image,
                   most_pixels(composer));
}

bool propose_kernel_query(Composer& composer, Op& op) {
  const Image* image = pick_image(
      composer, false, [&](const Image& i) { return kernel_may_use(composer, i, false); });
  if (image != nullptr) op.set(field::image, image->id);
  return image != nullptr;
}

bool propose_kernel_write(Composer& composer, Op& op) {
  const Image* image =
      pick_image(composer, true, [&](const Image& i) { return kernel_may_use(composer, i, true); });
  return image != nullptr && place_with_buffer(composer, op, *image, most_pixels(composer));
}

}  // namespace

bool propose_image_launch(Composer& composer, Op& op) {
  const auto propose = op.is(op::kernel_read_image)    ? propose_kernel_read
                       : op.is(op::kernel_write_image) ? propose_kernel_write
                       : op.is(op::kernel_move_pixels) ? propose_kernel_move
                                                       : propose_kernel_query;
  return propose(composer, op) &&
         is_in_stock(composer, op, *composer.model.find<Image>(op.id(field::image)));
}

void build_image_kernel(Builder& builder) {
  Composer composer(builder);
  Draw& draw = builder.draw;
  composer.swarm.keep_sizes_within(70 * KiB);
  for (u64 n = draw.between(1, 2); n > 0; --n) composer.step(op::buffer);
  for (u64 n = draw.below(4); n > 0; --n) composer.step(op::sampler);
  constexpr std::array kinds{&op::kernel_read_image, &op::kernel_write_image,
                             &op::kernel_move_pixels, &op::kernel_query_image};
  const OpKind* kind = nullptr;
  u64 left = draw.between(1, 5);
  for (int tries = 0; tries < 24 && left > 0; ++tries) {
    // The images so far may suit no kernel that is in stock.
    if (tries % 6 == 0 && (!draw.one_in(6) || !composer.step(op::image_over)))
      composer.step(op::image);
    if (kind == nullptr || draw.one_in(3)) kind = kinds[draw.weighted({8, 4, 2, 1})];
    if (composer.step(*kind)) --left;
  }
  composer.inspect();
}

}  // namespace clstress
