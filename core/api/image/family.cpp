#include <format>

#include "core/api/families.hpp"
#include "core/api/image/checks.hpp"
#include "core/api/image/image.hpp"
#include "core/api/image/simpler.hpp"
#include "embedded/api/image/checks.hpp.hpp"

namespace clstress {
namespace {

std::array<Symbol, 4> arguments_for(u64 member) {
  const Listing entry = Listing::of(member);
  return {type_of(entry.geometry).symbol, usages[static_cast<std::size_t>(entry.usage)],
          entry.format.order().symbol, entry.format.channel().symbol};
}

int is_listed(u64 member) {
  const auto [type, usage, order, channel] = arguments_for(member);
  return c::lists_format(static_cast<cl_uint>(type.value), usage.value,
                         static_cast<cl_uint>(order.value), static_cast<cl_uint>(channel.value));
}

std::string spell_is_listed(u64 member) {
  const auto [type, usage, order, channel] = arguments_for(member);
  return std::format("lists_format({}, {}, {}, {})", type.name, usage.name, order.name,
                     channel.name);
}

// The assumed limits are the least that the specification allows.
constinit const Capability max_width{"max_image_width",
                                     CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE2D_MAX_WIDTH, 0)), 8192};
constinit const Capability max_height{
    "max_image_height", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT, 0)), 8192};
constinit const std::array<Capability, 3> max_volume{
    {{"max_image_3d/0", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE3D_MAX_WIDTH, 0)), 2048},
     {"max_image_3d/1", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT, 0)), 2048},
     {"max_image_3d/2", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE3D_MAX_DEPTH, 0)), 2048}}};
constinit const Capability max_layers{
    "max_image_layers", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, 0)), 2048};
constinit const Capability max_buffer_pixels{
    "max_image_buffer", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, 0)), 65536};

}  // namespace

namespace capability {

constinit const Capability images =
    flag_capability("images", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE_SUPPORT, 0)), true);
constinit const Capability image_formats{.key = "image_formats",
                                         .measure = CLSTRESS_MEASURE(is_listed(member)),
                                         .assumed = 0,
                                         .members = Listing::count,
                                         .spell_test = spell_is_listed};
constinit const Capability images_over_buffers = flag_capability(
    "images_over_buffers",
    CLSTRESS_MEASURE(device_says(CL_DEVICE_EXTENSIONS, "cl_khr_image2d_from_buffer")), true);
constinit const Capability pitch_alignment{
    "image_pitch_alignment", CLSTRESS_MEASURE(alignment_in_pixels(CL_DEVICE_IMAGE_PITCH_ALIGNMENT)),
    1};
constinit const Capability pixel_alignment{
    "image_base_alignment",
    CLSTRESS_MEASURE(alignment_in_pixels(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT)), 1};
constinit const Capability image_kernels = flag_capability(
    "image_kernels", CLSTRESS_MEASURE(limit(CL_DEVICE_IMAGE_SUPPORT, 0) && runs_our_kernels()),
    true);
constinit const Capability volume_writes = flag_capability(
    "image_3d_writes",
    CLSTRESS_MEASURE(device_says(CL_DEVICE_EXTENSIONS, "cl_khr_3d_image_writes")), true);
constinit const Capability depth_images = flag_capability(
    "depth_images", CLSTRESS_MEASURE(device_says(CL_DEVICE_EXTENSIONS, "cl_khr_depth_images")),
    true);
constinit const Capability read_write_images = flag_capability(
    "read_write_images",
    CLSTRESS_MEASURE(opencl_version >= 20 && limit(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, 0)), true);

const Capability& max_extent(Geometry geometry, u32 axis) {
  if (geometry == Geometry::volume) return max_volume[axis];
  if (geometry == Geometry::line_buffer) return max_buffer_pixels;
  return type_of(geometry).is_layer_axis(axis) ? max_layers : axis == 0 ? max_width : max_height;
}

}  // namespace capability

constinit const Family family::image{
    .operations = {&op::image, &op::image_over, &op::sampler, &op::query_image, &op::query_sampler,
                   &op::fill_image, &op::write_image, &op::read_image, &op::copy_image,
                   &op::image_to_buffer, &op::buffer_to_image, &op::map_image,
                   &op::kernel_read_image, &op::kernel_write_image, &op::kernel_move_pixels,
                   &op::kernel_query_image},
    .objects = {&object::image, &object::sampler},
    .mistakes = {&mistake::descriptor, &mistake::layer, &mistake::unused_axis, &mistake::image_size,
                 &mistake::unlisted_format, &mistake::format_mismatch, &mistake::own_buffer,
                 &mistake::image_access},
    .capabilities = {&capability::images, &capability::image_formats,
                     &capability::images_over_buffers, &capability::pitch_alignment,
                     &capability::pixel_alignment, &capability::image_kernels,
                     &capability::volume_writes, &capability::depth_images,
                     &capability::read_write_images, &max_width, &max_height, max_volume.data(),
                     &max_volume[1], &max_volume[2], &max_layers, &max_buffer_pixels},
    .simpler_forms = {{Pass::structural, pass::use_simpler_formats},
                      {Pass::structural, pass::use_simpler_images},
                      {Pass::structural, pass::use_smaller_images},
                      {Pass::structural, pass::split_pixel_moves}},
    .theories = {theory::final_pixel_copy_is_wrong},
    .checks = embedded::api_image_checks_hpp};

}  // namespace clstress
