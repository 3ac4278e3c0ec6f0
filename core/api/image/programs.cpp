#include "core/api/image/programs.hpp"

#include <format>

#include "embedded/api/image/pixels.cl.hpp"

namespace clstress {
namespace {

constexpr Requirement writes_volumes{&capability::volume_writes, Requirement::at_least,
                                     "its kernels cannot write 3D images"};
constexpr Requirement has_depth{&capability::depth_images, Requirement::at_least,
                                "its kernels cannot use depth images"};

struct Parameter {
  std::string_view name;  // of its type in OpenCL C, less the _t
  Geometry geometry;
  std::string_view lanes;  // of a four-vector, that make its coordinates
  bool is_depth = false;
};
// The one that takes no sampler is last.
constexpr auto parameters = std::to_array<Parameter>({
    {"image2d", Geometry::plane, "xy"},
    {"image1d", Geometry::line, "x"},
    {"image3d", Geometry::volume, "xyzw"},
    {"image1d_array", Geometry::line_array, "xy"},
    {"image2d_array", Geometry::plane_array, "xyzw"},
    {"image2d_depth", Geometry::plane, "xy", true},
    {"image2d_array_depth", Geometry::plane_array, "xyzw", true},
    {"image1d_buffer", Geometry::line_buffer, "x"},
});

enum class Form : u8 { read, sample, sample_constant, write, move, describe };
constexpr auto form_names = words("read", "sample", "sample_constant", "write", "move", "describe");

constexpr bool writes(Form form) { return form == Form::write || form == Form::move; }

template <Form form>
std::string form_name(u32 kernel) {
  return std::format("{}_{}", form_names[static_cast<std::size_t>(form)], parameters[kernel].name);
}

template <Form form>
bool form_suits(const DeviceInfo& device, u32 kernel) {
  const Parameter& image = parameters[kernel];
  return (!image.is_depth || device.has(capability::depth_images)) &&
         (image.geometry != Geometry::volume || !writes(form) ||
          device.has(capability::volume_writes));
}

// A statement that sets `colour`. format.w is 1 for float coordinates.
std::string sampled(const Parameter& image, std::string_view sampler) {
  const ImageType& type = type_of(image.geometry);
  // A layer is rounded to the nearest, and any other coordinate down.
  const auto centre = [&](u32 axis) {
    return axis < type.axes && !type.is_layer_axis(axis) ? "0.5f" : "0";
  };
  return std::format(
      "colour = format.w % 2 ? SAMPLE_{0}(format.y, image, {1}, (convert_float4(at) + "
      "(float4)({3}, {4}, {5}, 0)).{2})\n"
      "                        : SAMPLE_{0}(format.y, image, {1}, at.{2});",
      image.is_depth ? "DEPTH" : "COLOUR", sampler, image.lanes, centre(0), centre(1), centre(2));
}

// The chain of conditions that gives the host's number for one of the kernel language's.
template <typename Rows>
std::string as_host_number(std::string_view variable, const Rows& rows, auto is_defined) {
  std::string text;
  for (const auto& row : rows) {
    if (is_defined(row))
      text += std::format("{} == CLK{} ? {}\n    : ", variable, row.symbol.name.substr(2),
                          row.symbol.value);
  }
  return text + "1";
}

std::string description(const Parameter& image) {
  const ImageType& type = type_of(image.geometry);
  const u32 axes = type.axes - (type.is_array ? 1 : 0);
  const auto only = [](bool has, std::string_view call) { return has ? call : "0"; };
  return std::format(
      "  int order = get_image_channel_order(image), channel = "
      "get_image_channel_data_type(image);\n"
      "  out[0] = get_image_width(image);\n  out[1] = {};\n  out[2] = {};\n  out[3] = {};\n"
      "  out[4] = {};\n  out[5] = {};\n  out[6] = {};\n  out[7] = {};\n  out[8] = {};\n",
      only(axes > 1, "get_image_height(image)"), only(axes > 2, "get_image_depth(image)"),
      only(type.is_array, "(uint)get_image_array_size(image)"),
      as_host_number("order", channel_orders,
                     [](const ChannelOrder& row) { return row.in_opencl_1; }),
      as_host_number("channel", channel_types,
                     [](const ChannelType& row) { return row.packed[3] == 0; }),
      only(axes > 1, "get_image_dim(image).x"), only(axes > 1, "get_image_dim(image).y"),
      only(axes > 2, "get_image_dim(image).z"));
}

template <Form form>
std::string form_source(u32 kernel) {
  const Parameter& image = parameters[kernel];
  const std::string_view family = image.is_depth ? "DEPTH" : "COLOUR";
  std::string text;
  if (image.is_depth) text += "#pragma OPENCL EXTENSION cl_khr_depth_images : enable\n";
  if (image.geometry == Geometry::volume && writes(form))
    text += "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n";
  if (form == Form::describe) {
    return text + std::format("kernel void {}(read_only {}_t image, global uint *out) {{\n{}}}\n",
                              form_name<form>(kernel), image.name, description(image));
  }

  constexpr std::string_view pixel = "bytes + offset + (size_t)item * format.x";
  std::string more = "global uchar *bytes, ulong offset, int4 shifts, int4 widths";
  std::string body;
  if (form == Form::move) {
    more = "int4 source";
    body =
        std::format("  colour = READ_{0}(format.y, image, place_of(item, source, region).{1});\n",
                    family, image.lanes);
  } else if (form == Form::write) {
    body = std::format("  colour = load_pixel({}, shifts, widths, format);\n", pixel);
  } else if (form == Form::read) {
    body = std::format("  colour = READ_{}(format.y, image, at.{});\n", family, image.lanes);
  } else if (form == Form::sample) {
    more += ", sampler_t sampler";
    body = std::format("  {}\n", sampled(image, "sampler"));
  } else {
    // format.w / 2 is the addressing mode.
    for (u32 number = 0; const char* mode : {"NONE", "CLAMP_TO_EDGE", "CLAMP"}) {
      body += std::format(
          "  const sampler_t with_{0} = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST | "
          "CLK_ADDRESS_{0};\n"
          "  if (format.w / 2 == {1}) {2}\n",
          mode, number++, sampled(image, std::format("with_{}", mode)));
    }
  }
  body += writes(form)
              ? std::format("  WRITE_{}(format.y, image, at.{}, colour);\n", family, image.lanes)
              : std::format("  store_pixel({}, colour, shifts, widths, format);\n", pixel);
  return text + embedded::api_image_pixels_cl +
         std::format(
             "// The hint spares a compiler the seconds that it takes to vectorize this.\n"
             "__attribute__((vec_type_hint(uint4)))\n"
             "kernel void {}({} {}_t image, int4 origin, int4 region, int4 format,\n    {}) {{\n"
             "  int item = get_global_id(0);\n"
             "  if (item >= region.w) return;\n"
             "  int4 at = place_of(item, origin, region);\n"
             "  uint4 colour = 0;\n{}}}\n",
             form_name<form>(kernel),
             form == Form::move    ? "read_write"
             : form == Form::write ? "write_only"
                                   : "read_only",
             image.name, more, body);
}

template <Form form>
constexpr Program program_of() {
  const bool samples = form == Form::sample || form == Form::sample_constant;
  return {parameters.size() - (samples ? 1 : 0), form_name<form>, form_source<form>,
          form_suits<form>, form == Form::move};
}

}  // namespace

namespace program {
constinit const Program read_pixels = program_of<Form::read>();
constinit const Program sample_pixels = program_of<Form::sample>();
constinit const Program sample_pixels_constantly = program_of<Form::sample_constant>();
constinit const Program write_pixels = program_of<Form::write>();
constinit const Program move_pixels = program_of<Form::move>();
constinit const Program describe_image = program_of<Form::describe>();
}  // namespace program

KernelId image_kernel(Model& m, const Program& program, const Image& image) {
  const bool is_depth = image.format.has_order(CL_DEPTH);
  const auto found = std::ranges::find_if(parameters, [&](const Parameter& parameter) {
    return parameter.geometry == image.geometry && parameter.is_depth == is_depth;
  });
  const auto index = static_cast<u32>(found - parameters.begin());
  Model::require(index < program.kernels, "a 1D image buffer takes no sampler");
  m.need(need::kernels);
  if (is_depth) m.need(has_depth);
  if (image.geometry == Geometry::volume &&
      (&program == &program::write_pixels || &program == &program::move_pixels))
    m.need(writes_volumes);
  return {&program, index};
}

}  // namespace clstress
