#pragma once

#include "core/api/buffer/memory.hpp"
#include "core/api/image/formats.hpp"

// Images and samplers, the commands on images, and the kernels that use them.
namespace clstress {

namespace op {
extern const OpKind image, image_over, sampler, query_image, query_sampler;
extern const OpKind fill_image, write_image, read_image, copy_image, image_to_buffer,
    buffer_to_image, map_image;
extern const OpKind kernel_read_image, kernel_write_image, kernel_move_pixels, kernel_query_image;
}  // namespace op

namespace object {
extern const ObjectKind image, sampler;
}

using Triple = std::array<u64, 3>;

// Its pixels lie in its Storage as they would in host memory with its pitches.
struct Image : Memory {
  static constexpr const ObjectKind& object_kind = object::image;

  Geometry geometry = Geometry::plane;
  Format format;
  Triple extent{};  // as in a region: the layers of an array are its last axis
  u64 given_row_pitch = 0;
  u64 row_pitch = 0;
  u64 slice_pitch = 0;  // 0 if it has no slices

  [[nodiscard]] const ImageType& type() const { return type_of(geometry); }
  [[nodiscard]] u64 pixel_size() const { return format.pixel_size(); }
  // From pixels to bytes. They need not lie within the image.
  [[nodiscard]] Region region(const Triple& at, const Triple& pixels) const {
    return {this,
            {{times(at[0], pixel_size()), at[1], at[2]},
             {times(pixels[0], pixel_size()), pixels[1], pixels[2]},
             geometry == Geometry::line_array ? slice_pitch : row_pitch,
             type().axes == 3 ? slice_pitch : size}};
  }
};

// Those up to `clamp` give exact results.
enum class Addressing : u8 { none, clamp_to_edge, clamp, repeat, mirrored_repeat, unknown };
enum class Filter : u8 { nearest, linear, unknown };

struct Sampler : Handle {
  static constexpr const ObjectKind& object_kind = object::sampler;

  Addressing addressing = Addressing::none;
  Filter filter = Filter::nearest;
  bool normalised = false;

