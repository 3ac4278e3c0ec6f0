// Creating buffers and sub-buffers.
#include "core/api/buffer/buffer.hpp"

namespace clstress {
namespace {

constexpr Requirement refused_allocation{&capability::max_allocation, Requirement::below,
                                         within_limits};
constexpr Requirement aligned_origin{&capability::base_alignment, Requirement::divides,
                                     "a sub-buffer origin is off its alignment"};
constexpr Requirement refused_origin{&capability::base_alignment, Requirement::does_not_divide,
                                     within_limits};

void lower_buffer(Model& m, const Op& op) {
  const u64 size = op[field::size];
  const cl_mem_flags flags = access_flags(m, op) | m.flags(alloc_choices[op[field::alloc]]);
  bool initialised = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  m.flaw(mistake::zero_size, size == 0);
  if (m.inject(mistake::host_pointer)) initialised = !initialised;
  if (m.inject(mistake::too_large)) {
    Model::require(!initialised, "invalid=too-large works without a host pointer");
    m.need(refused_allocation, size);
  } else {
    m.require_memory(size);
    m.need(need::allocation, size);
  }
  const Mistake& made = m.mistake();

  const Id id = op.id(field::new_buffer);
  const Slot slot = m.slot(object::buffer, id);
  const Slot host = initialised ? m.allocate(size, op[field::skew]) : 0;
  if (initialised) m.emit(step::Store{host, {0, size, data_of(op)}});
  step::Call& call =
      m.call(CLSTRESS_API(clCreateBuffer),
             {Arg::context, {flags, symbols::mem_flags}, size, {Arg::slot, host}}, slot, made);
  if (&made == &mistake::too_large) {
    // Before 3.0 the error was the driver's choice.
    call.leeway = Leeway::of(Leeway::right, CL_SUCCESS, 30);
    m.emit(step::ReleaseIfCreated{slot});
  }
  const bool lent = m.flawless() && (flags & CL_MEM_USE_HOST_PTR) != 0;
  if (lent) m.emit(step::Lend{host, slot});
  if (initialised && !lent) m.emit(step::Free{host});
  if (!m.flawless()) return;

  Buffer& buffer = m.define<Buffer>(id, slot);
  buffer.flags = flags;
  m.add_storage(buffer, {.bytes = ByteMap(size, initialised ? data_of(op) : Content{}),
                         .size = size,
                         .host = lent ? host : 0,
                         .skew = lent ? op[field::skew] : 0});
  m.facts.mem_flags = static_cast<u32>(flags);
  m.facts.sparse = size > largest_whole_read;
}

void lower_sub_buffer(Model& m, const Op& op) {
  const Buffer& parent = m.get<Buffer>(op.id(field::parent));
  const u64 origin = op[field::offset];
  const u64 size = op[field::size];
  cl_mem_flags asked = access_flags(m, op);
  Model::require(m.flawless(), "no error is specified for such flags on a sub-buffer");
  if (m.inject(mistake::flags)) asked |= CL_MEM_ALLOC_HOST_PTR;
  m.flaw(mistake::nested, parent.parent != 0);
  m.flaw(mistake::zero_size, size == 0);
  m.flaw(mistake::wider_access, widens(parent.flags, asked));
  m.flaw_if_outside(parent, origin, size);
  if (m.inject(mistake::origin)) {
    Model::require(origin != 0, "invalid=origin needs an offset");
    m.need(refused_origin, origin);
  } else {
    m.need(aligned_origin, origin);
  }
  const Mistake& made = m.mistake();

  const Id id = op.id(field::new_buffer);
  const Slot slot = m.slot(object::buffer, id);
  step::Call& call = m.call(CLSTRESS_API(clCreateSubBuffer),
                            {{Arg::slot, parent.slot},
                             {asked, symbols::mem_flags},
                             {CL_BUFFER_CREATE_TYPE_REGION, symbols::name},
                             m.sizes({origin, size})},
                            slot, made);
  // Besides its own error, each of these is an invalid value in buffer_create_info.
  if (&made == &mistake::zero_size || &made == &mistake::origin) {
    call.leeway = Leeway::of(Leeway::right, CL_INVALID_VALUE);
  }
  if (!m.flawless()) return;

  Buffer& buffer = m.define<Buffer>(id, slot);
  m.add_view(buffer, parent, origin, size);
  buffer.flags = inherited(parent.flags, asked);
  m.facts.mem_flags = static_cast<u32>(buffer.flags);
}

constexpr auto buffer_fields =
    field_list(field::new_buffer, field::size, field::alloc, field::access, field::host,
               field::skew, field::style, field::seed, field::invalid);
constexpr auto sub_buffer_fields =
    field_list(field::new_buffer, field::parent, field::offset, field::size, field::access,
               field::host, field::invalid);

}  // namespace

cl_mem_flags access_flags(Model& m, const Op& op) {
  return m.flags(access_choices[op[field::access]]) | m.flags(host_choices[op[field::host]]);
}

bool widens(cl_mem_flags parent, cl_mem_flags asked) {
  const auto wider = [&](cl_mem_flags limit, cl_mem_flags more) {
    return (parent & limit) != 0 && (asked & more) != 0;
  };
  return wider(CL_MEM_READ_ONLY, CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY) ||
         wider(CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY) ||
         wider(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY) ||
         wider(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY);
}

cl_mem_flags inherited(cl_mem_flags parent, cl_mem_flags asked) {
  cl_mem_flags flags = asked | (parent & alloc_bits);
  for (const cl_mem_flags group : {kernel_bits, host_bits}) {
    if ((asked & group) == 0) flags |= parent & group;
  }
  return flags;
}

constinit const OpKind op::buffer = checked({.name = "buffer",
                                             .rank = 4000,
                                             .fields = buffer_fields,
                                             .lower = lower_buffer,
                                             .size = &field::size,
                                             .standing = Standing::usual});
constinit const OpKind op::sub_buffer = checked({.name = "sub-buffer",
                                                 .rank = 4100,
                                                 .fields = sub_buffer_fields,
                                                 .lower = lower_sub_buffer,
                                                 .parent = {&field::parent, &field::offset},
                                                 .size = &field::size});

}  // namespace clstress
