#include "core/api/kernel/typed_kernel.hpp"

#include <ranges>

#include "core/api/kernel/programs.hpp"
#include "core/api/kernel/stock_kernel.hpp"

namespace clstress {
namespace {

struct Argument {
  u64 size;  // 0 for a pointer into shared virtual memory
  Arg value;
  u64 identity;  // equal if the kernel would be given the same
};

Argument number_argument(Model& m, u64 value) { return {sizeof value, m.sizes({value}), value}; }

// The memory, and the index of the first element in it.
std::array<Argument, 2> memory_arguments(Model& m, const Op& op, const Region& region) {
  const Memory& memory = *region.memory;
  const u64 skipped = op.as<bool>(field::interior) ? region.rect.begin() : 0;
  const Argument first = number_argument(m, (region.rect.begin() - skipped) / op.unit());
  if (memory.sharing == Memory::by_handle)
    return {Argument{sizeof(cl_mem), m.slots({memory.slot}), memory.slot}, first};
  return {Argument{0, {Arg::slot, memory.slot, skipped}, skipped << 24 | memory.slot}, first};
}

void require_elements(Model& m, const Memory& buffer, u64 offset, u64 size,
                      const ElementType& type) {
  Model::require(size > 0 && offset <= buffer.size && size <= buffer.size - offset,
                 "a kernel may not reach outside its buffer");
  Model::require(offset % type.size() == 0 && size % type.size() == 0,
                 "offsets and sizes must be whole elements");
  Model::require(m.storage(buffer).skew % type.alignment() == 0,
                 "the buffer's host memory is not aligned for the type");
}

// `inputs` are the arguments after the three that all typed kernels share.
void launch(Model& m, const Op& op, Command& command, const Program& program, Effect effect,
            std::span<const Argument> inputs) {
  const KernelId kernel{&program, op.as<u32>(field::type)};
  const Memory& dst = *effect.target.memory;
  const ElementType& type = element_types[kernel.index];
  const u64 count = op[field::size] / type.size();
  const bool automatic = op.as<Local>(field::local) == Local::automatic;
  const u64 local = op[field::local_size[0]];
  const auto mode = op.as<Arguments>(field::arguments);
  const bool fresh = mode == Arguments::fresh_kernel;
  Model::require((dst.flags & CL_MEM_READ_ONLY) == 0, "a kernel may not write a read-only buffer");
  Model::require(local > 0 && (local == 1 || !automatic), "local-x must be 1 or more, or left out");
  Model::require(count <= max_work_items, "it has more than the limit of 2^26 work-items");
  Model::require(fresh || m.threads.current() == 0, "a thread needs arguments=fresh-kernel");
  Model::require(!fresh || op[field::into] == 0, "a recorded launch may not release its kernel");
  if (fresh)
    command.require_not_held("it releases a kernel while a command waits for a user event");

  if (type.arithmetic != Arithmetic::integer)
    effect.fidelity.float_size = static_cast<u8>(type.scalar_size);
  command.does(effect);
  m.need(need::kernels);
  if (type.arithmetic == Arithmetic::double_precision) m.need(need::doubles);
  m.need(need::group, local);
  m.need(need::local[0], local);
  m.plan.work += count * 8;
  m.plan.work_items += count;

  std::vector<Argument> arguments(std::from_range, memory_arguments(m, op, effect.target));
  arguments.push_back(number_argument(m, count));
  arguments.append_range(inputs);
  StockKernel* shared = StockKernel::find(m, kernel);
  // A pointer would outlive its allocation in the worker's kernel, and tie later cases to this one.
  // So from its first such launch on, a case has a kernel of its own.
  const bool has_own = !fresh && shared != nullptr && shared->created;
  const bool makes_own = !fresh && !has_own && dst.sharing != Memory::by_handle;
  if (makes_own) shared = nullptr;
  const Slot slot = has_own ? shared->slot : m.slot(object::kernel);
  m.emit(step::GetKernel{has_own ? 0 : slot, kernel, fresh || makes_own, local});
  const auto set = [&](u64 index, const Argument& argument, const Mistake& made) {
    if (argument.size == 0) {
      m.call(CLSTRESS_API(clSetKernelArgSVMPointer), {{Arg::slot, slot}, index, argument.value}, 0,
             made);
      return;
    }
    m.call(CLSTRESS_API(clSetKernelArg), {{Arg::slot, slot}, index, argument.size, argument.value},
           0, made);
  };
  if (m.inject(mistake::argument_index) || m.inject(mistake::argument_size)) {
    const Mistake& made = m.mistake();
    Model::require(op[field::event] + op[field::into] == 0 && !fresh,
                   "this call ends at clSetKernelArg");
    Argument wrong = arguments[1];
    if (&made == &mistake::argument_size) wrong.size /= 2;
    set(&made == &mistake::argument_index ? arguments.size() : 1, wrong, made);
    if (shared != nullptr) shared->arguments.clear();
    return;
  }
  if (m.inject(mistake::unset_argument)) {
    Model::require(fresh, "invalid=unset-argument needs arguments=fresh-kernel");
    arguments.pop_back();
  }
  const bool keeps = mode == Arguments::changed && shared != nullptr && !shared->arguments.empty();
  std::vector<u64> identities;
  for (const Argument& argument : arguments) {
    const u64 i = identities.size();
    identities.push_back(argument.identity);
    if (!keeps || shared->arguments[i] != argument.identity) set(i, argument, mistake::none);
  }

  const u64 global = (count + local - 1) / local * local;
  command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel),
                  {{Arg::slot, slot},
                   1,
                   Arg::null,
                   m.sizes({global}),
                   automatic ? Arg(Arg::null) : m.sizes({local})});
  if (fresh) {
    m.release(slot);
    return;
  }
  (shared != nullptr ? *shared : StockKernel::add(m, kernel, slot, makes_own)).arguments =
      std::move(identities);
}

