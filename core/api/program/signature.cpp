// The source that a `program` operation describes, and what that asks of a device.
#include <bit>

#include "core/api/program/program.hpp"

namespace clstress {
namespace {

constexpr Requirement variables{&capability::program_variables, Requirement::at_least,
                                "it has no program-scope variables"};
constexpr Requirement parameter_bytes{&capability::max_parameter_bytes, Requirement::at_least,
                                      "a kernel's arguments are past its limit"};
constexpr Requirement constant_arguments{&capability::max_constant_arguments, Requirement::at_least,
                                         "a kernel has too many constant arguments for it"};

}  // namespace

ProgramSource source_of(const Op& program) {
  ProgramSource source{.arguments = {},
                       .struct_size = program[field::struct_size],
                       .struct_alignment = program[field::struct_alignment],
                       .copies = program[field::copies],
                       .name_length = program[field::name_length],
                       .kernels = program[field::kernels],
                       .required_size = program[field::required_size],
                       .local_array = program[field::local_array],
                       .variable = program.as<bool>(field::variable)};
  for (std::size_t i = 0; i < field::parameters.size(); ++i) {
    const u64 type = program[field::parameters[i]];
    if (type == 0) continue;
    Model::require(source.arguments.size() == i,
                   "the arguments must start at arg1, and have no gaps");
    source.arguments.push_back(&parameter_types[type]);
  }
  Model::require(
      std::min({source.struct_size, source.copies, source.name_length, source.kernels}) > 0,
      "struct-size, copies, name-length and kernels must be 1 or more");
  Model::require(std::has_single_bit(source.struct_alignment),
                 "struct-alignment must be a power of two");
  Model::require(source.copies * source.arguments.size() <= max_parameters,
                 "a kernel has more than the limit of 128 arguments");
  return source;
}

void need_for(Model& m, const ProgramSource& source) {
  m.need(need::kernels);
  m.need(need::doubles, source.has_doubles() ? 1 : 0);
  m.need(variables, source.variable ? 1 : 0);
  m.need(parameter_bytes, source.parameter_bytes());
  m.need(constant_arguments,
         std::ranges::count(source.arguments, Passing::constant, &ParameterType::passing));
  m.need(need::local_memory, source.local_array + local_memory_margin);
  m.need(need::group, source.required_size);
  m.need(need::local[0], source.required_size);
}

}  // namespace clstress
