// Creating buffers and sub-buffers.
#include "core/model/model.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

constexpr cl_mem_flags kernel_bits = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_bits =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;

cl_mem_flags flags_of(Model& m, const Op& op, const Field& field,
                      std::span<const FlagChoice> choices) {
  const FlagChoice& choice = choices[op[field]];
  m.flaw(Defect::flags, !choice.valid);
  return choice.flags;
}

cl_mem_flags access_flags(Model& m, const Op& op) {
  return flags_of(m, op, field::access, access_choices) |
         flags_of(m, op, field::host, host_choices);
}

void lower_buffer(Model& m, const Op& op) {
  const u64 size = op[field::size];
  const cl_mem_flags flags = access_flags(m, op) | flags_of(m, op, field::alloc, alloc_choices);
  bool initialised = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  m.flaw(Defect::zero_size, size == 0);
  if (m.inject(Defect::host_pointer)) initialised = !initialised;
  if (m.inject(Defect::too_large)) {
    Model::require(!initialised && m.plan.needs.refused_allocation == 0,
                   "invalid=too-large works once in a case, and without a host pointer");
    m.plan.needs.refused_allocation = size;
  } else {
    m.require_memory(size);
    m.plan.needs.allocation = std::max(m.plan.needs.allocation, size);
  }
  const Defect defect = m.defect();

  const Id id = op.id(field::new_buffer);
  const Slot slot = m.slot(SlotKind::buffer, id);
  const Slot host = initialised ? m.allocate(size, op[field::skew]) : 0;
  if (initialised) m.emit(step::Store{host, {0, size, data_of(op)}});
  step::Call& call =
      m.call(CLSTRESS_API(clCreateBuffer),
             {Arg::context, {flags, symbols::mem_flags}, size, {Arg::slot, host}}, slot, defect);
  if (defect == Defect::too_large) {
    // Before 3.0 the error was the driver's choice.
    call.leeway = Leeway::of(Leeway::right, CL_SUCCESS, 30);
    m.emit(step::ReleaseIfCreated{slot});
  }
  const bool lent = defect == Defect::none && (flags & CL_MEM_USE_HOST_PTR) != 0;
  if (lent) m.emit(step::Lend{host, slot});
  if (initialised && !lent) m.emit(step::Free{host});
  if (defect != Defect::none) return;

  Buffer& buffer = m.define<Buffer>(id, slot);
  buffer.storage = static_cast<u32>(m.storages.size());
  buffer.size = size;
  buffer.flags = flags;
  m.storages.push_back({.bytes = ByteMap(size, initialised ? data_of(op) : Content{}),
                        .size = size,
                        .host = lent ? host : 0,
                        .skew = lent ? op[field::skew] : 0});
  m.take_memory(size);
  m.facts.mem_flags = static_cast<u32>(flags);
  m.facts.size = size;
}

// Whether `asked` allows something that `parent` forbids.
bool widens(cl_mem_flags parent, cl_mem_flags asked) {
  const auto wider = [&](cl_mem_flags limit, cl_mem_flags more) {
    return (parent & limit) != 0 && (asked & more) != 0;
  };
  return wider(CL_MEM_READ_ONLY, CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY) ||
         wider(CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY) ||
         wider(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY) ||
         wider(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY);
}

void lower_sub_buffer(Model& m, const Op& op) {
  const Buffer& parent = m.get<Buffer>(op.id(field::parent));
  const u64 origin = op[field::offset];
  const u64 size = op[field::size];
  cl_mem_flags asked = access_flags(m, op);
  Model::require(m.flawless(), "no error is specified for such flags on a sub-buffer");
  if (m.inject(Defect::flags)) asked |= CL_MEM_ALLOC_HOST_PTR;
  m.flaw(Defect::nested, parent.parent != 0);
  m.flaw(Defect::zero_size, size == 0);
  m.flaw(Defect::wider_access, widens(parent.flags, asked));
  m.flaw_if_outside(parent, origin, size);
  if (m.inject(Defect::origin)) {
    Model::require(origin != 0 && m.plan.needs.refused_origin == 0,
                   "invalid=origin works once in a case, and needs an offset");
    m.plan.needs.refused_origin = origin;
  } else {
    m.plan.needs.origins |= origin;
  }
  const Defect defect = m.defect();

  const Id id = op.id(field::new_buffer);
  const Slot slot = m.slot(SlotKind::buffer, id);
  step::Call& call = m.call(CLSTRESS_API(clCreateSubBuffer),
                            {{Arg::slot, parent.slot},
                             {asked, symbols::mem_flags},
                             {CL_BUFFER_CREATE_TYPE_REGION, symbols::name},
                             m.sizes({origin, size})},
                            slot, defect);
  // Besides its own error, each of these is an invalid value in buffer_create_info.
  if (defect == Defect::zero_size || defect == Defect::origin) {
    call.leeway = Leeway::of(Leeway::right, CL_INVALID_VALUE);
  }
  if (defect != Defect::none) return;

  Buffer& buffer = m.define<Buffer>(id, slot);
  buffer.storage = parent.storage;
  ++m.storage(buffer).buffers;
  buffer.parent = parent.id;
  buffer.origin = origin;
  buffer.size = size;
  buffer.flags = asked | (parent.flags & alloc_bits);
  for (const cl_mem_flags group : {kernel_bits, host_bits}) {
    if ((asked & group) == 0) buffer.flags |= parent.flags & group;
  }
  m.facts.mem_flags = static_cast<u32>(buffer.flags);
  m.facts.offset = origin;
  m.facts.size = size;
}

constexpr auto buffer_fields =
    field_list(field::new_buffer, field::size, field::alloc, field::access, field::host,
               field::skew, field::style, field::seed, field::invalid);
constexpr auto sub_buffer_fields =
    field_list(field::new_buffer, field::parent, field::offset, field::size, field::access,
               field::host, field::invalid);

}  // namespace

const OpKind op::buffer{"buffer", buffer_fields, lower_buffer};
const OpKind op::sub_buffer{"sub-buffer", sub_buffer_fields, lower_sub_buffer};

}  // namespace clstress
