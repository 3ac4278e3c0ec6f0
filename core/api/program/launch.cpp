// Launches of a case's own kernels, and of a function of the host.
#include "core/api/program/arguments.hpp"
#include "core/api/program/checks.hpp"
#include "core/model/command.hpp"

namespace clstress {
namespace {

constexpr Requirement constant_bytes{&capability::max_constant_bytes, Requirement::at_least,
                                     "a constant buffer is past its limit"};
constexpr Requirement runs_native_kernels{&capability::native_kernels, Requirement::at_least,
                                          "it has no native kernels"};

// The model holds no bytes, only places in the table of data.
Content one_byte(u8 value) {
  static const std::array<Content, 256> places = [] {
    std::array<Content, 256> found;
    for (u64 seed = 0, left = found.size(); left > 0; ++seed) {
      const Content content = Content::data(Style::noise, seed);
      if (found[content.at(0)].known()) continue;
      found[content.at(0)] = content;
      --left;
    }
    return found;
  }();
  return places[value];
}

// What one work-group writes. See source.hpp.
class GroupReport {
 public:
  void add(u8 byte) { parts_.push_back({1, one_byte(byte)}); }
  void add_first_byte_of(const Memory& buffer) { parts_.push_back({1, {}, &buffer}); }
  void add(const KernelParameter& parameter, Content value) {
    const ElementType* element = parameter.type->element;
    const bool floats = element != nullptr && element->arithmetic != Arithmetic::integer;
    parts_.push_back({parameter.reported,
                      value,
                      nullptr,
                      {.float_size = static_cast<u8>(floats ? element->scalar_size : 0)}});
  }

  void operator()(Model& m, u64 /*group*/, u64 to, std::vector<Piece>& out) const {
    for (const Part& part : parts_) {
      const Piece piece{to, part.size, part.content};
      if (part.buffer != nullptr) {
        m.read(*part.buffer, 0, 1, to, out);
      } else if (part.fidelity.is_full()) {
        out.push_back(piece);
      } else {
        out.append_range(part.fidelity.filter({&piece, 1}, to));
      }
      to += part.size;
    }
  }

 private:
  struct Part {
    u64 size;
    Content content;
    const Memory* buffer = nullptr;
    Fidelity fidelity = {};
  };
  std::vector<Part> parts_;
};

// Declares what the kernel reads and needs, given all of its arguments, and then what it writes.
void declare_launch(Model& m, Command& command, const KernelObject& kernel, const Region& reports,
                    u64 first_id) {
  const ProgramObject& program = *kernel.program;
  const ProgramSource& source = program.source;
  GroupReport report;
  std::vector<const Buffer*> inputs;
  u64 local_bytes = source.local_array + local_memory_margin;
  report.add(static_cast<u8>(program.mark + first_id));
  if (source.variable) report.add(program.launches);
  for (const KernelParameter& parameter : source.parameters(kernel.number)) {
    const KernelObject::Argument argument =
        kernel.arguments[parameter.argument].value_or(KernelObject::Argument{});
    if (parameter.type->by_value()) {
      report.add(parameter, value_of(argument, parameter));
    } else if (!parameter.type->is_buffer()) {
      local_bytes += argument.local_bytes + local_memory_margin;
      report.add(0);
    } else if (const Buffer* buffer = m.find<Buffer>(argument.buffer)) {
      Model::require(buffer->storage != reports.memory->storage,
                     "a kernel may not be given the allocation that it writes a second time");
      Model::require((buffer->flags & CL_MEM_WRITE_ONLY) == 0,
                     "a kernel may not read a write-only buffer");
      if (parameter.type->passing == Passing::constant) m.need(constant_bytes, buffer->size);
      inputs.push_back(buffer);
      report.add(0);
      report.add_first_byte_of(*buffer);
    } else {
      report.add(0xFF);
      report.add(0);
    }
  }
  if (source.local_array != 0) report.add(0);
  m.need(need::local_memory, local_bytes);
  m.plan.work_items += reports.rect.rows() * (reports.rect.region[0] + local_bytes);
  command.does({.target = reports, .source = {}, .gather = std::move(report)});
  for (const Buffer* buffer : inputs) command.reads(Region::line(*buffer, 0, 1));
  if (source.variable) command.moves(program.variable);
}

// Sets what the case has not, and what differs from the last launch. All else is kept.
void complete_arguments(Model& m, KernelObject& kernel, const Buffer& reports, u64 offset) {
  const Arg handle(Arg::slot, kernel.slot);
  if (std::exchange(kernel.reports, reports.id) != reports.id)
    m.call(CLSTRESS_API(clSetKernelArg), {handle, 0, sizeof(cl_mem), m.slots({reports.slot})});
  if (std::exchange(kernel.offset, offset) != offset)
    m.call(CLSTRESS_API(clSetKernelArg), {handle, 1, sizeof(cl_ulong), m.sizes({offset})});
  const auto named = std::span(kernel.arguments).first(kernel.program->source.arguments.size());
  if (m.inject(mistake::unset_argument)) {
    Model::require(
        std::ranges::contains(named, false, &std::optional<KernelObject::Argument>::has_value),
        "every argument has been set");
    return;
  }
  for (u32 number = 0; number < named.size(); ++number) {
    if (!named[number])
      set_argument(m, kernel, number,
                   named[number].emplace(KernelObject::Argument{.seed = number}));
  }
}

void lower_launch(Model& m, const Op& op) {
  const bool task = op.as<bool>(field::task);
  Command command(m, op, task ? CL_COMMAND_TASK : CL_COMMAND_NDRANGE_KERNEL);
  KernelObject& original = m.get<KernelObject>(op.id(field::kernel));
  const ProgramSource& source = original.program->source;
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const u64 offset = op[field::offset];
  const u64 groups = op[field::groups];
  const u64 local = op[field::local_size[0]];
  const u64 first_id = op[field::global_offset[0]];
  const Region reports{&buffer, {{offset, 0, 0}, {source.report_size(), groups, 1}, 0, 0}};
  Model::require(groups > 0 && local > 0 && (!task || groups * local == 1),
                 "it needs a work-item, and a task has just one");
  Model::require(first_id <= (task ? 0 : MiB), "offset-x is at most 2^20, and a task has none");
  Model::require(groups == 1 || !source.variable,
                 "several work-groups would race for the program's variable");
  Model::require(reports.rect.end() <= buffer.size, "a kernel may not reach outside its buffer");
  Model::require((buffer.flags & CL_MEM_READ_ONLY) == 0,
                 "a kernel may not write a read-only buffer");
  require_live_arguments(m, original);
  m.need(need::group, local);
  m.need(need::local[0], local);
  m.flaw(mistake::required_size, source.required_size != 0 && local != source.required_size);
  const bool unbuilt = command.queue().device != 0 && original.program->for_first_device;
  Model::require(!unbuilt || !m.context.of_sub_devices,
                 "a build for one sub-device may or may not serve another");
  m.flaw(mistake::unbuilt_device, unbuilt);
  m.plan.work_items += groups * local * 16;

  // On a copy, since the model may yet refuse the command.
  KernelObject kernel = original;
  complete_arguments(m, kernel, buffer, offset);
  declare_launch(m, command, kernel, reports, first_id);
  if (local > 1 && m.flawless())
    m.check(CLSTRESS_CHECK(require_group), {{Arg::slot, kernel.slot}, local});
  const Arg handle(Arg::slot, m.inject(mistake::null_kernel) ? 0 : kernel.slot);
  const bool valid =
      task ? command.enqueue(CLSTRESS_API(clEnqueueTask), {handle})
           : command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel),
                             {handle, 1, first_id != 0 ? m.sizes({first_id}) : Arg::null,
                              m.sizes({groups * local}), m.sizes({local})});
  original = kernel;
  if (valid) ++kernel.program->launches;
}

