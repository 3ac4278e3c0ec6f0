#include "core/api/program/source.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "embedded/api/program/prelude.cl.hpp"

namespace clstress {
namespace {

constexpr u64 pointer_size = 8;

std::string declaration_of(const KernelParameter& parameter) {
  const std::string name = parameter.name();
  switch (parameter.type->passing) {
    case Passing::global:
      return "global const uchar *" + name;
    case Passing::constant:
      return "constant uchar *" + name;
    case Passing::local:
      return std::format("local uchar *{0}, uint {0}_size", name);
    default:
      return std::format("{} {}", parameter.type_name(), name);
  }
}

std::string kernel_text(const ProgramSource& source, u64 kernel) {
  std::string declarations;
  std::string fills;
  std::string reports = source.variable ? "  *to++ = launches++;\n" : "";
  const auto use_local = [&](std::string_view name, std::string_view size, u32 number) {
    const std::string operands = std::format("({}, {}, {})\n", name, size, 31 * number);
    fills += "  FILL" + operands;
    reports += "  PUT_DAMAGE" + operands;
  };
  for (const KernelParameter& parameter : source.parameters(kernel)) {
    const std::string name = parameter.name();
    declarations += ",\n    " + declaration_of(parameter);
    if (parameter.type->by_value()) {
      reports += std::format("  PUT({}, {})\n", name, parameter.reported);
    } else if (parameter.type->is_buffer()) {
      reports += std::format("  PUT_FIRST({})\n", name);
    } else {
      use_local(name, name + "_size", parameter.argument);
    }
  }
  if (source.local_array != 0) {
    fills.insert(0, std::format("  local uchar own[{}];\n", source.local_array));
    use_local("own", std::to_string(source.local_array), max_arguments_named);
  }
  if (!fills.empty()) fills += "  barrier(CLK_LOCAL_MEM_FENCE);\n";
  const std::string attribute =
      source.required_size == 0
          ? ""
          : std::format("__attribute__((reqd_work_group_size({}, 1, 1)))\n", source.required_size);
  return std::format(
      "\n{}kernel void {}(global uchar *reports, ulong offset{}) {{\n{}"
      "  if (get_local_id(0) != 0) return;\n"
      "  global uchar *to = reports + offset + get_group_id(0) * {};\n"
      "  *to++ = MARK + get_global_offset(0);\n{}}}\n",
      attribute, source.name(kernel), declarations, fills, source.report_size(), reports);
}

}  // namespace

std::string KernelParameter::name() const {
  return copy == 0 ? std::format("arg{}", argument + 1)
                   : std::format("arg{}_{}", argument + 1, copy);
}

std::string_view KernelParameter::type_name() const {
  return type->passing == Passing::element ? type->name : type->by_value() ? "record" : "uchar*";
}

std::string ProgramSource::name(u64 kernel) const {
  return std::string(name_length - 1, 'k') + kernel_letters[kernel % kernel_letters.size()];
}

std::vector<KernelParameter> ProgramSource::parameters(u64 kernel) const {
  std::vector<KernelParameter> all;
  u32 index = common_parameters;
  for (u32 copy = 0; copy < copies; ++copy) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto argument = static_cast<u32>((i + kernel) % arguments.size());
      const ParameterType& type = *arguments[argument];
      if (copy > 0 && !type.by_value()) continue;
      KernelParameter parameter{&type, argument,     copy,
                                index, pointer_size, type.is_buffer() ? 2U : 1U};
      if (type.passing == Passing::element) {
        parameter.size = type.element->argument_size();
        parameter.reported = type.element->size();
      } else if (type.passing == Passing::record) {
        parameter.size = (struct_size + struct_alignment - 1) / struct_alignment * struct_alignment;
        parameter.reported = struct_size;
      }
      all.push_back(parameter);
      index += type.passing == Passing::local ? 2 : 1;
    }
  }
  return all;
}

u32 ProgramSource::parameter_count() const {
  u32 count = common_parameters;
  for (const KernelParameter& parameter : parameters(0))
    count += parameter.type->passing == Passing::local ? 2 : 1;
  return count;
}

u64 ProgramSource::parameter_bytes() const {
  u64 most = 0;
  for (u64 kernel = 0; kernel < kernels; ++kernel) {
    u64 end = common_parameters * pointer_size;
    for (const KernelParameter& parameter : parameters(kernel)) {
      const Passing passing = parameter.type->passing;
      // The least limit is stated as 128 arguments of 1024 bytes, so a driver may give each a word.
      const u64 alignment =
          std::max(passing == Passing::record ? struct_alignment : parameter.size, pointer_size);
      end = (end + alignment - 1) / alignment * alignment + parameter.size;
      end += passing == Passing::local ? pointer_size : 0;
    }
    most = std::max(most, end);
  }
  return most;
}

u64 ProgramSource::report_size() const {
  u64 size = 1 + (variable ? 1 : 0) + (local_array != 0 ? 1 : 0);
  for (const KernelParameter& parameter : parameters(0)) size += parameter.reported;
  return size;
}

bool ProgramSource::has_doubles() const {
  return std::ranges::any_of(arguments, [](const ParameterType* type) {
    return type->element != nullptr && type->element->arithmetic == Arithmetic::double_precision;
  });
}

std::string ProgramSource::text() const {
  std::string out = has_doubles() ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
  out += embedded::api_program_prelude_cl;
  if (std::ranges::contains(arguments, Passing::record, &ParameterType::passing)) {
    out +=
        std::format("typedef struct __attribute__((aligned({}))) {{ uchar bytes[{}]; }} record;\n",
                    struct_alignment, struct_size);
  }
  if (variable) out += "global uchar launches;\n";
  for (u64 kernel = 0; kernel < kernels; ++kernel) out += kernel_text(*this, kernel);
  return out;
}

}  // namespace clstress
