#pragma once

#include <string>
#include <vector>

#include "core/api/kernel/types.hpp"

// The source of a case's programs. Each work-group of their kernels writes a report: the program's
// mark, its variable, every argument in turn, and whether its local array kept what was stored.
namespace clstress {

enum class Passing : u8 { none, element, record, global, constant, local };

struct ParameterType {
  std::string_view name;
  Passing passing = Passing::none;
  const ElementType* element = nullptr;

  [[nodiscard]] constexpr bool by_value() const {
    return passing == Passing::element || passing == Passing::record;
  }
  [[nodiscard]] constexpr bool is_buffer() const {
    return passing == Passing::global || passing == Passing::constant;
  }
};

// Each kind comes before the many vector types, since every type that shrinking tries costs a
// build. Without cl_khr_fp16 no argument can be a half.
inline constexpr auto parameter_types = [] {
  std::array<ParameterType, 5 + (scalars.size() - 1) * widths.size()> types{
      {{"none"},
       {"uchar", Passing::element, element_types.data()},
       {"struct", Passing::record},
       {"global", Passing::global},
       {"constant", Passing::constant},
       {"local", Passing::local}}};
  for (std::size_t i = 1; i + 5 < types.size(); ++i)
    types[i + 5] = {element_types[i].name, Passing::element, &element_types[i]};
  return types;
}();

inline constexpr u32 max_arguments_named = 6;
inline constexpr u32 max_parameters = 128;  // with their copies
inline constexpr std::string_view kernel_letters = "kmnpqrst";

// One parameter of a kernel. A `local` one is followed by another, which gives its size.
struct KernelParameter {
  const ParameterType* type;
  u32 argument;  // which of the program's it is a copy of, from 0
  u32 copy;
  u32 index;     // for clSetKernelArg
  u64 size;      // the same, unless it is local
  u64 reported;  // the bytes that it has in the report

  [[nodiscard]] std::string name() const;
  // As clGetKernelArgInfo has it.
  [[nodiscard]] std::string_view type_name() const;
};

struct ProgramSource {
  // Every kernel starts with the buffer for its reports, and their offset in that.
  static constexpr u32 common_parameters = 2;

  std::vector<const ParameterType*> arguments;
  u64 struct_size = 1;
  u64 struct_alignment = 1;
  u64 copies = 1;  // of each argument that is passed by value
  u64 name_length = 1;
  u64 kernels = 1;
  u64 required_size = 0;
  u64 local_array = 0;
  bool variable = false;

  // Long names differ only at their end.
  [[nodiscard]] std::string name(u64 kernel) const;
  // Each kernel starts at another argument, and so has a layout of its own.
  [[nodiscard]] std::vector<KernelParameter> parameters(u64 kernel) const;
  [[nodiscard]] u32 parameter_count() const;
  // Of the kernel that needs most, with its padding.
  [[nodiscard]] u64 parameter_bytes() const;
  [[nodiscard]] u64 report_size() const;
  [[nodiscard]] bool has_doubles() const;
  [[nodiscard]] std::string text() const;
};

}  // namespace clstress
