// How memory objects are asked about and released, and how a case ends for a buffer.
#include <ranges>

#include "core/api/buffer/checks.hpp"
#include "core/api/buffer/memory.hpp"
#include "core/api/object/object.hpp"

namespace clstress {
namespace {

void compare_range(Model& m, const Buffer& buffer, u64 offset, u64 size) {
  if (buffer.host_reads()) {
    m.perform(op::read, {{field::buffer, buffer.id},
                         {field::offset, offset},
                         {field::size, size},
                         {field::blocking, true}});
    return;
  }
  compare_through_copy(m, Region::line(buffer, offset, size), [&](Arg staging) {
    m.call(CLSTRESS_API(clEnqueueCopyBuffer), {{Arg::slot, main_queue_slot},
                                               {Arg::slot, buffer.slot},
                                               staging,
                                               offset,
                                               0,
                                               size,
                                               0,
                                               Arg::null,
                                               Arg::null});
  });
}

void compare_buffer(Model& m, Handle& object) {
  const auto& buffer = static_cast<const Buffer&>(object);
  const Buffer* parent = m.find<Buffer>(buffer.parent);
  if (buffer.references == 0 || (parent != nullptr && parent->references > 0) ||
      m.storage(buffer).compared)
    return;
  const u64 most = buffer.host_reads() ? max_transfer : staging_bytes;
  std::vector<Piece> pieces;
  m.read(buffer, 0, buffer.size, 0, pieces);
  std::erase_if(pieces, [](const Piece& piece) { return !piece.content.known(); });
  if (!pieces.empty() && buffer.size <= largest_whole_read) pieces = {{0, buffer.size, {}}};
  for (std::size_t i = 0; i < pieces.size();) {
    u64 begin = pieces[i].begin;
    u64 end = pieces[i].end();
    for (++i; i < pieces.size() && pieces[i].begin == end; ++i) end = pieces[i].end();
    for (; begin < end; begin += most) compare_range(m, buffer, begin, std::min(end - begin, most));
  }
}

void lower_on_destroy(Model& m, const Op& op) {
  Memory& memory = m.get<Memory>(op.id(field::memory));
  const Arg function =
      m.inject(mistake::null_pointer) ? Arg::null : CLSTRESS_ADDRESS_OF(on_destroy);
  const Mistake& made = m.mistake();
  const Slot record = m.slot(object::callback);
  m.call(CLSTRESS_API(clSetMemObjectDestructorCallback),
         {{Arg::slot, memory.slot}, function, {Arg::slot, record}}, 0, made);
  if (memory.parent != 0) m.facts.relations |= on_sub_buffer;
  if (m.flawless()) memory.destructors.push_back(record);
}

void create_buffer_in(Model& m, const Handle& like, Slot context, Slot result) {
  m.call(CLSTRESS_API(clCreateBuffer),
         {{Arg::slot, context}, 0, static_cast<const Buffer&>(like).size, Arg::null}, result);
}

constexpr auto on_destroy_fields = field_list(field::memory, field::invalid);

}  // namespace

void compare_through_copy(Model& m, const Region& region, const std::function<void(Arg)>& copy_to) {
  const u64 size = region.rect.bytes();
  const Slot staging = m.slot(object::buffer);
  const Slot array = m.allocate(size, 0);
  m.need(need::memory, m.live_memory + size);
  m.call(CLSTRESS_API(clCreateBuffer), {Arg::context, 0, size, Arg::null}, staging);
  copy_to({Arg::slot, staging});
  m.read_own(staging, size, array);
  m.expect(m.expectation(array, packed_contents(m, region), *region.memory,
                         region.rect.rows() == 1 ? region.rect.begin() : max_u64));
  m.emit(step::Free{array});
  m.release(staging);
}

void expect_no_destructor_yet(Model& m, std::span<const Slot> records) {
  for (const Slot record : records)
    m.check(CLSTRESS_CHECK(expect_not_called), {{Arg::slot, record}});
}

void await_destructors(Model& m, std::span<const Slot> records, bool may_never_come) {
  Slot newer = 0;
  for (const Slot record : std::views::reverse(records)) {
    m.emit(step::AwaitCallback{record});
    m.plan.steps.back().advisory |= may_never_come;
    m.check(CLSTRESS_CHECK(expect_destructor_ran),
            {{Arg::slot, record}, {Arg::slot, std::exchange(newer, record)}});
  }
}

void before_memory_release(Model& m, Handle& object) {
  const auto& memory = static_cast<const Memory&>(object);
  Storage& storage = m.storage(memory);
  const bool last = memory.references == 1;
  Model::require(!last || storage.mappings.empty(), "it releases a buffer that is mapped");
  // A parent lives at least as long as this handle, whoever released it.
  for (const Memory* alive = &memory; alive != nullptr; alive = m.find<Memory>(alive->parent))
    expect_no_destructor_yet(m, alive->destructors);
  if (last && --storage.views == 0) m.live_memory -= storage.size;
}

void after_memory_release(Model& m, Handle& object) {
  await_destructors(m, static_cast<const Memory&>(object).destructors);
}

void expect_memory_answer(Model& m, const Handle& object, u32 name, u64 size, Arg expected,
                          u64 ignored_bits) {
  Queries{CLSTRESS_API(clGetMemObjectInfo), CLSTRESS_CHECK(expect_memory_answer)}.expect(
      m, object, name, size, expected, ignored_bits);
}

void query_buffer(Model& m, const Op& op, Handle& object) {
  const auto& buffer = static_cast<const Memory&>(object);
  const auto answer = [&](u32 name, u64 size, Arg expected, u64 ignored = 0) {
    expect_memory_answer(m, buffer, name, size, expected, ignored);
  };
  const Memory* parent = m.find<Memory>(buffer.parent);
  const Slot host = m.storage(buffer).host;
  if (parent != nullptr) m.facts.relations |= on_sub_buffer;
  m.facts.mem_flags = static_cast<u32>(buffer.flags);
  switch (op.as<Question>(field::what)) {
    case Question::context:
      return answer(CL_MEM_CONTEXT, sizeof(cl_context), Arg::context);
    case Question::type:
      return answer(CL_MEM_TYPE, sizeof(cl_uint), {CL_MEM_OBJECT_BUFFER, symbols::name});
    case Question::flags:
      // Drivers differ on whether the default access is spelled out.
      return answer(CL_MEM_FLAGS, sizeof(cl_mem_flags), {buffer.flags, symbols::mem_flags},
                    CL_MEM_READ_WRITE);
    case Question::size:
      return answer(CL_MEM_SIZE, sizeof(size_t), buffer.size);
    case Question::offset:
      return answer(CL_MEM_OFFSET, sizeof(size_t), buffer.origin);
    case Question::parent:
      return answer(CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                    {Arg::slot, parent != nullptr ? parent->slot : 0});
    case Question::host_pointer:
      return answer(CL_MEM_HOST_PTR, sizeof(void*),
                    {Arg::slot, host, host != 0 ? buffer.origin : 0});
    default:
      throw Illegal{no_such_question};
  }
}

constinit const ObjectKind object::memory{.name = "memory object", .c_type = "cl_mem "};
constinit const ObjectKind object::buffer{.name = "buffer",
                                          .c_type = "cl_mem ",
                                          .prefix = "b",
                                          .own_prefix = "staging",
                                          .base = &object::memory,
                                          .retain = &CLSTRESS_API(clRetainMemObject),
                                          .release = &CLSTRESS_API(clReleaseMemObject),
                                          .before_release = before_memory_release,
                                          .create_in = create_buffer_in,
                                          .query = query_buffer,
                                          .read_back = compare_buffer,
                                          .after_release = after_memory_release};

constinit const OpKind op::on_destroy = checked(
    {.name = "on-destroy", .rank = 7000, .fields = on_destroy_fields, .lower = lower_on_destroy});

}  // namespace clstress
