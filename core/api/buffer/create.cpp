// Creating buffers and sub-buffers.
#include "core/api/buffer/memory.hpp"
#include "core/api/event/event.hpp"

namespace clstress {
namespace {

constexpr Requirement aligned_origin{&capability::base_alignment, Requirement::divides,
                                     "a sub-buffer origin is off its alignment"};
constexpr Requirement refused_origin{&capability::base_alignment, Requirement::does_not_divide,
                                     within_limits};

void lower_buffer(Model& m, const Op& op) {
  const u64 size = op[field::size];
  Allocation allocation(m, op);
  m.flaw(mistake::zero_size, size == 0);
  if (m.inject(mistake::too_large)) {
    Model::require(!allocation.has_host_data(), "invalid=too-large works without a host pointer");
    m.need(need::refused_allocation, size);
  } else {
    m.require_memory(size);
    m.need(need::allocation, size);
  }
  const Mistake& made = m.mistake();

  const Id id = op.id(field::new_buffer);
  const Slot slot = m.slot(object::buffer, id);
  const Arg host = allocation.host_pointer(size);
  const Arg flags(allocation.flags(), symbols::mem_flags);
  const bool listed = op.as<bool>(field::with_properties);
  Model::require(!listed || !op.is_invalid(), "this form of the call is made only if it is valid");
  if (listed) m.need(need::version, 30);
  step::Call& call =
      listed ? m.call(CLSTRESS_API(clCreateBufferWithProperties),
                      {Arg::context, m.sizes({0}), flags, size, host}, slot, made)
             : m.call(CLSTRESS_API(clCreateBuffer), {Arg::context, flags, size, host}, slot, made);
  if (&made == &mistake::too_large) {
    // Before 3.0 the error was the driver's choice.
    call.leeway = Leeway::of(Leeway::right, CL_SUCCESS, 30);
    m.emit(step::ReleaseIfCreated{slot});
  }
  if (allocation.finish(slot)) allocation.give_to(m.define<Buffer>(id, slot));
  m.facts.sparse = m.flawless() && size > largest_whole_read;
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
  const cl_mem_flags asked = view_flags(m, op, parent);
  m.flaw(mistake::nested, parent.parent != 0);
  m.flaw(mistake::zero_size, size == 0);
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

constexpr auto buffer_fields = field_list(
    field::new_buffer, field::size, field::alloc, field::access, field::host, field::skew,
    field::style, field::seed, field::with_properties, field::invalid, field::thread);
constexpr auto sub_buffer_fields =
    field_list(field::new_buffer, field::parent, field::offset, field::size, field::access,
               field::host, field::invalid, field::thread);

}  // namespace

cl_mem_flags access_flags(Model& m, const Op& op) {
  return m.flags(access_choices[op[field::access]]) | m.flags(host_choices[op[field::host]]);
}

cl_mem_flags view_flags(Model& m, const Op& op, const Memory& parent) {
  Model::require(access_choices[op[field::access]].valid && host_choices[op[field::host]].valid,
                 "no error is specified for such flags on a view of another object");
  const cl_mem_flags asked = access_flags(m, op);
  m.flaw(mistake::wider_access, widens(parent.flags, asked));
  return m.inject(mistake::flags) ? asked | CL_MEM_ALLOC_HOST_PTR : asked;
}

Allocation::Allocation(Model& m, const Op& op)
    : m_(m),
      op_(op),
      flags_(access_flags(m, op) | m.flags(alloc_choices[op[field::alloc]])),
      has_data_(((flags_ & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0) !=
                m.inject(mistake::host_pointer)) {}

Arg Allocation::host_pointer(u64 size) {
  size_ = size;
  if (has_data_) {
    host_ = m_.allocate(size, op_[field::skew]);
    m_.emit(step::Store{host_, {0, size, data_of(op_)}});
  }
  return {Arg::slot, host_};
}

bool Allocation::finish(Slot created) {
  if (m_.flawless() && (flags_ & CL_MEM_USE_HOST_PTR) != 0) {
    m_.emit(step::Lend{host_, created});
  } else if (has_data_) {
    m_.emit(step::Free{std::exchange(host_, 0)});
  }
  return m_.flawless();
}

void Allocation::give_to(Memory& object) {
  object.flags = flags_;
  m_.facts.mem_flags = static_cast<u32>(flags_);
  m_.add_storage(object, {.bytes = ByteMap(size_, has_data_ ? data_of(op_) : Content{}),
                          .size = size_,
                          .host = host_,
                          .skew = host_ != 0 ? op_[field::skew] : 0});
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
