// Reading, writing, copying and mapping images.
#include "core/api/image/checks.hpp"
#include "core/api/image/image.hpp"
#include "core/model/host_transfer.hpp"

namespace clstress {
namespace {

// A driver that does not store a pitch must not get away with it.
constexpr ObjectKind returned_pitch{
    .name = "pitch", .c_type = "size_t ", .own_prefix = "pitch", .initial = 0xA5A5A5A5A5A5A5A5};

Arg coordinates(Model& m, const Op& op, const field::Axes& axes) {
  return m.array(Arg::sizes, triple_of(op, axes));
}

// For the calls that have no other pointer to get wrong.
Arg region_or_null(Model& m, const Op& op) {
  return m.inject(mistake::null_pointer) ? Arg(Arg::null) : coordinates(m, op, field::region);
}

// No error is listed for pitches that break the rules.
Rect host_side(const Op& op, const Image& image, const Rect& pixels) {
  const Rect host{{}, pixels.region, op[field::row_pitch], op[field::slice_pitch]};
  const u64 slice = host.given_slice_pitch;
  Model::require(host.row_pitch() >= pixels.region[0] &&
                     host.row_pitch() % image.pixel_size() == 0 &&
                     slice % image.pixel_size() == 0 && op[field::skew] % image.pixel_size() == 0,
                 "its skew and pitches must be whole pixels, and its rows must not overlap");
  if (image.type().axes == 3) {
    Model::require(host.slice_pitch() >= times(host.row_pitch(), pixels.region[1]),
                   "its slices must not overlap");
    return host;
  }
  // Drivers differ on which of the two pitches the layers of a 1D array step by.
  Model::require(slice == 0 || (image.type().is_array && slice == host.row_pitch()),
                 "its slice pitch must be 0, or in a 1D array the row pitch");
  return {{}, pixels.region, host.given_row_pitch, 0};
}

void lower_image_transfer(Model& m, const Op& op, cl_command_type type, const Function& function,
                          HostTransfer::Direction direction) {
  Command command(m, op, type);
  const Image& image = m.get<Image>(op.id(field::image));
  const Region region = judge_region(m, op, image, field::origin);
  HostTransfer host(m, with_safe_style(op, image.format), command, direction, region,
                    host_side(op, image, region.rect));
  if (const Mapping* mapping = m.find<Mapping>(op.id(field::via))) {
    const Memory& pinned = m.memory_of(*mapping);
    const Storage& storage = m.storage(pinned);
    Model::require(storage.host != 0 &&
                       (storage.skew + pinned.origin + mapping->offset) % image.pixel_size() == 0,
                   "only a mapping of our own host memory is sure to be aligned for a pixel");
  }
  host.enqueue(function, {{Arg::slot, image.slot},
                          host.blocking(),
                          coordinates(m, op, field::origin),
                          coordinates(m, op, field::region),
                          op[field::row_pitch],
                          op[field::slice_pitch],
                          host.pointer()});
}

void lower_write_image(Model& m, const Op& op) {
  lower_image_transfer(m, op, CL_COMMAND_WRITE_IMAGE, CLSTRESS_API(clEnqueueWriteImage),
                       HostTransfer::write);
}

void lower_read_image(Model& m, const Op& op) {
  lower_image_transfer(m, op, CL_COMMAND_READ_IMAGE, CLSTRESS_API(clEnqueueReadImage),
                       HostTransfer::read);
}

void lower_copy_image(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_COPY_IMAGE);
  const Image& src = m.get<Image>(op.id(field::src_image));
  const Image& dst = m.get<Image>(op.id(field::dst_image));
  const Region from = judge_region(m, op, src, field::src_origin);
  const Region to = judge_region(m, op, dst, field::dst_origin);
  if (src.id == dst.id) {
    Model::require(m.flawless(), "the regions may overlap as well");
    m.flaw(mistake::overlap, share_bytes(from.rect, 0, to.rect, 0));
    m.facts.relations |= same_buffer;
  } else {
    Model::require(src.storage != dst.storage, "it copies between two images of one allocation");
  }
  m.flaw(mistake::format_mismatch, src.format != dst.format);
  command.does(Effect::copy(from, to));
  command.enqueue(CLSTRESS_API(clEnqueueCopyImage), {{Arg::slot, src.slot},
                                                     {Arg::slot, dst.slot},
                                                     coordinates(m, op, field::src_origin),
                                                     coordinates(m, op, field::dst_origin),
                                                     region_or_null(m, op)});
}

void lower_buffer_copy(Model& m, const Op& op, bool to_buffer) {
  Command command(m, op,
                  to_buffer ? CL_COMMAND_COPY_IMAGE_TO_BUFFER : CL_COMMAND_COPY_BUFFER_TO_IMAGE);
  const Image& image = m.get<Image>(op.id(field::image));
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const Region pixels = judge_region(m, op, image, field::origin);
  const Region bytes = judge_packed(m, op, buffer, pixels);
  const bool own = image.geometry == Geometry::line_buffer && image.parent == buffer.id;
  Model::require(own || image.storage != buffer.storage,
                 "it copies between an image and a buffer of one allocation");
  Model::require(op[field::offset] % image.pixel_size() == 0, "the offset must be whole pixels");
  m.flaw(mistake::own_buffer, own);
  command.does(to_buffer ? Effect::copy(pixels, bytes) : Effect::copy(bytes, pixels));
  const Arg origin = coordinates(m, op, field::origin);
  const Arg region = region_or_null(m, op);
  if (to_buffer) {
    command.enqueue(
        CLSTRESS_API(clEnqueueCopyImageToBuffer),
        {{Arg::slot, image.slot}, {Arg::slot, buffer.slot}, origin, region, op[field::offset]});
  } else {
    command.enqueue(
        CLSTRESS_API(clEnqueueCopyBufferToImage),
        {{Arg::slot, buffer.slot}, {Arg::slot, image.slot}, op[field::offset], origin, region});
  }
}

void lower_image_to_buffer(Model& m, const Op& op) { lower_buffer_copy(m, op, true); }
void lower_buffer_to_image(Model& m, const Op& op) { lower_buffer_copy(m, op, false); }

// Once the map is complete, the memory that the image was created with has the mapped pixels.
void expect_in_host_memory(Model& m, const Op& op, const Command& command, const Region& region) {
  const Slot host = m.storage(*region.memory).host;
  if (host == 0 || region.memory->parent != 0 || op.as<MapMode>(field::mode) == MapMode::invalidate)
    return;
  std::vector<Piece> pieces;
  for (u64 row = 0; row < region.rect.rows(); ++row) {
    const u64 begin = region.rect.row_begin(row);
    m.read(*region.memory, begin, region.rect.region[0], begin, pieces);
  }
  m.defer({command.stamp(), m.expectation(host, pieces, *region.memory, 0), 0, 0,
           op.id(field::new_mapping)});
}

void lower_map_image(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_MAP_IMAGE);
  const Image& image = m.get<Image>(op.id(field::image));
  const Region region = judge_region(m, op, image, field::origin);
  const Arg flags = declare_map(m, op, command, region);
  const Slot pointer = m.slot(object::mapping, op.id(field::new_mapping));
  const Slot row = m.slot(returned_pitch);
  const Slot slice = m.slot(returned_pitch);
  const bool no_pitch = m.inject(mistake::null_pointer);
  // One that has slices must be given room for that pitch too.
  const bool lacks_slice = no_pitch && image.type().has_slices() && op[field::x] % 2 == 1;
  if (!command.enqueue(CLSTRESS_API(clEnqueueMapImage),
                       {{Arg::slot, image.slot},
                        command.blocks(op.as<bool>(field::blocking)),
                        flags,
                        coordinates(m, op, field::origin),
                        coordinates(m, op, field::region),
                        no_pitch && !lacks_slice ? Arg(Arg::null) : Arg(Arg::slot_out, row),
                        lacks_slice ? Arg(Arg::null) : Arg(Arg::slot_out, slice)},
                       pointer)) {
    return;
  }
  const auto [width, height, depth] = region.rect.region;
  const bool layers_are_rows = image.geometry == Geometry::line_array;
  // A 1D image's row pitch leads nowhere, so it need only be stored.
  m.check(CLSTRESS_CHECK(expect_row_pitch),
          {{Arg::slot, row}, layers_are_rows || image.type().axes == 1 ? 0 : width});
  const u64 rows = layers_are_rows ? 1 : image.type().has_slices() ? height : 0;
  m.check(CLSTRESS_CHECK(expect_slice_pitch), {{Arg::slot, slice}, {Arg::slot, row}, width, rows});
  // The specification gives the slice pitch of every type of image but this one.
  m.plan.steps.back().advisory = image.geometry == Geometry::line_buffer;
  expect_in_host_memory(m, op, command, region);
  open_mapping(m, op, command, pointer, region,
               {layers_are_rows ? slice : row, slice, width, height});
}

