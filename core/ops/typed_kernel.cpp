// Kernels that move typed elements: from another buffer, or from an argument.
#include "core/model/command.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

struct Argument {
  u64 size;
  Arg value;
  u64 identity;  // equal if the kernel would be given the same
};

Argument buffer_argument(Model& m, const Buffer& buffer) {
  return {sizeof(cl_mem), m.slots({buffer.slot}), buffer.slot};
}
Argument number_argument(Model& m, u64 value) { return {sizeof value, m.sizes({value}), value}; }

void require_elements(Model& m, const Buffer& buffer, u64 offset, u64 size,
                      const ElementType& type) {
  Model::require(size > 0 && offset <= buffer.size && size <= buffer.size - offset,
                 "a kernel may not reach outside its buffer");
  Model::require(offset % type.size() == 0 && size % type.size() == 0,
                 "offsets and sizes must be whole elements");
  Model::require(m.storage(buffer).skew % type.alignment() == 0,
                 "the buffer's host memory is not aligned for the type");
}

// Launches over [offset, offset + size) of dst, which gets `values`. `inputs` are the arguments
// after the three that all typed kernels share.
void launch(Model& m, const Op& op, Command& command, Family family, const Buffer& dst, u64 offset,
            std::initializer_list<Argument> inputs, std::vector<Piece> values) {
  const KernelId kernel{family, op.as<u8>(field::type)};
  const ElementType& type = element_types[kernel.type];
  const u64 count = op[field::size] / type.size();
  const bool automatic = op.as<Local>(field::local) == Local::automatic;
  const u64 local = op[field::local_size[0]];
  const auto mode = op.as<Arguments>(field::arguments);
  const bool fresh = mode == Arguments::fresh_kernel;
  Model::require((dst.flags & CL_MEM_READ_ONLY) == 0, "a kernel may not write a read-only buffer");
  Model::require(local > 0 && (local == 1 || !automatic), "local-x must be 1 or more, or left out");
  Model::require(count <= max_work_items, "it has more than the limit of 2^26 work-items");
  if (fresh)
    command.require_not_held("it releases a kernel while a command waits for a user event");

  Needs& needs = m.plan.needs;
  needs.kernels = true;
  needs.doubles |= type.arithmetic == Arithmetic::double_precision;
  needs.group = std::max(needs.group, local);
  needs.local[0] = std::max(needs.local[0], local);
  m.plan.work += count * 8;
  m.plan.work_items += count;

  std::vector<Argument> arguments{buffer_argument(m, dst), number_argument(m, offset / type.size()),
                                  number_argument(m, count)};
  arguments.insert(arguments.end(), inputs);
  const Slot slot = m.slot(SlotKind::kernel);
  m.emit(step::GetKernel{slot, kernel, fresh, local});
  const auto set = [&](u64 index, const Argument& argument, Defect defect) {
    m.call(CLSTRESS_API(clSetKernelArg), {{Arg::slot, slot}, index, argument.size, argument.value},
           0, defect);
  };
  if (m.inject(Defect::argument_index) || m.inject(Defect::argument_size)) {
    const Defect defect = m.defect();
    Model::require(op[field::event] == 0 && !fresh, "this call ends at clSetKernelArg");
    Argument wrong = arguments[1];
    if (defect == Defect::argument_size) wrong.size /= 2;
    set(defect == Defect::argument_index ? arguments.size() : 1, wrong, defect);
    m.kernel_arguments.erase(kernel);
    return;
  }
  if (m.inject(Defect::unset_argument)) {
    Model::require(fresh, "invalid=unset-argument needs arguments=fresh-kernel");
    arguments.pop_back();
  }
  const auto previous = m.kernel_arguments.find(kernel);
  const bool keeps = mode == Arguments::changed && previous != m.kernel_arguments.end();
  std::array<u64, 5> identities{};
  for (u64 i = 0; i < arguments.size(); ++i) {
    identities[i] = arguments[i].identity;
    if (!keeps || previous->second[i] != identities[i]) set(i, arguments[i], Defect::none);
  }

  const u64 global = (count + local - 1) / local * local;
  const bool valid = command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel),
                                     {{Arg::slot, slot},
                                      1,
                                      Arg::null,
                                      m.sizes({global}),
                                      automatic ? Arg(Arg::null) : m.sizes({local})});
  if (fresh) {
    m.release(CLSTRESS_API(clReleaseKernel), slot);
  } else {
    m.kernel_arguments[kernel] = identities;
  }
  if (!valid) return;
  if (type.arithmetic != Arithmetic::integer) {
    values = through_floats(values, offset, type.scalar_size);
  }
  m.write(dst, values);
}

void lower_kernel_copy(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Buffer& src = m.get<Buffer>(op.id(field::src));
  const Buffer& dst = m.get<Buffer>(op.id(field::dst));
  const ElementType& type = element_types[op[field::type]];
  const u64 from = op[field::src_offset];
  const u64 to = op[field::dst_offset];
  const u64 size = op[field::size];
  require_elements(m, src, from, size, type);
  require_elements(m, dst, to, size, type);
  Model::require(!src.aliases(dst), "a kernel may not write a buffer that aliases its input");
  Model::require((src.flags & CL_MEM_WRITE_ONLY) == 0, "a kernel may not read a write-only buffer");
  relate(m, src, dst);
  command.writes(dst, to, size);
  command.reads(src, from, size);
  std::vector<Piece> values;
  m.read(src, from, size, to, values);
  launch(m, op, command, Family::copy, dst, to,
         {buffer_argument(m, src), number_argument(m, from / type.size())}, std::move(values));
}

void lower_kernel_store(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const ElementType& type = element_types[op[field::type]];
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  require_elements(m, buffer, offset, size, type);
  command.writes(buffer, offset, size);
  const Content value = pattern_of(op, type.size());
  const u64 identity = u64{value.start} << 8 | static_cast<u64>(value.style);
  launch(m, op, command, Family::store, buffer, offset,
         {{type.argument_size(), m.bytes(value, type.argument_size()), identity}},
         {{offset, size, value}});
}

constexpr auto kernel_copy_fields =
    command_fields(field::src, field::dst, field::src_offset, field::dst_offset, field::size,
                   field::type, field::local, field::local_size[0], field::arguments);
constexpr auto store_fields =
    command_fields(field::buffer, field::offset, field::size, field::type, field::local,
                   field::local_size[0], field::arguments, field::style, field::seed);

}  // namespace

const OpKind op::kernel_copy{"kernel-copy", kernel_copy_fields, lower_kernel_copy};
const OpKind op::kernel_store{"kernel-store", store_fields, lower_kernel_store};

}  // namespace clstress
