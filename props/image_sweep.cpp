#include "props/image_sweep.hpp"

#include <bit>

#include "props/image_regions.hpp"

namespace clstress {
namespace {

constexpr auto swept_images = [] {
  std::array<Listing, swept_image_count> all{};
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

void build_cell_of(std::span<const OpKind* const> kinds, Builder& builder, u64 cell, u64 elements) {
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

}  // namespace

void build_image_cell(Builder& builder, u64 cell, u64 elements) {
  build_cell_of(swept_commands, builder, cell, elements);
}

void build_image_kernel_cell(Builder& builder, u64 cell, u64 elements) {
  build_cell_of(swept_launches, builder, cell, elements);
}

}  // namespace clstress