template <typename... Fields>
constexpr auto on_region(const Fields&... own) {
  return command_fields(own..., field::x, field::y, field::z, field::width, field::height,
                        field::depth);
}

constexpr auto write_image_fields =
    on_region(field::image, field::row_pitch, field::slice_pitch, field::blocking, field::skew,
              field::style, field::seed, field::via, field::read_only_pages, field::thread);
constexpr auto read_image_fields =
    on_region(field::image, field::row_pitch, field::slice_pitch, field::blocking, field::skew,
              field::via, field::thread);
constexpr auto copy_image_fields =
    recordable_fields(field::src_image, field::dst_image, field::src_side.x, field::src_side.y,
                      field::src_side.z, field::dst_side.x, field::dst_side.y, field::dst_side.z,
                      field::width, field::height, field::depth);
constexpr auto buffer_copy_fields =
    on_region(field::image, field::buffer, field::offset, field::into, field::after, field::thread);
constexpr auto map_image_fields =
    on_region(field::new_mapping, field::image, field::mode, field::blocking);

constexpr Operand in_image{&field::image, &field::x};
constexpr Operand in_buffer{&field::buffer, &field::offset};

}  // namespace

Region judge_region(Model& m, const Op& op, const Image& image, const field::Axes& origin) {
  const Triple at = triple_of(op, origin);
  const Triple pixels = triple_of(op, field::region);
  bool wraps = false;
  const Mistake* outside = nullptr;
  for (u32 axis = 3; axis-- > 0;) {
    m.flaw(mistake::zero_extent, pixels[axis] == 0);
    wraps |= pixels[axis] > max_u64 - at[axis];
    if (plus(at[axis], pixels[axis]) <= image.extent[axis]) continue;
    outside = axis >= image.type().axes          ? &mistake::unused_axis
              : image.type().is_layer_axis(axis) ? &mistake::layer
                                                 : &mistake::range;
  }
  if (outside != nullptr) m.flaw(wraps ? mistake::wrap : *outside, true);
  return image.region(at, pixels);
}