  [[nodiscard]] bool is_exact() const {
    return !normalised && filter == Filter::nearest && addressing <= Addressing::clamp;
  }
};

enum class Creation : u8 { usual, opencl_1_1, with_properties };
// A fill's colour: as the pixel has it, a quarter of a step beside that, or further out wherever a
// component is at an end of its range.
enum class Colour : u8 { exact, below, above, beyond };
enum class ImageQuestion : u8 {
  format,
  element_size,
  row_pitch,
  slice_pitch,
  width,
  height,
  depth,
  array_size,
  buffer,
  mip_levels,
  samples
};

namespace choices {
inline constexpr auto geometry = names_of(image_types);
inline constexpr auto view_geometry = words("1d-buffer", "2d");
inline constexpr auto order = names_of(channel_orders);
inline constexpr auto channel = names_of(channel_types);
inline constexpr auto creation = words("usual", "opencl-1.1", "with-properties");
inline constexpr auto colour = words("exact", "below", "above", "beyond");
inline constexpr auto addressing =
    words("none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat", "unknown");
inline constexpr auto filter = words("nearest", "linear", "unknown");
inline constexpr auto constant_sampler = words("no", "none", "clamp-to-edge", "clamp");
inline constexpr auto image_question =
    words("format", "element-size", "row-pitch", "slice-pitch", "width", "height", "depth",
          "array-size", "buffer", "mip-levels", "samples");
inline constexpr auto sampler_question = words("context", "addressing", "filter", "normalised");
}  // namespace choices

namespace field {

inline constexpr Field new_image = definition_field("id", object::image);
inline constexpr Field new_sampler = definition_field("id", object::sampler);
inline constexpr Field image = reference_field("image", object::image);
inline constexpr Field src_image = reference_field("src", object::image);
inline constexpr Field dst_image = reference_field("dst", object::image);
inline constexpr Field over = reference_field("parent", object::memory);
inline constexpr Field of_sampler = reference_field("sampler", object::sampler);
inline constexpr Field sampler = reference_field("sampler", object::sampler, false);

inline constexpr Field geometry = choice_field("type", choices::geometry);
inline constexpr Field view_geometry = choice_field("type", choices::view_geometry);
inline constexpr Field order = choice_field("order", choices::order);
inline constexpr Field channel = choice_field("channel", choices::channel);
inline constexpr Field row_pitch = offset_field("row-pitch");
inline constexpr Field slice_pitch = offset_field("slice-pitch");
inline constexpr Field creation = choice_field("call", choices::creation);

using Axes = std::array<const Field*, 3>;
inline constexpr Field x = offset_field("x");
inline constexpr Field y = offset_field("y");
inline constexpr Field z = offset_field("z");
inline constexpr Axes origin{&x, &y, &z};
inline constexpr Axes src_origin{&src_side.x, &src_side.y, &src_side.z};
inline constexpr Axes dst_origin{&dst_side.x, &dst_side.y, &dst_side.z};
inline constexpr Axes region{&width, &height, &depth};

inline constexpr Field colour = choice_field("colour", choices::colour);
inline constexpr Field addressing = choice_field("addressing", choices::addressing);
inline constexpr Field filter = choice_field("filter", choices::filter);
inline constexpr Field normalised = flag_field("normalised");
inline constexpr Field sampler_properties = flag_field("with-properties");
inline constexpr Field constant_sampler =
    choice_field("constant-sampler", choices::constant_sampler);
inline constexpr Field float_coordinates = flag_field("float-coordinates");
// How far a sampled region starts before its origin, on every axis. It may end as far past the
// image.
inline constexpr Field back = offset_field("back", 8);
inline constexpr Field image_question = choice_field("what", choices::image_question);
inline constexpr Field sampler_question = choice_field("what", choices::sampler_question);

}  // namespace field

namespace mistake {
inline constexpr Mistake descriptor =
    dangerous("descriptor", any_error,
              "a size of zero, a pitch that breaks the rules, or too small a buffer");
// Drivers check these apart from the pixels of a region.
inline constexpr Mistake layer{.name = "layer",
                               .codes = {CL_INVALID_VALUE, CL_INVALID_VALUE},
                               .meaning = "a region past the last layer of an array",
                               .dangerous = true,
                               .special_case_of = &range};
inline constexpr Mistake unused_axis{
    .name = "unused-axis",
    .codes = {CL_INVALID_VALUE, CL_INVALID_VALUE},
    .meaning = "an origin or a size on an axis that the image lacks",
    .dangerous = true,
    .special_case_of = &range};
inline constexpr Mistake image_size{"image-size",
                                    {CL_INVALID_IMAGE_SIZE, CL_INVALID_IMAGE_DESCRIPTOR},
                                    "an image past the device's limits"};
inline constexpr Mistake unlisted_format{
    "unlisted-format",
    {CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR},
    "a format that the device does not list"};
inline constexpr Mistake format_mismatch =
    dangerous("format-mismatch", CL_IMAGE_FORMAT_MISMATCH, "a copy between images of two formats");
inline constexpr Mistake own_buffer = harmless(
    "own-buffer", CL_INVALID_MEM_OBJECT, "a copy between a 1D image buffer and its own buffer");
inline constexpr Mistake image_access =
    harmless("image-access", CL_INVALID_ARG_VALUE,
             "an image whose flags forbid what the kernel's qualifier asks");
}  // namespace mistake

namespace capability {
extern const Capability images, image_formats, images_over_buffers, pitch_alignment,
    pixel_alignment;
extern const Capability image_kernels, volume_writes, depth_images, read_write_images;
// Of each axis of each type.
const Capability& max_extent(Geometry geometry, u32 axis);
}  // namespace capability

namespace need {
inline constexpr Requirement images{&capability::images, Requirement::at_least, "it has no images"};
inline constexpr Requirement listed_format{&capability::image_formats, Requirement::lists,
                                           "it does not list the image's format"};
}  // namespace need

inline Triple triple_of(const Op& op, const field::Axes& axes) {
  return {op[*axes[0]], op[*axes[1]], op[*axes[2]]};
}
inline Format format_of(const Op& op) {
  return {op.as<u8>(field::order), op.as<u8>(field::channel)};
}

// In bytes, what the start of a buffer is sure to be aligned to; 0 if that is the driver's affair.
u64 pixel_alignment_of(Model& m, const Memory& buffer);
// In a format that may not keep every byte, any style but zeros stands for the one that it does.
Op with_safe_style(Op op, Format format);
// The pixels that a command names, in bytes. Notes what is wrong with them.
Region judge_region(Model& m, const Op& op, const Image& image, const field::Axes& origin);
// The bytes of a buffer that hold those pixels with no gaps. Notes if they are out of range.
Region judge_packed(Model& m, const Op& op, const Buffer& buffer, const Region& pixels);
void compare_image(Model& m, Handle& object);
void query_image_memory(Model& m, const Op& op, Handle& object);

}  // namespace clstress
