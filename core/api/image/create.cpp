// Creating images, with memory of their own or over another object's.
#include <numeric>

#include "core/api/image/image.hpp"

namespace clstress {
namespace {

constexpr Requirement unlisted{&capability::image_formats, Requirement::does_not_list,
                               within_limits};
constexpr Requirement planes_over_buffers{&capability::images_over_buffers, Requirement::at_least,
                                          "it has no 2D images over other objects"};
constexpr Requirement aligned_pitch{&capability::pitch_alignment, Requirement::divides,
                                    "a row pitch is off its alignment for images"};
constexpr Requirement aligned_pixels{&capability::pixel_alignment, Requirement::divides,
                                     "a buffer's memory is off its alignment for images"};

// That the axis may be so long, or with `refused`, that it may not.
const Requirement& extent_limit(Geometry geometry, u32 axis, bool refused) {
  static const auto all = [] {
    std::array<std::array<std::array<Requirement, 2>, 3>, image_types.size()> table{};
    for (std::size_t type = 0; type < image_types.size(); ++type) {
      for (u32 d = 0; d < image_types[type].axes; ++d) {
        const Capability* most = &capability::max_extent(static_cast<Geometry>(type), d);
        table[type][d] = {{{most, Requirement::at_least, "an image is past its limits"},
                           {most, Requirement::below, within_limits}}};
      }
    }
    return table;
  }();
  return all[static_cast<std::size_t>(geometry)][axis][refused ? 1 : 0];
}

constexpr std::array format_members{
    CLSTRESS_MEMBER(cl_image_format, image_channel_order, Layout::natural, &symbols::channel_order),
    CLSTRESS_MEMBER(cl_image_format, image_channel_data_type, Layout::natural,
                    &symbols::channel_type)};
constexpr Layout format_layout{"cl_image_format", format_members};
constexpr std::array descriptor_members{
    CLSTRESS_MEMBER(cl_image_desc, image_type, Layout::natural, &symbols::image_type),
    CLSTRESS_MEMBER(cl_image_desc, image_width),
    CLSTRESS_MEMBER(cl_image_desc, image_height),
    CLSTRESS_MEMBER(cl_image_desc, image_depth),
    CLSTRESS_MEMBER(cl_image_desc, image_array_size),
    CLSTRESS_MEMBER(cl_image_desc, image_row_pitch),
    CLSTRESS_MEMBER(cl_image_desc, image_slice_pitch),
    CLSTRESS_MEMBER(cl_image_desc, buffer, Layout::slot)};
constexpr Layout descriptor_layout{"cl_image_desc", descriptor_members};

// An image as an operation describes it.
struct Description {
  Geometry geometry;
  Format format;
  Triple extent;
  u64 given_row_pitch;
  u64 given_slice_pitch;

  [[nodiscard]] const ImageType& type() const { return type_of(geometry); }
  [[nodiscard]] u64 row_bytes() const { return times(extent[0], format.pixel_size()); }
  [[nodiscard]] u64 row_pitch() const {
    return given_row_pitch != 0 ? given_row_pitch : row_bytes();
  }
  [[nodiscard]] u64 tight_slice() const {
    return times(row_pitch(), type().axes == 3 ? extent[1] : 1);
  }
  [[nodiscard]] u64 slice_pitch() const {
    return !type().has_slices() ? 0 : given_slice_pitch != 0 ? given_slice_pitch : tight_slice();
  }
  [[nodiscard]] u64 size() const {
    return type().has_slices() ? times(slice_pitch(), extent[type().axes - 1])
                               : times(row_pitch(), extent[1]);
  }

