// Creating kernel objects, and setting their arguments.
#include "core/api/program/arguments.hpp"

#include "core/api/program/checks.hpp"

namespace clstress {
namespace {

void lower_kernel(Model& m, const Op& op) {
  ProgramObject& program = m.get<ProgramObject>(op.id(field::program));
  const u64 number = op[field::kernel_number];
  const bool among_all = op.as<bool>(field::among_all);
  const bool built = program.stage == ProgramObject::executable;
  Model::require(built || !program.was_executable, "an earlier executable may or may not be left");
  m.flaw(mistake::not_built, !built);
  m.flaw(mistake::kernel_name, number >= program.source.kernels);
  const bool nameless = m.inject(mistake::null_pointer);
  const Mistake& made = m.mistake();
  Model::require(!among_all || m.flawless(), "among-all goes only with a valid call");
  const Id id = op.id(field::new_kernel);
  const Slot slot = m.slot(object::named_kernel, id);
  const Arg handle(Arg::slot, program.slot);
  const std::string name = program.source.name(number);
  if (among_all) {
    m.require_not_held("it releases a kernel while a command waits for a user event");
    m.call(CLSTRESS_CHECK(kernel_among_all), {handle, program.source.kernels, m.literal(name)},
           slot);
  } else {
    m.call(CLSTRESS_API(clCreateKernel), {handle, nameless ? Arg::null : m.text(name)}, slot, made);
  }
  m.may_build();
  if (!m.flawless()) return;
  KernelObject& kernel = m.define<KernelObject>(id, slot);
  kernel.program = &program;
  kernel.number = number;
  if (!std::exchange(program.had_kernels, true) && program.source.variable)
    m.add_storage(program.variable, {ByteMap(1, {}), 1});
}

void lower_clone_kernel(Model& m, const Op& op) {
  const KernelObject& original = m.get<KernelObject>(op.id(field::kernel));
  require_live_arguments(m, original);
  if (original.reports != 0) m.get<Buffer>(original.reports);
  m.need(need::version, 21);
  const bool null = m.inject(mistake::null_kernel);
  const Mistake& made = m.mistake();
  const Id id = op.id(field::new_kernel);
  const Slot slot = m.slot(object::named_kernel, id);
  m.call(CLSTRESS_API(clCloneKernel), {{Arg::slot, null ? 0 : original.slot}}, slot, made);
  m.may_build();
  if (null) return;
  KernelObject& clone = m.define<KernelObject>(id, slot);
  clone.program = original.program;
  clone.number = original.number;
  clone.arguments = original.arguments;
  clone.reports = original.reports;
  clone.offset = original.offset;
}

// A refused call must leave the argument as it was.
void set_wrongly(Model& m, const Op& op, const KernelObject& kernel,
                 const KernelParameter* parameter) {
  const Mistake& made = m.mistake();
  const Arg handle(Arg::slot, &made == &mistake::null_kernel ? 0 : kernel.slot);
  if (&made != &mistake::argument_size) {
    const u64 index = parameter == nullptr ? kernel.program->source.parameter_count() : 1;
    m.call(CLSTRESS_API(clSetKernelArg), {handle, index, sizeof(cl_ulong), m.sizes({0})}, 0, made);
    return;
  }
  // A byte too few, where that leaves some, and else twice as many.
  const bool shorter = parameter->size > 1 && op[field::seed] % 2 == 0;
  const u64 size = shorter ? parameter->size - 1 : 2 * parameter->size;
  const Buffer* buffer = m.find<Buffer>(op.id(field::argument_buffer));
  Model::require(parameter->type->by_value() || buffer != nullptr,
                 "only a value or a buffer can have the wrong size");
  m.call(CLSTRESS_API(clSetKernelArg),
         {handle, parameter->index, size,
          buffer != nullptr ? m.slots({buffer->slot, 0}) : m.bytes(data_of(op), size)},
         0, made);
}

void lower_set_argument(Model& m, const Op& op) {
  KernelObject& kernel = m.get<KernelObject>(op.id(field::kernel));
  Model::require(op[field::argument] > 0, "arguments count from 1");
  const u32 number = op.as<u32>(field::argument) - 1;
  const std::vector<KernelParameter> all = kernel.program->source.parameters(kernel.number);
  const auto found = std::ranges::find(all, number, &KernelParameter::argument);
  const KernelParameter* parameter = found != all.end() ? &*found : nullptr;
  const KernelObject::Argument argument{op.as<Style>(field::style), op[field::seed],
                                        op.id(field::argument_buffer), op[field::local_bytes],
                                        op.as<bool>(field::null_value)};
  const ParameterType& type = parameter != nullptr ? *parameter->type : parameter_types.front();
  if (argument.buffer != 0) m.get<Buffer>(argument.buffer);
  Model::require(type.is_buffer() ? argument.buffer == 0 || !argument.as_null_pointer
                                  : argument.buffer == 0 && !argument.as_null_pointer,
                 "only a global or constant argument takes a buffer or null-value, and not both");
  Model::require(
      argument.local_bytes == 1 || (argument.local_bytes > 1 && type.passing == Passing::local),
      "only a local argument takes local-bytes, and 1 or more");
  m.need(need::local_memory, argument.local_bytes);
  m.flaw(mistake::argument_index, parameter == nullptr);
  m.inject(mistake::argument_size);
  m.inject(mistake::null_kernel);
  if (op.is_invalid() || !m.flawless()) return set_wrongly(m, op, kernel, parameter);
  set_argument(m, kernel, number, argument);
  kernel.arguments.at(number) = argument;
}

constexpr auto kernel_fields = field_list(field::new_kernel, field::program, field::kernel_number,
                                          field::among_all, field::invalid, field::thread);
constexpr auto clone_kernel_fields = field_list(field::new_kernel, field::kernel, field::invalid);
constexpr auto set_argument_fields =
    field_list(field::kernel, field::argument, field::argument_buffer, field::null_value,
               field::local_bytes, field::style, field::seed, field::invalid, field::thread);

}  // namespace

void set_argument(Model& m, const KernelObject& kernel, u32 number,
                  const KernelObject::Argument& argument) {
  const auto set = [&](u64 index, u64 size, Arg value) {
    m.call(CLSTRESS_API(clSetKernelArg), {{Arg::slot, kernel.slot}, index, size, value});
  };
  for (const KernelParameter& parameter : kernel.program->source.parameters(kernel.number)) {
    if (parameter.argument != number) continue;
    if (parameter.type->by_value()) {
      set(parameter.index, parameter.size, m.bytes(value_of(argument, parameter), parameter.size));
    } else if (parameter.type->is_buffer()) {
      const Buffer* buffer = m.find<Buffer>(argument.buffer);
      set(parameter.index, sizeof(cl_mem),
          argument.as_null_pointer ? Arg::null : m.slots({buffer != nullptr ? buffer->slot : 0}));
    } else {
      set(parameter.index, argument.local_bytes, Arg::null);
      // Our kernels need little-endian order, so the low half of the word comes first.
      set(parameter.index + 1, sizeof(cl_uint), m.sizes({argument.local_bytes}));
    }
  }
}

void require_live_arguments(Model& m, const KernelObject& kernel) {
  for (const std::optional<KernelObject::Argument>& argument : kernel.arguments) {
    if (argument && argument->buffer != 0) m.get<Buffer>(argument->buffer);
  }
}

constinit const ObjectKind object::named_kernel{.name = "kernel",
                                                .c_type = "cl_kernel ",
                                                .prefix = "k",
                                                .stays_in_its_thread = true,
                                                .retain = &CLSTRESS_API(clRetainKernel),
                                                .release = &CLSTRESS_API(clReleaseKernel)};

constinit const OpKind op::kernel = checked({.name = "kernel",
                                             .rank = 6200,
                                             .fields = kernel_fields,
                                             .lower = lower_kernel,
                                             .standing = Standing::usual});
constinit const OpKind op::clone_kernel =
    checked({"clone-kernel", 6210, clone_kernel_fields, lower_clone_kernel});
constinit const OpKind op::set_argument =
    checked({"set-argument", 6220, set_argument_fields, lower_set_argument});

}  // namespace clstress