void lower_kernel_copy(Model& m, const Op& op) {
  launch_typed_copy(m, op, m.get<Buffer>(op.id(field::src)), m.get<Buffer>(op.id(field::dst)));
}

void lower_kernel_store(Model& m, const Op& op) {
  launch_typed_store(m, op, m.get<Buffer>(op.id(field::buffer)));
}

void release_if_created(Model& m, Handle& kernel) {
  if (static_cast<const StockKernel&>(kernel).created) m.release(kernel);
}

constexpr auto kernel_copy_fields =
    recordable_fields(field::src, field::dst, field::src_offset, field::dst_offset, field::size,
                      field::type, field::local, field::local_size[0], field::arguments);
constexpr auto store_fields =
    recordable_fields(field::buffer, field::offset, field::size, field::type, field::local,
                      field::local_size[0], field::arguments, field::style, field::seed);

}  // namespace

void launch_typed_copy(Model& m, const Op& op, const Memory& src, const Memory& dst) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const ElementType& type = element_types[op[field::type]];
  const u64 from = op[field::src_offset];
  const u64 to = op[field::dst_offset];
  const u64 size = op[field::size];
  require_elements(m, src, from, size, type);
  require_elements(m, dst, to, size, type);
  Model::require(
      !src.aliases(dst) || (src.id == dst.id && std::max(from, to) - std::min(from, to) >= size),
      "a kernel may not write the bytes that it reads, nor another buffer that has them");
  Model::require((src.flags & CL_MEM_WRITE_ONLY) == 0, "a kernel may not read a write-only buffer");
  relate(m, src, dst);
  launch(m, op, command, program::copy,
         Effect::copy(Region::line(src, from, size), Region::line(dst, to, size)),
         memory_arguments(m, op, Region::line(src, from, size)));
}

void launch_typed_store(Model& m, const Op& op, const Memory& buffer) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const ElementType& type = element_types[op[field::type]];
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  require_elements(m, buffer, offset, size, type);
  const Content value = pattern_of(op, type.size());
  const u64 identity = u64{value.start} << 8 | static_cast<u64>(value.style);
  launch(
      m, op, command, program::store, Effect::store(Region::line(buffer, offset, size), value),
      std::array{Argument{type.argument_size(), m.bytes(value, type.argument_size()), identity}});
}

u64 element_size(const Op& op) { return element_types[op[field::type]].size(); }

constinit const ObjectKind object::kernel{.name = "kernel",
                                          .c_type = "cl_kernel ",
                                          .own_prefix = "kernel",
                                          .release = &CLSTRESS_API(clReleaseKernel),
                                          .at_rest = release_if_created};

constinit const OpKind op::kernel_store = checked({.name = "kernel-store",
                                                   .rank = 2000,
                                                   .fields = store_fields,
                                                   .lower = lower_kernel_store,
                                                   .target = {&field::buffer, &field::offset},
                                                   .size = &field::size,
                                                   .element = &field::type,
                                                   .unit = element_size,
                                                   .stands_in = true,
                                                   .reach = Reach::ranges});
constinit const OpKind op::kernel_copy = checked({.name = "kernel-copy",
                                                  .rank = 2100,
                                                  .fields = kernel_copy_fields,
                                                  .lower = lower_kernel_copy,
                                                  .source = {&field::src, &field::src_offset},
                                                  .target = {&field::dst, &field::dst_offset},
                                                  .size = &field::size,
                                                  .element = &field::type,
                                                  .unit = element_size,
                                                  .reach = Reach::ranges});

}  // namespace clstress
