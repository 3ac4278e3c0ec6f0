// The generators of images and samplers, and the properties that have them.
#include "core/api/image/image.hpp"

#include "props/image_launches.hpp"
#include "props/image_regions.hpp"
#include "props/image_sweep.hpp"

namespace clstress {
namespace {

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
  const bool has_planes = device.has(capability::images_over_buffers);
  if (has_planes && device[capability::version] >= 20 && draw.one_in(2) &&
      propose_other_order(composer, op))
    return true;
  const Buffer* buffer =
      composer.pick<Buffer>([&](const Buffer& b) { return b.size <= max_transfer / 4; });
  if (buffer == nullptr) return false;
  const bool plane = has_planes && draw.one_in(2);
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

bool propose_copy_image(Composer& composer, Op& op) {
  const Image* dst = pick_image(composer, true, any_image);
  if (dst == nullptr) return false;
  const bool any_format = composer.careless && composer.draw.one_in(4);
  const Image* src = pick_source<Image>(composer, *dst, [&](const Image& image) {
    return (any_format || image.format == dst->format) &&
           (&image == dst || image.storage != dst->storage);
  });
  if (src == nullptr) return false;
  set_operands(op, *dst, *src);
  return draw_copy(composer, op, *src, *dst);
}

bool propose_with_buffer(Composer& composer, Op& op) {
  const Image* image = pick_image(composer, op.is(op::buffer_to_image), any_image);
  return image != nullptr && place_with_buffer(composer, op, *image);
}

bool propose_map_image(Composer& composer, Op& op) {
  const Image* image = composer.pick<Image>();
  if (image == nullptr || !draw_mapping(composer, op, *image)) return false;
  place_in(composer, op, *image);
  return true;
}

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
    // Flags are what several mistakes go against.
    const u64 flags =
        std::exchange(composer.swarm.odds.flags, careless ? 40 : composer.swarm.odds.flags);
    if (!composer.draw.one_in(3) || !composer.step(op::image_over)) composer.step(op::image);
    composer.swarm.odds.flags = flags;
    composer.careless = careless;
  }
}

void ensure_two_images(Composer& composer) {
  ensure_an_image(composer);
  ensure_an_image(composer);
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

constexpr Generator on_images(const OpKind& kind, u32 weight, u32 percent_on,
                              bool (*propose)(Composer&, Op&), u32 fallibility = 0,
                              void (*prepare)(Composer&) = ensure_an_image) {
  return {.kind = &kind,
          .weight = weight,
          .percent_on = percent_on,
          .propose = propose,
          .prepare = prepare,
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
            on_images(op::copy_image, 10, 65, propose_copy_image, 4, ensure_two_images),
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
             .fallibility = 2,
             .injections = {{&mistake::overlapping_maps, over_a_write_map}}},
            launching(on_images(op::kernel_read_image, 8, 50, propose_image_launch, 1)),
            launching(on_images(op::kernel_write_image, 6, 50, propose_image_launch)),
            launching(on_images(op::kernel_move_pixels, 4, 40, propose_image_launch)),
            launching(on_images(op::kernel_query_image, 2, 30, propose_image_launch)),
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
                    .matrix_size = swept_image_count * alloc_count * swept_commands.size(),
                    .build_cell = build_image_cell},
                   {.name = "image-kernel",
                    .share = 2,
                    .needs = {{&need::images}, {&need::kernels}},
                    .build = build_image_kernel,
                    .matrix_size = swept_image_count * alloc_count * swept_launches.size(),
                    .build_cell = build_image_kernel_cell}},
    .set_scene = create_images,
    .inspect = read_through_views};

}  // namespace clstress