Region judge_packed(Model& m, const Op& op, const Buffer& buffer, const Region& pixels) {
  Rect bytes = pixels.rect.packed();
  bytes.origin[0] = op[field::offset];
  // Both are the same error, so a region that is outside its image may be outside this too.
  if (m.flawless()) m.flaw_if_outside(buffer, bytes.begin(), bytes.bytes());
  return {&buffer, bytes};
}

void compare_image(Model& m, Handle& object) {
  const auto& image = static_cast<const Image&>(object);
  // A view's parent outlives it, and is compared itself.
  if (image.references == 0 || image.parent != 0 || m.storage(image).compared) return;
  if (std::ranges::none_of(m.storage(image).bytes.pieces(),
                           [](const Piece& piece) { return piece.content.known(); }))
    return;
  const auto [width, height, depth] = image.extent;
  if (image.host_reads()) {
    m.perform(op::read_image, {{field::image, image.id},
                               {field::width, width},
                               {field::height, height},
                               {field::depth, depth},
                               {field::blocking, true}});
    return;
  }
  compare_through_copy(m, image.region({}, image.extent), [&](Arg staging) {
    m.call(CLSTRESS_API(clEnqueueCopyImageToBuffer), {{Arg::slot, main_queue_slot},
                                                      {Arg::slot, image.slot},
                                                      staging,
                                                      m.sizes({0, 0, 0}),
                                                      m.array(Arg::sizes, image.extent),
                                                      0,
                                                      0,
                                                      Arg::null,
                                                      Arg::null});
  });
}

constinit const OpKind op::read_image = checked({.name = "read-image",
                                                 .rank = 2200,
                                                 .fields = read_image_fields,
                                                 .lower = lower_read_image,
                                                 .source = in_image,
                                                 .size = &field::width,
                                                 .stands_in = true,
                                                 .reach = Reach::ranges});
constinit const OpKind op::write_image = checked({.name = "write-image",
                                                  .rank = 2210,
                                                  .fields = write_image_fields,
                                                  .lower = lower_write_image,
                                                  .target = in_image,
                                                  .size = &field::width,
                                                  .stands_in = true,
                                                  .reach = Reach::ranges});
constinit const OpKind op::copy_image = checked({.name = "copy-image",
                                                 .rank = 2230,
                                                 .fields = copy_image_fields,
                                                 .lower = lower_copy_image,
                                                 .source = {&field::src_image, &field::src_side.x},
                                                 .target = {&field::dst_image, &field::dst_side.x},
                                                 .size = &field::width,
                                                 .reach = Reach::ranges});
constinit const OpKind op::image_to_buffer = checked({.name = "image-to-buffer",
                                                      .rank = 2240,
                                                      .fields = buffer_copy_fields,
                                                      .lower = lower_image_to_buffer,
                                                      .source = in_image,
                                                      .target = in_buffer,
                                                      .size = &field::width,
                                                      .reach = Reach::ranges});
constinit const OpKind op::buffer_to_image = checked({.name = "buffer-to-image",
                                                      .rank = 2250,
                                                      .fields = buffer_copy_fields,
                                                      .lower = lower_buffer_to_image,
                                                      .source = in_buffer,
                                                      .target = in_image,
                                                      .size = &field::width,
                                                      .reach = Reach::ranges});
constinit const OpKind op::map_image = checked({.name = "map-image",
                                                .rank = 2260,
                                                .fields = map_image_fields,
                                                .lower = lower_map_image,
                                                .target = in_image,
                                                .size = &field::width,
                                                .reach = Reach::ranges});

}  // namespace clstress
