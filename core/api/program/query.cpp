// Queries of programs, builds, kernels and their arguments.
#include "core/api/program/query.hpp"

#include <ranges>

#include "core/api/object/object.hpp"
#include "core/api/program/checks.hpp"
#include "core/api/program/program.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

#define SYMBOL CLSTRESS_SYMBOL
constexpr std::array program_rows{
    SYMBOL(CL_PROGRAM_CONTEXT),
    SYMBOL(CL_PROGRAM_NUM_DEVICES),
    SYMBOL(CL_PROGRAM_DEVICES),
    SYMBOL(CL_PROGRAM_SOURCE),
    SYMBOL(CL_PROGRAM_NUM_KERNELS),
    SYMBOL(CL_PROGRAM_KERNEL_NAMES),
    SYMBOL(CL_PROGRAM_BUILD_STATUS),
    SYMBOL(CL_PROGRAM_BUILD_OPTIONS),
    SYMBOL(CL_PROGRAM_BINARY_TYPE),
    Symbol{"CL_BUILD_SUCCESS", static_cast<cl_uint>(CL_BUILD_SUCCESS)},
    Symbol{"CL_BUILD_NONE", static_cast<cl_uint>(CL_BUILD_NONE)},
    Symbol{"CL_BUILD_ERROR", static_cast<cl_uint>(CL_BUILD_ERROR)},
    Symbol{"CL_BUILD_IN_PROGRESS", static_cast<cl_uint>(CL_BUILD_IN_PROGRESS)},
    SYMBOL(CL_KERNEL_CONTEXT),
    SYMBOL(CL_KERNEL_PROGRAM),
    SYMBOL(CL_KERNEL_FUNCTION_NAME),
    SYMBOL(CL_KERNEL_NUM_ARGS),
    SYMBOL(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
    SYMBOL(CL_KERNEL_ARG_ACCESS_QUALIFIER),
    SYMBOL(CL_KERNEL_ARG_TYPE_QUALIFIER),
    SYMBOL(CL_KERNEL_ARG_TYPE_NAME),
    SYMBOL(CL_KERNEL_ARG_NAME),
    SYMBOL(CL_KERNEL_ARG_ADDRESS_GLOBAL),
    SYMBOL(CL_KERNEL_ARG_ADDRESS_LOCAL),
    SYMBOL(CL_KERNEL_ARG_ADDRESS_CONSTANT),
    SYMBOL(CL_KERNEL_ARG_ADDRESS_PRIVATE),
    SYMBOL(CL_KERNEL_ARG_ACCESS_NONE),
};
// In the order of ProgramObject::Stage, which has no type for one that failed.
constexpr std::array binary_type_rows{
    SYMBOL(CL_PROGRAM_BINARY_TYPE_NONE),
    SYMBOL(CL_PROGRAM_BINARY_TYPE_NONE),
    SYMBOL(CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT),
    SYMBOL(CL_PROGRAM_BINARY_TYPE_LIBRARY),
    SYMBOL(CL_PROGRAM_BINARY_TYPE_EXECUTABLE),
};
#undef SYMBOL
constexpr Symbols binary_types{binary_type_rows};

constexpr std::string_view answer_is_open = "the answer could be anything";

void expect_text(Model& m, const Function& check, const Handle& object, u32 name,
                 std::string text) {
  (void)m.mistake();
  m.check(check, {{Arg::slot, object.slot}, {name, program_symbols}, m.literal(std::move(text))});
}

void query_build(Model& m, const ProgramObject& program, ProgramQuestion question) {
  const Queries queries{CLSTRESS_CHECK(get_build_info), CLSTRESS_CHECK(expect_build_answer),
                        program_symbols};
  const bool loaded = program.creation == ProgramObject::from_binary;
  const bool built = program.stage != ProgramObject::unbuilt &&
                     (!loaded || program.stage == ProgramObject::executable);
  if (question == ProgramQuestion::binary_type) {
    // The table has no row for the binary of an executable that has yet to be built.
    Model::require(program.stage != ProgramObject::failed &&
                       (!loaded || program.stage != ProgramObject::unbuilt),
                   answer_is_open);
    queries.expect(m, program, CL_PROGRAM_BINARY_TYPE, sizeof(cl_uint),
                   {static_cast<u64>(binary_type_rows[program.stage].value), binary_types});
  } else if (question == ProgramQuestion::options) {
    Model::require(program.options.has_value(), answer_is_open);
    expect_text(m, CLSTRESS_CHECK(expect_build_text), program, CL_PROGRAM_BUILD_OPTIONS,
                *program.options);
  } else {
    const bool failed = program.stage == ProgramObject::failed;
    Model::require(!failed || program.options.has_value(), answer_is_open);
    queries.expect(m, program, CL_PROGRAM_BUILD_STATUS, sizeof(cl_int),
                   build_status(failed  ? CL_BUILD_ERROR
                                : built ? CL_BUILD_SUCCESS
                                        : CL_BUILD_NONE));
  }
}

void lower_query_program(Model& m, const Op& op) {
  require_one_device(m);
  const ProgramObject& program = m.get<ProgramObject>(op.id(field::program));
  const ProgramSource& source = program.source;
  const auto question = op.as<ProgramQuestion>(field::program_question);
  const auto answer = [&](u32 name, u64 size, Arg expected) {
    Queries{CLSTRESS_API(clGetProgramInfo), CLSTRESS_CHECK(expect_program_answer), program_symbols}
        .expect(m, program, name, size, expected);
  };
  const bool of_kernels =
      question == ProgramQuestion::kernel_count || question == ProgramQuestion::kernel_names;
  Model::require(!of_kernels || program.stage == ProgramObject::executable,
                 "only an executable has kernels");
  switch (question) {
    case ProgramQuestion::context:
      return answer(CL_PROGRAM_CONTEXT, sizeof(cl_context), Arg::context);
    case ProgramQuestion::device_count:
      return answer(CL_PROGRAM_NUM_DEVICES, sizeof(cl_uint), 1);
    case ProgramQuestion::device:
      return answer(CL_PROGRAM_DEVICES, sizeof(cl_device_id), Arg::device);
    case ProgramQuestion::source:
      Model::require(program.creation <= ProgramObject::from_source, answer_is_open);
      return expect_text(m, CLSTRESS_CHECK(expect_program_text), program, CL_PROGRAM_SOURCE,
                         source.text());
    case ProgramQuestion::kernel_count:
      return answer(CL_PROGRAM_NUM_KERNELS, sizeof(size_t), source.kernels);
    case ProgramQuestion::kernel_names: {
      const auto name = [&](u64 kernel) { return source.name(kernel); };
      return expect_text(m, CLSTRESS_CHECK(expect_kernel_names), program, CL_PROGRAM_KERNEL_NAMES,
                         joined(std::views::iota(u64{0}, source.kernels) |
                                    std::views::transform(name) | std::ranges::to<std::vector>(),
                                ";"));
    }
    default:
      return query_build(m, program, question);
  }
}

u64 local_bytes_asked(const KernelObject& kernel) {
  u64 sum = 0;
  for (const auto& [type, argument] :
       std::views::zip(kernel.program->source.arguments, kernel.arguments))
    sum += argument && type->passing == Passing::local ? argument->local_bytes : 0;
  return sum;
}

void lower_query_kernel(Model& m, const Op& op) {
  require_one_device(m);
  const KernelObject& kernel = m.get<KernelObject>(op.id(field::kernel));
  const ProgramSource& source = kernel.program->source;
  const auto answer = [&](u32 name, u64 size, Arg expected) {
    Queries{CLSTRESS_API(clGetKernelInfo), CLSTRESS_CHECK(expect_kernel_answer), program_symbols}
        .expect(m, kernel, name, size, expected);
  };
  const auto of_groups = [&](const Function& check, u64 expected) {
    (void)m.mistake();
    m.check(check, {{Arg::slot, kernel.slot}, expected});
  };
  switch (op.as<KernelQuestion>(field::kernel_question)) {
    case KernelQuestion::context:
      return answer(CL_KERNEL_CONTEXT, sizeof(cl_context), Arg::context);
    case KernelQuestion::program:
      return answer(CL_KERNEL_PROGRAM, sizeof(cl_program), {Arg::slot, kernel.program->slot});
    case KernelQuestion::name:
      return expect_text(m, CLSTRESS_CHECK(expect_kernel_text), kernel, CL_KERNEL_FUNCTION_NAME,
                         source.name(kernel.number));
    case KernelQuestion::arguments:
      return answer(CL_KERNEL_NUM_ARGS, sizeof(cl_uint), source.parameter_count());
    case KernelQuestion::required_size:
      return of_groups(CLSTRESS_CHECK(expect_required_size), source.required_size);
    case KernelQuestion::local_memory:
      return of_groups(CLSTRESS_CHECK(expect_local_memory), local_bytes_asked(kernel));
  }
}

u64 address_qualifier(Passing passing) {
  return passing == Passing::global     ? CL_KERNEL_ARG_ADDRESS_GLOBAL
         : passing == Passing::constant ? CL_KERNEL_ARG_ADDRESS_CONSTANT
         : passing == Passing::local    ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                        : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

void lower_query_argument(Model& m, const Op& op) {
  const KernelObject& kernel = m.get<KernelObject>(op.id(field::kernel));
  Model::require(kernel.program->has_argument_info,
                 "the program was not built from source with argument-info");
  const std::vector<KernelParameter> all = kernel.program->source.parameters(kernel.number);
  // The last copy lies furthest into the driver's tables.
  const auto found =
      std::ranges::find_last(all, op[field::argument] - 1, &KernelParameter::argument);
  Model::require(!found.empty(), "the kernel has no such argument");
  const KernelParameter& parameter = found.front();
  const Arg handle(Arg::slot, kernel.slot);
  const auto answer = [&](u32 name, u64 size, Arg expected) {
    m.check(CLSTRESS_CHECK(expect_argument_answer),
            {handle, {name, program_symbols}, size, expected, parameter.index});
  };
  const auto text = [&](u32 name, std::string_view expected) {
    m.check(CLSTRESS_CHECK(expect_argument_text),
            {handle, {name, program_symbols}, parameter.index, m.literal(std::string(expected))});
  };
  switch (op.as<ArgumentQuestion>(field::argument_question)) {
    case ArgumentQuestion::address:
      return answer(CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(cl_uint),
                    {address_qualifier(parameter.type->passing), program_symbols});
    case ArgumentQuestion::access:
      return answer(CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof(cl_uint),
                    {CL_KERNEL_ARG_ACCESS_NONE, program_symbols});
    case ArgumentQuestion::qualifiers:
      return answer(CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(cl_bitfield),
                    parameter.type->is_buffer() ? CL_KERNEL_ARG_TYPE_CONST : 0);
    case ArgumentQuestion::type:
      return text(CL_KERNEL_ARG_TYPE_NAME, parameter.type_name());
    case ArgumentQuestion::name:
      return text(CL_KERNEL_ARG_NAME, parameter.name());
  }
}

constexpr auto query_program_fields =
    field_list(field::program, field::program_question, field::invalid);
constexpr auto query_kernel_fields =
    field_list(field::kernel, field::kernel_question, field::invalid);
constexpr auto query_argument_fields =
    field_list(field::kernel, field::argument, field::argument_question);

}  // namespace

constinit const Symbols program_symbols{program_rows};

constinit const OpKind op::query_program =
    checked({"query-program", 8400, query_program_fields, lower_query_program});
constinit const OpKind op::query_kernel =
    checked({"query-kernel", 8500, query_kernel_fields, lower_query_kernel});
constinit const OpKind op::query_argument =
    checked({"query-argument", 8600, query_argument_fields, lower_query_argument});

}  // namespace clstress
