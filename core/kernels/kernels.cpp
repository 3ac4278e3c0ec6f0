#include "core/kernels/kernels.hpp"

#include <fmt/format.h>

#include <cctype>

#include "embedded/device_enqueue.cl.hpp"
#include "embedded/probe.cl.hpp"

namespace clstress {
namespace {

// The statement that stores `value`, of the type, as element i of dst.
std::string store(const ElementType& type, std::string_view value, std::string_view lanes) {
  if (type.arithmetic == Arithmetic::record) {
    return fmt::format("{{ dst[to + i].a = {0}.a; dst[to + i].b = {0}.b; }}", value);
  }
  if (type.arithmetic == Arithmetic::half) {
    return fmt::format("vstore_half{}({}, to + i, dst);", lanes, value);
  }
  if (type.width == 3) return fmt::format("vstore3({}, to + i, dst);", value);
  return fmt::format("dst[to + i] = {};", value);
}

std::string typed_source(KernelId kernel) {
  const ElementType& type = element_types[kernel.type];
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
  if (kernel.family == Family::copy) {
    input = fmt::format("global const {} *src, ulong from", pointee);
    value = half              ? fmt::format("vload_half{}(from + i, src)", lanes)
            : type.width == 3 ? "vload3(from + i, src)"
                              : "src[from + i]";
  } else {
    // Without cl_khr_fp16 an argument cannot be a half, so its bits travel as ushort.
    input = half ? fmt::format("ushort{} value", lanes) : element + " value";
    value = half ? fmt::format("vload_half{}(0, (const half *)&value)", lanes) : "value";
  }
  return fmt::format(
      "{}kernel void {}(global {} *dst, ulong to, ulong count, {}) {{\n"
      "  size_t i = get_global_id(0);\n"
      "  if (i < count) {}\n"
      "}}\n",
      preamble, kernel_name(kernel), pointee, input, store(type, value, lanes));
}

std::string check_numbers() {
  std::string text = "enum {";
  for (const std::string_view check : report::checks) {
    text += "\n  ";
    for (const char c : check) text += static_cast<char>(std::toupper(c));
    text += ',';
  }
  return text + "\n};\n\n";
}

}  // namespace

std::string report::layout() {
  return fmt::format(
      "enum {{ FAILED = {}, LAUNCHES = {}, CHOSEN = {}, DETAILS = {}, DETAIL_WORDS = {}, COUNTS = "
      "{} }};\n",
      failed, launches, chosen, details, detail_words, counts);
}

std::string kernel_name(KernelId kernel) {
  if (!is_typed(kernel.family)) return kernel.family == Family::device_enqueue ? "parent" : "probe";
  return fmt::format("{}_{}", kernel.family == Family::copy ? "copy" : "store",
                     element_types[kernel.type].name);
}

std::string kernel_source(KernelId kernel) {
  if (is_typed(kernel.family)) return typed_source(kernel);
  std::string source = report::layout() + check_numbers() + embedded::probe_cl;
  if (kernel.family == Family::beyond_probe) source.insert(0, "#define BEYOND\n");
  if (kernel.family == Family::device_enqueue) source += embedded::device_enqueue_cl;
  return source;
}

}  // namespace clstress
