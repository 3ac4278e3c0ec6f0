// The generators of images and samplers, and the properties that have them.
#include "core/api/image/image.hpp"

#include <bit>

#include "props/operands.hpp"

namespace clstress {
namespace {

constexpr u64 simulated_pixels = 24;

bool lists(const DeviceInfo& device, const Listing& entry) {
  return entry.format.suits(entry.geometry) &&
         device.lists(capability::image_formats, entry.member());
}

// Creation.

// Often that of another image, since a copy needs the same on both sides.
std::optional<Format> draw_format(Composer& composer, Geometry geometry, cl_mem_flags flags) {
  Draw& draw = composer.draw;
  const Image* other = draw.percent(65) ? composer.pick<Image>() : nullptr;
  for (int tries = 0; tries < 200; ++tries) {
    const Format format = other != nullptr && tries == 0
                              ? other->format
                              : Format{static_cast<u8>(draw.below(channel_orders.size())),
                                       static_cast<u8>(draw.below(channel_types.size()))};
    if (lists(composer.device, {geometry, usage_of(flags), format})) return format;
  }
  return std::nullopt;
}

void set_format(Op& op, Format format) {
  op.set(field::order, format.order_index).set(field::channel, format.channel_index);
}

void set_axes(Op& op, const field::Axes& axes, const Triple& values) {
  for (std::size_t axis = 0; axis < 3; ++axis) op.set(*axes[axis], values[axis]);
}

Triple draw_extent(Composer& composer, Geometry geometry, u64 pixels) {
  Draw& draw = composer.draw;
  const u32 axes = type_of(geometry).axes;
  const auto limit = [&](u32 axis) {
    return composer.device[capability::max_extent(geometry, axis)];
  };
  Triple extent{1, 1, 1};
  if (composer.builder.setup.max_size == 0 && !composer.device.has(capability::simulator) &&
      draw.one_in(150)) {
    // As long as the device allows, on one axis.
    for (u32 axis = 0; axis < axes; ++axis) extent[axis] = draw.between(1, 2);
    const auto axis = static_cast<u32>(draw.below(axes));
    extent[axis] = std::min(limit(axis), max_rows / 4) - draw.below(2);
    return extent;
  }
  // The model's cost grows with the rows, so many rows are rare.
  u64 rows = std::min(pixels, draw.one_in(10) ? u64{600} : 24);
  for (u32 axis = axes; axis-- > 1;) {
    extent[axis] = draw.edge(
        1, std::min(limit(axis), axis == 2 && !draw.one_in(8) ? std::min<u64>(rows, 5) : rows));
    rows /= extent[axis];
  }
  extent[0] = draw.edge(1, std::min(limit(0), pixels / (extent[1] * extent[2])));
  return extent;
}

// Row and slice pitches of host memory for so many pixels, each 0 if tight more often than not.
void draw_pitches(Draw& draw, Op& op, const ImageType& type, const Triple& pixels, u64 pixel_size) {
  const u64 padding = draw.one_in(2) ? 0 : draw.edge(1, std::min<u64>(pixels[0] + 2, 70));
  const u64 row = (pixels[0] + padding) * pixel_size;
  if (padding != 0 || draw.one_in(4)) op.set(field::row_pitch, row);
  if (!type.has_slices() || draw.one_in(2)) return;
  // Only at creation may the layers of a 1D array lie further apart than its rows.
  const u64 spare_rows = type.axes == 3 || op.is(op::image) ? draw.edge(0, 3) : 0;
  op.set(field::slice_pitch, row * ((type.axes == 3 ? pixels[1] : 1) + spare_rows));
}

bool propose_image(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const auto geometry = static_cast<Geometry>(draw.weighted({3, 1, 2, 1, 1}));
  draw_access(composer, op, composer.swarm.odds.flags);
  const std::optional<Format> format =
      draw_format(composer, geometry, access_choices[op[field::access]].flags);
  if (!format) return false;
  const u64 pixel = format->pixel_size();
  // It may get pitches, and a copy of it may have to be made for the host to read.
  const u64 bytes = std::min({composer.swarm.size_cap, composer.builder.room() / 16,
                              op[field::host] != 0 ? staging_bytes : max_u64});
  const Triple extent = draw_extent(composer, geometry, std::max<u64>(bytes / pixel, 4));
  const auto alloc = static_cast<Alloc>(draw.below(alloc_count));
  op.set(field::new_image, composer.builder.new_id())
      .set(field::geometry, geometry)
      .set(field::alloc, alloc);
  set_format(op, *format);
  set_axes(op, field::region, extent);
  op.set(field::skew, draw.skew(pixel));
  if (has_contents(alloc)) {
    draw_pitches(draw, op, type_of(geometry), extent, pixel);
  } else {
    op.set(field::skew, 0).set(field::style, 0).set(field::seed, 0);
  }
  const bool in_1_1 =
      geometry == Geometry::plane || (geometry == Geometry::volume && extent[2] > 1);
  op.set(field::creation, draw.weighted({8, in_1_1 ? 2U : 0U,
                                         composer.device[capability::version] >= 30 ? 1U : 0U}));
  return true;
}

// Fresh contents are unknown, and unknown bytes check nothing.
void give_pixels(Composer& composer, const Op& op) {
  if (has_contents(op.as<Alloc>(field::alloc)) || !composer.draw.percent(90)) return;
  const Image& image = composer.model.get<Image>(op.id(field::new_image));
  Op first(image.host_writes() && composer.draw.percent(85) ? op::write_image : op::fill_image,
           {{field::image, image.id}});
  set_axes(first, field::region, image.extent);
  composer.place(composer.builder.with_data(first, Style::noise));
}

bool propose_other_order(Composer& composer, Op& op) {
  const auto view_of = [&](const Image& image) -> std::optional<Format> {
    if (image.geometry != Geometry::plane || image.parent != 0 || image.given_row_pitch != 0)
      return std::nullopt;
    for (std::size_t order = 0; order < channel_orders.size(); ++order) {
      const Format view{static_cast<u8>(order), image.format.channel_index};
      if (view.is_other_order_of(image.format) &&
          lists(composer.device, {Geometry::plane, usage_of(image.flags), view}))
        return view;
    }
    return std::nullopt;
  };
  const Image* parent =
      composer.pick<Image>([&](const Image& image) { return view_of(image).has_value(); });
  if (parent == nullptr) return false;
  op.set(field::over, parent->id)
      .set(field::view_geometry, 1)
      .set(field::width, parent->extent[0])
      .set(field::height, parent->extent[1]);
  set_format(op, *view_of(*parent));
  return true;
}

bool propose_image_over(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const DeviceInfo& device = composer.device;
  op.set(field::new_image, composer.builder.new_id());
  if (device[capability::version] >= 20 && draw.one_in(2) && propose_other_order(composer, op))
    return true;
  const Buffer* buffer =
      composer.pick<Buffer>([&](const Buffer& b) { return b.size <= max_transfer / 4; });
  if (buffer == nullptr) return false;
  const bool plane = device.has(capability::images_over_buffers) && draw.one_in(2);
  const Geometry geometry = plane ? Geometry::plane : Geometry::line_buffer;
  draw_access(composer, op, composer.swarm.odds.flags);
  const cl_mem_flags flags = inherited(buffer->flags, access_choices[op[field::access]].flags);
  const std::optional<Format> format = draw_format(composer, geometry, flags);
  if (!format) return false;
  const u64 pixel = format->pixel_size();
  if (pixel_alignment_of(composer.model, *buffer) % (pixel * device[capability::pixel_alignment]) !=
      0)
    return false;
  const u64 unit = plane ? device[capability::pitch_alignment] : 1;
  const u64 units = buffer->size / pixel / unit;
  if (units == 0) return false;
  const u64 height = plane ? draw.edge(1, std::min<u64>(units, 40)) : 1;
  const u64 pitch =
      unit *
      draw.edge(1, std::min(units / height, device[capability::max_extent(geometry, 0)] / unit));
  const u64 width = plane && draw.one_in(2) ? draw.edge(1, pitch) : pitch;
  op.set(field::over, buffer->id)
      .set(field::view_geometry, plane)
      .set(field::width, width)
      .set(field::height, height);
  if (width != pitch || (plane && draw.one_in(2))) op.set(field::row_pitch, pitch * pixel);
  set_format(op, *format);
  return true;
}

bool propose_sampler(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  op.set(field::new_sampler, composer.builder.new_id()).set(field::addressing, draw.below(3));
  if (draw.one_in(4))
    op.set(field::normalised, true)
        .set(field::addressing, draw.below(5))
        .set(field::filter, draw.below(2));
  op.set(field::sampler_properties, composer.device[capability::version] >= 20 && draw.one_in(2));
  return true;
}

// Commands.

// A region of at most so many pixels that fits in `room`.
Triple draw_region(Draw& draw, const Triple& room, u64 pixels = max_u64) {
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

// A driver checks each axis on its own, and a changed value seldom leaves the image by a little.
void maybe_overshoot(Composer& composer, Op& op, const Image& image, const field::Axes& origin) {
  Draw& draw = composer.draw;
  if (!composer.careless || !draw.one_in(3)) return;
  const u64 axis = draw.below(image.type().axes);
  const u64 length = op[*field::region[axis]];
  op.set(*origin[axis], image.extent[axis] - length + draw.edge(1, length));
}

// Sets the image, the region and the origin.
void place_in(Composer& composer, Op& op, const Image& image, u64 pixels = max_u64) {
  const Triple region = draw_region(composer.draw, image.extent, pixels);
  op.set(field::image, image.id);
  set_axes(op, field::region, region);
  set_axes(op, field::origin, draw_origin(composer.draw, image.extent, region));
  maybe_overshoot(composer, op, image, field::origin);
}

template <typename Suits>
const Image* pick_image(Composer& composer, bool writing, Suits suits) {
  return composer.pick<Image>([&](const Image& image) {
    return is_unmapped(composer.model, image, writing) && suits(image);
  });
}

bool any_image(const Image& /*image*/) { return true; }

bool propose_fill_image(Composer& composer, Op& op) {
  const Image* image = pick_image(composer, true, any_image);
  if (image == nullptr) return false;
  place_in(composer, op, *image);
  const u32 between = image->format.is_normalised() && !image->format.is_srgb() ? 1 : 0;
  op.set(field::colour,
         composer.draw.weighted({14, between, between, image->format.is_integer() ? 2 : between}));
  // Other styles seldom have a component at an end of its range.
  if (op.as<Colour>(field::colour) == Colour::beyond)
    op.set(field::style, composer.draw.one_in(2) ? Style::ones : Style::runs);
  return true;
}

bool propose_image_transfer(Composer& composer, Op& op) {
  const bool writes = op.is(op::write_image);
  const Image* image = pick_image(composer, writes, [&](const Image& i) {
    return composer.careless || (writes ? i.host_writes() : i.host_reads());
  });
  if (image == nullptr) return false;
  place_in(composer, op, *image);
  draw_pitches(composer.draw, op, image->type(), triple_of(op, field::region), image->pixel_size());
  op.set(field::skew, composer.draw.skew(image->pixel_size()));
  if (composer.draw.one_in(30)) op.set_if_present(&field::read_only_pages, true);
  return true;
}

// Sets the region and both origins. In one image they lie apart, unless the composer is careless.
bool draw_copy(Composer& composer, Op& op, const Image& src, const Image& dst,
               u64 pixels = max_u64) {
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

bool propose_copy_image(Composer& composer, Op& op) {
  const Image* dst = pick_image(composer, true, any_image);
  if (dst == nullptr) return false;
  const Image* src = pick_source<Image>(composer, *dst, [&](const Image& image) {
    return (composer.careless || image.format == dst->format) &&
           (&image == dst || image.storage != dst->storage);
  });
  if (src == nullptr) return false;
  set_operands(op, *dst, *src);
  return draw_copy(composer, op, *src, *dst);
}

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

template <bool (*propose)(Composer&, Op&)>
bool from_stock(Composer& composer, Op& op) {
  return propose(composer, op) &&
         is_in_stock(composer, op, *composer.model.find<Image>(op.id(field::image)));
}

bool kernel_may_use(const Composer& composer, const Image& image, bool writing) {
  const DeviceInfo& device = composer.device;
  return !image.format.is_srgb() &&
         (!image.format.has_order(CL_DEPTH) || device.has(capability::depth_images)) &&
         (composer.careless ||
          (image.flags & (writing ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) == 0) &&
         (!writing || image.geometry != Geometry::volume || device.has(capability::volume_writes));
}

// Picks a buffer for the pixels, and sets it. Null if there is none.
const Buffer* pick_bytes(Composer& composer, Op& op, const Image& image, bool by_kernel) {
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

bool propose_with_buffer(Composer& composer, Op& op) {
  const bool by_kernel = op.is(op::kernel_write_image);
  const Image* image = pick_image(composer, !op.is(op::image_to_buffer), [&](const Image& i) {
    return !by_kernel || kernel_may_use(composer, i, true);
  });
  const Buffer* buffer = image != nullptr ? pick_bytes(composer, op, *image, by_kernel) : nullptr;
  if (buffer == nullptr) return false;
  place_in(
      composer, op, *image,
      std::min(buffer->size / image->pixel_size(), by_kernel ? most_pixels(composer) : max_u64));
  draw_offset(composer.draw, op, *buffer, image->pixel_size());
  return true;
}

bool propose_map_image(Composer& composer, Op& op) {
  const Image* image = composer.pick<Image>();
  if (image == nullptr || !draw_mapping(composer, op, *image)) return false;
  place_in(composer, op, *image);
  return true;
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
  const Buffer* buffer = image != nullptr ? pick_bytes(composer, op, *image, true) : nullptr;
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

// Every launch on images has the same local size.
bool never_compiled(const Op& /*op*/, const Field& /*field*/) { return false; }

// Queries, and mistakes.

bool propose_query_image(Composer& composer, Op& op) {
  const Image* image = composer.pick<Image>();
  if (image != nullptr)
    op.set(field::image, image->id)
        .set(field::image_question, composer.draw.below(choices::image_question.size()));
  return image != nullptr;
}

bool propose_query_sampler(Composer& composer, Op& op) {
  const Sampler* sampler = composer.pick<Sampler>();
  if (sampler != nullptr)
    op.set(field::of_sampler, sampler->id)
        .set(field::sampler_question, composer.draw.below(choices::sampler_question.size()));
  return sampler != nullptr;
}

void without_host_data(Op& op) {
  op.set(field::alloc, Alloc::none)
      .set(field::row_pitch, 0)
      .set(field::slice_pitch, 0)
      .set(field::skew, 0);
  op.set(field::creation, Creation::usual);
  set_axes(op, field::region, {1, 1, 1});
}

void past_the_image_limit(Builder& builder, Op& op) {
  const auto geometry = op.as<Geometry>(field::geometry);
  const auto axis = static_cast<u32>(builder.draw.below(type_of(geometry).axes));
  without_host_data(op);
  op.set(*field::region[axis], builder.setup.device[capability::max_extent(geometry, axis)] + 1);
}

void in_an_unlisted_format(Builder& builder, Op& op) {
  without_host_data(op);
  for (int tries = 0; tries < 20; ++tries) {
    Listing entry = Listing::of(builder.draw.below(Listing::count));
    entry.geometry = op.as<Geometry>(field::geometry);
    set_format(op, entry.format);
    if (entry.format.suits(entry.geometry) && !lists(builder.setup.device, entry)) return;
  }
}

void without_pitches(Builder& /*builder*/, Op& op) {
  op.set(field::row_pitch, 0).set(field::slice_pitch, 0);
}

// A mistake needs something to be made with.
void ensure_an_image(Composer& composer) {
  if (composer.careless || composer.pick<Image>() == nullptr) {
    const bool careless = std::exchange(composer.careless, false);
    composer.step(composer.draw.one_in(4) ? op::image_over : op::image);
    composer.careless = careless;
  }
}

void create_images(Composer& composer) {
  if (!composer.swarm.has(op::image)) return;
  for (const OpKind* kind : {&op::image, &op::image_over, &op::sampler}) {
    if (composer.swarm.has(*kind)) composer.step_a_few(*kind);
  }
}

// The end of a case reads only their parents, which would not show a view that has gone astray.
void read_through_views(Composer& composer) {
  composer.model.each<Image>([&](const Image& image) {
    if (image.parent == 0 || image.references == 0 || !image.host_reads() ||
        composer.draw.one_in(2))
      return;
    Op read(op::read_image, {{field::image, image.id}});
    set_axes(read, field::region, image.extent);
    composer.place(read);
  });
}

// The property: one or two images, and a few commands on them.

void build_image(Builder& builder) {
  Composer composer(builder);
  Draw& draw = builder.draw;
  composer.swarm.sparse = false;
  composer.swarm.odds.event = std::max<u64>(composer.swarm.odds.event, 50);
  composer.step(op::buffer);
  if (draw.one_in(6)) composer.step(op::sub_buffer);
  for (u64 n = draw.between(1, 2); n > 0; --n) {
    if (!draw.one_in(4) || !composer.step(op::image_over)) composer.step(op::image);
  }
  if (draw.one_in(3)) composer.step(op::sampler);
  for (u64 n = draw.between(1, 5); n > 0; --n)
    composer.step(*draw.pick(std::span(generators::image.operations)).kind);
  composer.inspect();
}

// The property of kernels: several launches on few images, so that a kernel's arguments change
// between them.
void build_image_kernel(Builder& builder) {
  Composer composer(builder);
  Draw& draw = builder.draw;
  composer.swarm.sparse = false;
  composer.swarm.size_cap = std::min(composer.swarm.size_cap, 70 * KiB);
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

// The sweeps: type x format x allocation x command.

constexpr std::array swept_commands{&op::write_image, &op::read_image,      &op::fill_image,
                                    &op::copy_image,  &op::image_to_buffer, &op::buffer_to_image,
                                    &op::map_image};
constexpr std::array swept_launches{&op::kernel_read_image, &op::kernel_write_image};

// Calls visit(entry) for each type and format that go together.
constexpr void each_swept_image(auto visit) {
  for (u64 member = 0; member < Listing::count; ++member) {
    const Listing entry = Listing::of(member);
    if (entry.usage == Usage::read_write && entry.format.suits(entry.geometry)) visit(entry);
  }
}

constexpr auto swept_images = [] {
  constexpr std::size_t count = [] {
    std::size_t found = 0;
    each_swept_image([&](const Listing&) { ++found; });
    return found;
  }();
  std::array<Listing, count> all{};
  std::size_t next = 0;
  each_swept_image([&](const Listing& entry) { all[next++] = entry; });
  return all;
}();

Id add_swept_image(Builder& builder, const Listing& entry, Alloc alloc, const Triple& extent) {
  const bool is_view = entry.geometry == Geometry::line_buffer;
  const Id memory = builder.new_id();
  Op create = is_view
                  ? Op(op::buffer, {{field::new_buffer, memory},
                                    {field::size, extent[0] * entry.format.pixel_size()}})
                  : Op(op::image, {{field::new_image, memory}, {field::geometry, entry.geometry}});
  if (has_contents(alloc))
    builder.with_data(create, is_view ? entry.format.fidelity().safe_style().value_or(Style::noise)
                                      : Style::noise);
  create.set(field::alloc, alloc);
  if (is_view) {
    builder.add(create);
    create = Op(
        op::image_over,
        {{field::new_image, builder.new_id()}, {field::over, memory}, {field::width, extent[0]}});
  } else {
    set_axes(create, field::region, extent);
  }
  set_format(create, entry.format);
  builder.add(create);
  if (!has_contents(alloc)) {
    Op first(op::write_image, {{field::image, create[field::new_image]}});
    set_axes(first, field::region, extent);
    builder.add(builder.with_data(first, Style::noise));
  }
  return create.id(field::new_image);
}

template <const auto& kinds>
void build_image_cell(Builder& builder, u64 cell, u64 elements) {
  Draw& draw = builder.draw;
  const OpKind* kind = kinds[cell % kinds.size()];
  const auto alloc = static_cast<Alloc>(cell / kinds.size() % alloc_count);
  const Listing entry = swept_images[cell / kinds.size() / alloc_count];
  // No kernel is exact on sRGB.
  if (entry.format.is_srgb() && generator_of(*kind)->launches()) kind = &op::read_image;

  // About `elements` pixels, within the least limits that the specification allows.
  const u32 axes = type_of(entry.geometry).axes;
  const u64 side = std::min<u64>(u64{1} << (std::bit_width(elements) - 1) / (axes + 1), 256);
  Triple extent{1, axes > 1 ? side : 1, axes > 2 ? side : 1};
  extent[0] = std::min<u64>(elements / extent[1] / extent[2],
                            axes == 3                                 ? 2048
                            : entry.geometry == Geometry::line_buffer ? 65536
                                                                      : 8192);

  const Id id = add_swept_image(builder, entry, alloc, extent);
  const Image& image = builder.model.get<Image>(id);
  Op command(*kind);
  const Triple region = draw_region(draw, extent);
  set_axes(command, field::region, region);
  if (kind == &op::copy_image) {
    command.set(field::src_image, add_swept_image(builder, entry, Alloc::copy, extent))
        .set(field::dst_image, id);
    for (const field::Axes& origin : {field::src_origin, field::dst_origin})
      set_axes(command, origin, draw_origin(draw, extent, region));
  } else {
    set_axes(command.set(field::image, id), field::origin, draw_origin(draw, extent, region));
  }
  if (command.has(field::row_pitch))
    draw_pitches(draw, command, image.type(), region, image.pixel_size());
  if (command.has(field::buffer)) {
    Op buffer(op::buffer, {{field::new_buffer, builder.new_id()}, {field::size, image.size}});
    builder.add(builder.with_data(buffer, image.fidelity.safe_style().value_or(Style::noise)));
    draw_offset(draw, command.set(field::buffer, buffer[field::new_buffer]),
                builder.model.get<Buffer>(buffer.id(field::new_buffer)), image.pixel_size());
  }
  if (kind == &op::map_image)
    command.set(field::new_mapping, builder.new_id())
        .set(field::mode, MapMode::read_write)
        .set(field::blocking, true);
  builder.add(builder.with_data(command, Style::noise));
  if (kind != &op::map_image) return;
  Op unmap(op::unmap, {{field::mapping, command[field::new_mapping]}});
  builder.add(builder.with_data(unmap, image.fidelity.safe_style().value_or(Style::noise)));
}

constexpr Generator on_images(const OpKind& kind, u32 weight, u32 percent_on,
                              bool (*propose)(Composer&, Op&), u32 fallibility = 0) {
  return {.kind = &kind,
          .weight = weight,
          .percent_on = percent_on,
          .propose = propose,
          .prepare = ensure_an_image,
          .only_with = &op::image,
          .needs = &capability::images,
          .fallibility = fallibility};
}

constexpr Generator launching(Generator generator) {
  generator.is_compiled = never_compiled;
  generator.needs = &capability::image_kernels;
  return generator;
}

}  // namespace

constinit const Generators generators::image{
    .operations =
        {
            {.kind = &op::image,
             .weight = 2,
             .percent_on = 25,
             .propose = propose_image,
             .follow_up = give_pixels,
             .needs = &capability::images,
             .fallibility = 2,
             .injections = {{&mistake::host_pointer, without_pitches},
                            {&mistake::image_size, past_the_image_limit},
                            {&mistake::unlisted_format, in_an_unlisted_format}}},
            {.kind = &op::image_over,
             .weight = 3,
             .percent_on = 50,
             .propose = propose_image_over,
             .only_with = &op::image,
             .needs = &capability::images,
             .fallibility = 1,
             .injections = {{&mistake::flags}}},
            {.kind = &op::sampler,
             .weight = 1,
             .percent_on = 50,
             .propose = propose_sampler,
             .only_with = &op::image,
             .needs = &capability::images,
             .fallibility = 1},
            on_images(op::fill_image, 10, 65, propose_fill_image, 2),
            on_images(op::write_image, 10, 65, propose_image_transfer, 2),
            on_images(op::read_image, 10, 65, propose_image_transfer, 2),
            on_images(op::copy_image, 10, 65, propose_copy_image, 2),
            on_images(op::image_to_buffer, 8, 55, propose_with_buffer, 2),
            on_images(op::buffer_to_image, 8, 55, propose_with_buffer, 2),
            {.kind = &op::map_image,
             .weight = 8,
             .percent_on = 55,
             .propose = propose_map_image,
             .prepare = ensure_an_image,
             .follow_up = unmap_soon,
             .only_with = &op::image,
             .needs = &capability::images,
             .fallibility = 2},
            launching(on_images(op::kernel_read_image, 8, 50, from_stock<propose_kernel_read>, 1)),
            launching(on_images(op::kernel_write_image, 6, 50, from_stock<propose_with_buffer>)),
            launching(on_images(op::kernel_move_pixels, 4, 40, from_stock<propose_kernel_move>)),
            launching(on_images(op::kernel_query_image, 2, 30, from_stock<propose_kernel_query>)),
            {.kind = &op::query_image,
             .weight = 4,
             .percent_on = 40,
             .propose = propose_query_image,
             .prepare = ensure_an_image,
             .only_with = &op::image,
             .needs = &capability::images,
             .injections = {{&mistake::short_result}}},
            {.kind = &op::query_sampler,
             .weight = 1,
             .percent_on = 40,
             .propose = propose_query_sampler,
             .only_with = &op::sampler,
             .needs = &capability::images,
             .injections = {{&mistake::short_result}}},
        },
    .properties = {{.name = "image",
                    .share = 6,
                    .needs = {{&need::images}},
                    .build = build_image,
                    .matrix_size = swept_images.size() * alloc_count * swept_commands.size(),
                    .build_cell = build_image_cell<swept_commands>},
                   {.name = "image-kernel",
                    .share = 2,
                    .needs = {{&need::images}, {&need::kernels}},
                    .build = build_image_kernel,
                    .matrix_size = swept_images.size() * alloc_count * swept_launches.size(),
                    .build_cell = build_image_cell<swept_launches>}},
    .set_scene = create_images,
    .inspect = read_through_views};

}  // namespace clstress