  void judge(Model& m, cl_mem_flags flags) const;
  Arg format_argument(Model& m) const {
    return m.record(format_layout, {static_cast<u64>(format.order().symbol.value),
                                    static_cast<u64>(format.channel().symbol.value)});
  }
  Arg descriptor(Model& m, Slot parent) const {
    const auto used = [&](u32 axis) {
      return axis < type().axes && !type().is_layer_axis(axis) ? extent[axis] : 0;
    };
    return m.record(descriptor_layout, {static_cast<u64>(type().symbol.value), extent[0], used(1),
                                        used(2), type().is_array ? extent[type().axes - 1] : 0,
                                        given_row_pitch, given_slice_pitch, parent});
  }
  void give_to(Image& image) const {
    image.geometry = geometry;
    image.format = format;
    image.fidelity = format.fidelity();
    image.extent = extent;
    image.given_row_pitch = given_row_pitch;
    image.row_pitch = row_pitch();
    image.slice_pitch = slice_pitch();
  }
};

void Description::judge(Model& m, cl_mem_flags flags) const {
  Model::require(format.suits(geometry), "no such format is defined for this type of image");
  Model::require(type().has_slices() || given_slice_pitch == 0, "this type has no slice pitch");
  m.need(need::images);
  const bool too_large = m.inject(mistake::image_size);
  const auto longest = static_cast<u32>(std::ranges::max_element(extent) - extent.begin());
  for (u32 axis = 0; axis < 3; ++axis) {
    Model::require(axis < type().axes || extent[axis] == 1,
                   "it has a size on an axis that its type lacks");
    m.flaw(mistake::descriptor, extent[axis] == 0);
    if (axis < type().axes)
      m.need(extent_limit(geometry, axis, too_large && axis == longest), extent[axis]);
  }
  m.flaw(mistake::descriptor, row_pitch() < row_bytes() || row_pitch() % format.pixel_size() != 0);
  m.flaw(mistake::descriptor,
         given_slice_pitch != 0 && (given_slice_pitch < tight_slice() ||
                                    given_slice_pitch % std::max<u64>(row_pitch(), 1) != 0));
  Model::require(too_large || times(extent[1], extent[2]) <= max_rows,
                 "the image has more than the limit of 131072 rows");
  Model::require(size() <= max_transfer, "the image has more than the limit of 2 GiB");
  m.need(need::allocation, size());
  if (!m.inject(mistake::unlisted_format)) {
    m.need(need::listed_format, Listing{geometry, usage_of(flags), format}.member());
    return;
  }
  for (std::size_t usage = 0; usage < usages.size(); ++usage)
    m.need(unlisted, Listing{geometry, static_cast<Usage>(usage), format}.member());
}

void lower_image(Model& m, const Op& given) {
  const Description image{given.as<Geometry>(field::geometry), format_of(given),
                          triple_of(given, field::region), given[field::row_pitch],
                          given[field::slice_pitch]};
  const Op op = with_safe_style(given, image.format);
  Model::require(image.geometry != Geometry::line_buffer,
                 "a 1D image buffer is made with image-over");
  Allocation allocation(m, op);
  image.judge(m, allocation.flags());
  const bool has_pitch = image.given_row_pitch != 0 || image.given_slice_pitch != 0;
  m.flaw(mistake::descriptor, has_pitch && !allocation.has_host_data());
  Model::require(op[field::skew] % image.format.pixel_size() == 0,
                 "its host memory is not aligned for a pixel");
  m.require_memory(image.size());
  const Mistake& made = m.mistake();

  const Id id = op.id(field::new_image);
  const Slot slot = m.slot(object::image, id);
  // An invalid pitch may be too short, and a careless driver may read whole rows all the same.
  const u64 least = times(image.row_bytes(), times(image.extent[1], image.extent[2]));
  const Arg host = allocation.host_pointer(std::max(image.size(), least));
  const Arg flags(allocation.flags(), symbols::mem_flags);
  const Arg format = image.format_argument(m);
  const auto [width, height, depth] = image.extent;
  const auto creation = op.as<Creation>(field::creation);
  if (creation == Creation::usual) {
    m.call(CLSTRESS_API(clCreateImage), {Arg::context, flags, format, image.descriptor(m, 0), host},
           slot, made);
  } else if (creation == Creation::with_properties) {
    m.need(need::version, 30);
    m.call(CLSTRESS_API(clCreateImageWithProperties),
           {Arg::context, Arg::null, flags, format, image.descriptor(m, 0), host}, slot, made);
  } else if (image.geometry == Geometry::plane) {
    m.call(CLSTRESS_API(clCreateImage2D),
           {Arg::context, flags, format, width, height, image.given_row_pitch, host}, slot, made);
  } else {
    Model::require(image.geometry == Geometry::volume && depth > 1,
                   "OpenCL 1.1 has only 2D images, and 3D ones of two slices or more");
    m.call(CLSTRESS_API(clCreateImage3D),
           {Arg::context, flags, format, width, height, depth, image.given_row_pitch,
            image.given_slice_pitch, host},
           slot, made);
  }
  if (!allocation.finish(slot)) return;
  Image& created = m.define<Image>(id, slot);
  allocation.give_to(created);
  image.give_to(created);
}

void judge_over_buffer(Model& m, const Description& image, const Memory& buffer) {
  const u64 pixel = image.format.pixel_size();
  m.flaw(mistake::descriptor, image.size() > buffer.size);
  const u64 start = pixel_alignment_of(m, buffer);
  Model::require(start % pixel == 0, "the buffer's memory is not aligned for a pixel");
  m.need(aligned_pixels, start / pixel);
  if (image.geometry == Geometry::line_buffer) {
    Model::require(image.given_row_pitch == 0, "a 1D image buffer has no row pitch");
  } else {
    m.need(planes_over_buffers);
    m.need(aligned_pitch, image.row_pitch() / pixel);
  }
}

void lower_image_over(Model& m, const Op& op) {
  Memory& parent = m.get<Memory>(op.id(field::over));
  const Description image{op[field::view_geometry] == 0 ? Geometry::line_buffer : Geometry::plane,
                          format_of(op), triple_of(op, field::region), op[field::row_pitch], 0};
  const cl_mem_flags asked = view_flags(m, op, parent);
  const cl_mem_flags flags = inherited(parent.flags, asked);
  image.judge(m, flags);
  if (const Image* other = Model::as<Image>(&parent)) {
    // The descriptors must match, and this one may have no pitch.
    Model::require(
        image.geometry == Geometry::plane && other->geometry == Geometry::plane &&
            other->parent == 0 && other->extent == image.extent && image.given_row_pitch == 0 &&
            other->given_row_pitch == 0 && image.format.is_other_order_of(other->format),
        "an image over an image must be 2D like it, with no pitch, and in a compatible order");
    m.need(need::version, 20);
    // "Creating 2D Images From Buffers" lets a device without them refuse any `mem_object`.
    m.need(planes_over_buffers);
  } else {
    judge_over_buffer(m, image, parent);
  }
  const Mistake& made = m.mistake();

  const Id id = op.id(field::new_image);
  const Slot slot = m.slot(object::image, id);
  m.call(CLSTRESS_API(clCreateImage),
         {Arg::context,
          {asked, symbols::mem_flags},
          image.format_argument(m),
          image.descriptor(m, parent.slot),
          Arg::null},
         slot, made);
  if (!m.flawless()) return;
  Image& created = m.define<Image>(id, slot);
  m.add_view(created, parent, 0, image.size());
  image.give_to(created);
  created.flags = flags;
  m.facts.mem_flags = static_cast<u32>(flags);
  // The specification keeps a parent alive only for its sub-buffers.
  created.pins = parent.id;
  ++parent.pinned;
}

constexpr auto image_fields = field_list(
    field::new_image, field::geometry, field::order, field::channel, field::width, field::height,
    field::depth, field::row_pitch, field::slice_pitch, field::alloc, field::access, field::host,
    field::creation, field::skew, field::style, field::seed, field::invalid);
constexpr auto image_over_fields = field_list(
    field::new_image, field::over, field::view_geometry, field::order, field::channel, field::width,
    field::height, field::row_pitch, field::access, field::host, field::invalid);

}  // namespace

u64 pixel_alignment_of(Model& m, const Memory& buffer) {
  const Storage& storage = m.storage(buffer);
  // Our host memory is aligned to a page, plus its skew.
  return storage.host != 0 ? std::gcd(storage.skew + buffer.origin, 4 * KiB) : buffer.origin;
}

Op with_safe_style(Op op, Format format) {
  const std::optional<Style> safe = format.fidelity().safe_style();
  if (safe && op.as<Style>(field::style) != Style::zeros) op.set_if_present(&field::style, *safe);
  return op;
}

constinit const ObjectKind object::image{.name = "image",
                                         .c_type = "cl_mem ",
                                         .prefix = "i",
                                         .base = &object::memory,
                                         .retain = &CLSTRESS_API(clRetainMemObject),
                                         .release = &CLSTRESS_API(clReleaseMemObject),
                                         .before_release = before_memory_release,
                                         .query = query_image_memory,
                                         .read_back = compare_image,
                                         .after_release = after_memory_release};

constinit const OpKind op::image = checked({.name = "image",
                                            .rank = 4200,
                                            .fields = image_fields,
                                            .lower = lower_image,
                                            .size = &field::width,
                                            .standing = Standing::usual});
constinit const OpKind op::image_over = checked({.name = "image-over",
                                                 .rank = 4300,
                                                 .fields = image_over_fields,
                                                 .lower = lower_image_over,
                                                 .parent = {&field::over},
                                                 .size = &field::width});

}  // namespace clstress