void lower_native_kernel(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NATIVE_KERNEL);
  const Buffer& src = m.get<Buffer>(op.id(field::src));
  const Buffer& dst = m.get<Buffer>(op.id(field::dst));
  const u64 size = op[field::size];
  const Region from = Region::line(src, op[field::src_offset], size);
  const Region to = Region::line(dst, op[field::dst_offset], size);
  Model::require(size > 0 && from.rect.end() <= src.size && to.rect.end() <= dst.size,
                 "a kernel may not reach outside its buffer");
  Model::require(!src.aliases(dst), "a native kernel may not be given the same bytes twice");
  Model::require((src.flags & CL_MEM_WRITE_ONLY) == 0 && (dst.flags & CL_MEM_READ_ONLY) == 0,
                 "the buffer's flags forbid what the kernel does");
  Model::require(&op.mistake() != &mistake::null_buffer,
                 "a native kernel may be given a NULL buffer");
  Model::require(&op.mistake() != &mistake::foreign_buffer,
                 "no error is specified for a native kernel's buffer of another context");
  m.need(runs_native_kernels);
  relate(m, src, dst);
  command.does(Effect::copy(from, to));
  command.enqueue(
      CLSTRESS_CHECK(enqueue_native_kernel),
      {{Arg::slot, src.slot}, {Arg::slot, dst.slot}, from.rect.begin(), to.rect.begin(), size});
}

constexpr auto launch_fields =
    command_fields(field::kernel, field::buffer, field::offset, field::groups, field::local_size[0],
                   field::task, field::global_offset[0], field::thread);
constexpr auto native_kernel_fields =
    command_fields(field::src, field::dst, field::src_offset, field::dst_offset, field::size);

}  // namespace

constinit const OpKind op::launch = checked({.name = "launch",
                                             .rank = 3200,
                                             .fields = launch_fields,
                                             .lower = lower_launch,
                                             .target = {&field::buffer, &field::offset}});
constinit const OpKind op::native_kernel = checked({.name = "native-kernel",
                                                    .rank = 3300,
                                                    .fields = native_kernel_fields,
                                                    .lower = lower_native_kernel,
                                                    .source = {&field::src, &field::src_offset},
                                                    .target = {&field::dst, &field::dst_offset},
                                                    .size = &field::size,
                                                    .reach = Reach::ranges});

}  // namespace clstress
