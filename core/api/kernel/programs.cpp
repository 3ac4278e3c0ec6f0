#include "core/api/kernel/programs.hpp"

#include <cctype>
#include <format>

#include "core/api/kernel/checks.hpp"
#include "core/api/kernel/kernel.hpp"
#include "embedded/api/kernel/device_enqueue.cl.hpp"
#include "embedded/api/kernel/probe.cl.hpp"

namespace clstress {
namespace {

// The statement that stores `value`, of the type, as element i of dst.
std::string store_statement(const ElementType& type, std::string_view value,
                            std::string_view lanes) {
  if (type.arithmetic == Arithmetic::record) {
    return std::format("{{ dst[to + i].a = {0}.a; dst[to + i].b = {0}.b; }}", value);
  }
  if (type.arithmetic == Arithmetic::half) {
    return std::format("vstore_half{}({}, to + i, dst);", lanes, value);
  }
  if (type.width == 3) return std::format("vstore3({}, to + i, dst);", value);
  return std::format("dst[to + i] = {};", value);
}

template <bool copies>
std::string typed_name(u32 kernel) {
  return std::format("{}_{}", copies ? "copy" : "store", element_types[kernel].name);
}

template <bool copies>
std::string typed_source(u32 kernel) {
  const ElementType& type = element_types[kernel];
  const bool half = type.arithmetic == Arithmetic::half;
  const std::string_view lanes = type.name.substr(type.scalar.size());
  std::string preamble;
  std::string element(type.name);
  if (type.arithmetic == Arithmetic::double_precision) {
    preamble = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  } else if (type.arithmetic == Arithmetic::record) {
    preamble = "typedef struct { int a; float b; } pair;\n";
    element = "pair";
  }
  const std::string pointee = half || type.width == 3 ? std::string(type.scalar) : element;

  std::string input;
  std::string value;
  if (copies) {
    input = std::format("global const {} *src, ulong from", pointee);
    value = half              ? std::format("vload_half{}(from + i, src)", lanes)
            : type.width == 3 ? "vload3(from + i, src)"
                              : "src[from + i]";
  } else {
    // Without cl_khr_fp16 an argument cannot be a half, so its bits travel as ushort.
    input = half ? std::format("ushort{} value", lanes) : element + " value";
    value = half ? std::format("vload_half{}(0, (const half *)&value)", lanes) : "value";
  }
  return std::format(
      "{}kernel void {}(global {} *dst, ulong to, ulong count, {}) {{\n"
      "  size_t i = get_global_id(0);\n"
      "  if (i < count) {}\n"
      "}}\n",
      preamble, typed_name<copies>(kernel), pointee, input, store_statement(type, value, lanes));
}

bool has_type(const DeviceInfo& device, u32 kernel) {
  return device.has(capability::doubles) ||
         element_types[kernel].arithmetic != Arithmetic::double_precision;
}

std::string probe_source(u32 /*kernel*/) {
  std::string text = std::format(
      "enum {{ FAILED = {}, LAUNCHES = {}, CHOSEN = {}, DETAILS = {}, DETAIL_WORDS = {}, COUNTS = "
      "{} }};\nenum {{",
      +c::FAILED, +c::LAUNCHES, +c::CHOSEN, +c::DETAILS, +c::DETAIL_WORDS, +c::COUNTS);
  for (const std::string_view function : c::probed) {
    text += "\n  ";
    for (const char letter : function) text += static_cast<char>(std::toupper(letter));
    text += ',';
  }
  return text + "\n};\n\n" + embedded::api_kernel_probe_cl;
}

std::string probe_name(u32 /*kernel*/) { return "probe"; }

}  // namespace

namespace program {
constinit const Program copy{element_types.size(), typed_name<true>, typed_source<true>, has_type};
constinit const Program store{element_types.size(), typed_name<false>, typed_source<false>,
                              has_type};
constinit const Program probe{1, probe_name, probe_source};
constinit const Program beyond_probe{1, probe_name,
                                     [](u32) { return "#define BEYOND\n" + probe_source(0); }};
constinit const Program modern_probe{
    .kernels = 1, .name = probe_name, .source = probe_source, .opencl_c_2 = true};
constinit const Program device_enqueue{
    .kernels = 1,
    .name = [](u32) { return std::string("parent"); },
    .source = [](u32) { return probe_source(0) + embedded::api_kernel_device_enqueue_cl; },
    .opencl_c_2 = true,
    .needs_device_queue = true};
}  // namespace program

}  // namespace clstress
