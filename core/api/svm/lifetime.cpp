// Allocating and freeing shared virtual memory, and buffers over it.
#include <bit>

#include "core/api/buffer/memory.hpp"
#include "core/api/svm/checks.hpp"
#include "core/api/svm/svm.hpp"

namespace clstress {
namespace {

constexpr std::array<cl_svm_mem_flags, 4> grain_flags{
    0, CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 0};

void lower_svm(Model& m, const Op& op) {
  const u64 size = op[field::size];
  const u64 alignment = op[field::alignment];
  const auto grain = op.as<Grain>(field::grain);
  const bool system = grain == Grain::system;
  Model::require(!m.context.released_first,
                 "SVM is freed through its context, which must outlast it");
  Model::require(
      system ? alignment + op[field::access] == 0 && !op.is_invalid() : op[field::skew] == 0,
      "system memory has a skew and no mistake, and other SVM an alignment and an access");
  cl_svm_mem_flags flags =
      m.flags(access_choices[op[field::access]]) | grain_flags[op[field::grain]];
  if (m.flawless() && m.inject(mistake::flags)) flags = CL_MEM_SVM_ATOMICS;
  m.flaw(mistake::zero_size, size == 0);
  m.flaw(mistake::uneven_alignment, alignment != 0 && !std::has_single_bit(alignment));
  m.need(need::svm[system ? 0 : op[field::grain]]);
  if (alignment == 128) m.need(need::widest_type);
  if (m.inject(mistake::too_large)) {
    m.need(need::refused_allocation, size);
  } else {
    m.require_memory(size);
    // The limit itself is too much for clSVMAlloc.
    m.need(need::allocation, size + 1);
  }

  const Id id = op.id(field::new_svm);
  const Slot slot = m.slot(object::svm, id);
  const Arg named_flags(flags, symbols::mem_flags);
  if (&m.mistake() != &mistake::none) {
    m.check(CLSTRESS_CHECK(expect_svm_refused),
            {Arg::context, named_flags, size, alignment, {Arg::slot_out, slot}});
    return;
  }
  if (system) {
    m.emit(step::Allocate{slot, size, op[field::skew]});
  } else {
    m.call(CLSTRESS_CHECK(svm_alloc), {Arg::context, named_flags, size, alignment}, slot);
  }
  Svm& svm = m.define<Svm>(id, slot);
  svm.grain = grain;
  svm.sharing = grain == Grain::coarse ? Memory::coarse : Memory::fine;
  svm.flags = flags;
  // All that is known of an allocation is that it is as well aligned as its `alignment` is.
  m.add_storage(svm, {.bytes = ByteMap(size, system ? Content::poison() : Content{}),
                      .size = size,
                      .host = slot,
                      .skew = system ? op[field::skew] : alignment,
                      .shared = true});
}

void lower_svm_buffer(Model& m, const Op& op) {
  const Svm& svm = m.get<Svm>(op.id(field::svm));
  const u64 size = op[field::size];
  Model::require(
      svm.grain != Grain::system && (svm.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0,
      "a buffer needs SVM from clSVMAlloc that kernels may read and write");
  Model::require(m.storage(svm).views == 1 && m.storage(svm).mappings.empty(),
                 "the allocation is mapped, or has a buffer already");
  require_host_access(m, Region::whole(svm), true);
  const cl_mem_flags flags = access_flags(m, op) | CL_MEM_USE_HOST_PTR;
  m.flaw(mistake::zero_size, size == 0);
  m.flaw(mistake::beyond_svm, size > svm.size);
  const Mistake& made = m.mistake();
  const Id id = op.id(field::new_buffer);
  const Slot slot = m.slot(object::buffer, id);
  m.call(CLSTRESS_API(clCreateBuffer),
         {Arg::context, {flags, symbols::mem_flags}, size, {Arg::slot, svm.slot}}, slot, made);
  if (!m.flawless()) return;
  Buffer& buffer = m.define<Buffer>(id, slot);
  m.add_view(buffer, svm, 0, size);
  // To the driver it is no sub-buffer.
  buffer.parent = 0;
  buffer.flags = flags;
  m.facts.mem_flags = static_cast<u32>(flags);
}

void lower_query_svm(Model& m, const Op& op) {
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const Storage& storage = m.storage(buffer);
  Model::require(storage.shared || storage.host == 0, "any host pointer may count as system SVM");
  m.need(need::version, 20);
  if (buffer.parent != 0) m.facts.relations |= on_sub_buffer;
  expect_memory_answer(m, buffer, CL_MEM_USES_SVM_POINTER, sizeof(cl_bool), storage.shared ? 1 : 0);
}

void require_unused(Model& m, const Svm& svm) {
  Model::require(m.storage(svm).views == 1 && m.storage(svm).mappings.empty() && svm.pinned == 0,
                 "it frees SVM that is mapped, or that a buffer or command buffer still uses");
}

void end_life(Model& m, Svm& svm) {
  svm.references = 0;
  m.live_memory -= svm.size;
}

void lower_svm_release(Model& m, const Op& op) {
  Svm& svm = m.get<Svm>(op.id(field::svm));
  Model::require(svm.grain != Grain::system, "clSVMFree takes only what clSVMAlloc has given");
  m.require_not_held("only events may be released while a command waits for a user event");
  require_unused(m, svm);
  require_host_access(m, Region::whole(svm), true);
  m.check(CLSTRESS_CHECK(svm_free), {Arg::context, {Arg::slot, svm.slot}});
  end_life(m, svm);
}

void lower_svm_free(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_SVM_FREE);
  std::vector<Svm*> list{&m.get<Svm>(op.id(field::svm))};
  if (op[field::also_svm] != 0) list.push_back(&m.get<Svm>(op.id(field::also_svm)));
  const bool system = list.front()->grain == Grain::system;
  const bool by_callback = op.as<bool>(field::by_callback);
  Model::require(list.size() == 1 || list[0] != list[1], "it lists one allocation twice");
  Model::require(system == (list.back()->grain == Grain::system) && (by_callback || !system),
                 "system memory needs a callback, and a list of its own");
  if (system) m.need(need::svm[3]);
  std::vector<u64> slots;
  for (const Svm* svm : list) {
    require_unused(m, *svm);
    command.moves(*svm);
    slots.push_back(svm->slot);
  }
  const Slot record = by_callback ? m.slot(object::callback) : 0;
  if (by_callback)
    m.check(CLSTRESS_CHECK(free_from), {{Arg::slot, record}, system ? Arg::null : Arg::context});
  if (!command.enqueue(CLSTRESS_API(clEnqueueSVMFree),
                       {m.inject(mistake::zero_extent) ? 0 : slots.size(),
                        m.inject(mistake::null_pointer) ? Arg::null : m.array(Arg::slots, slots),
                        by_callback ? CLSTRESS_ADDRESS_OF(on_svm_free) : Arg::null,
                        {Arg::slot, record}}))
    return;
  for (Svm* svm : list) end_life(m, *svm);
  list.back()->callback = record;
  list.back()->freed_together = list.size();
}

void read_svm_back(Model& m, Handle& object) {
  const auto& svm = static_cast<const Svm&>(object);
  if (svm.references == 0 || svm.grain != Grain::coarse) return;
  m.perform(op::svm_read, {{field::svm, svm.id}, {field::size, svm.size}, {field::blocking, true}});
}

void put_svm_to_rest(Model& m, Handle& object) {
  auto& svm = static_cast<Svm&>(object);
  if (svm.callback != 0) {
    m.emit(step::AwaitCallback{svm.callback});
    m.check(CLSTRESS_CHECK(expect_freed),
            {{Arg::slot, svm.callback}, svm.freed_together, {Arg::slot, svm.slot}});
  }
  if (svm.references == 0) return;
  if (svm.grain != Grain::coarse)
    m.perform(op::svm_load, {{field::svm, svm.id}, {field::size, svm.size}});
  end_life(m, svm);
  svm.freed_at_end = true;
}

// Only now are the buffers over it released.
void free_svm(Model& m, Handle& object) {
  const auto& svm = static_cast<const Svm&>(object);
  if (svm.grain == Grain::system) {
    m.emit(step::Free{svm.slot});
  } else if (svm.freed_at_end) {
    m.check(CLSTRESS_CHECK(svm_free), {Arg::context, {Arg::slot, svm.slot}});
  }
}

constexpr auto svm_fields = field_list(field::new_svm, field::size, field::grain, field::alignment,
                                       field::access, field::skew, field::invalid);
constexpr auto svm_buffer_fields = field_list(field::new_buffer, field::svm, field::size,
                                              field::access, field::host, field::invalid);
constexpr auto query_svm_fields = field_list(field::buffer, field::invalid);
constexpr auto svm_release_fields = field_list(field::svm);
constexpr auto svm_free_fields = command_fields(field::svm, field::also_svm, field::by_callback);

}  // namespace

constinit const ObjectKind object::svm{.name = "SVM allocation",
                                       .c_type = "unsigned char *",
                                       .prefix = "v",
                                       .read_back = read_svm_back,
                                       .at_rest = put_svm_to_rest,
                                       .after_release = free_svm};

constinit const OpKind op::svm = checked({.name = "svm",
                                          .rank = 4500,
                                          .fields = svm_fields,
                                          .lower = lower_svm,
                                          .size = &field::size,
                                          .standing = Standing::usual});
constinit const OpKind op::svm_buffer = checked({.name = "svm-buffer",
                                                 .rank = 4600,
                                                 .fields = svm_buffer_fields,
                                                 .lower = lower_svm_buffer,
                                                 .parent = {&field::svm},
                                                 .size = &field::size});
constinit const OpKind op::svm_free = checked({.name = "svm-free",
                                               .rank = 3470,
                                               .fields = svm_free_fields,
                                               .lower = lower_svm_free,
                                               .target = {&field::svm}});
constinit const OpKind op::svm_release =
    checked({"svm-release", 7300, svm_release_fields, lower_svm_release});
constinit const OpKind op::query_svm =
    checked({"query-svm", 8700, query_svm_fields, lower_query_svm});

}  // namespace clstress
