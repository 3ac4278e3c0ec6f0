// Map and unmap. The host looks at a mapping as soon as it knows the map to be complete, and stores
// into it just before the unmap.
#include "core/api/buffer/checks.hpp"
#include "core/api/buffer/memory.hpp"
#include "core/api/event/event.hpp"
#include "core/model/command.hpp"

namespace clstress {
namespace {

void require_compatible(Model& m, const Region& region, bool writable) {
  const Memory& buffer = *region.memory;
  const u64 offset = region.rect.begin();
  const u64 size = region.rect.end() - offset;
  for (const Id id : m.storage(buffer).mappings) {
    const Mapping& other = *m.find<Mapping>(id);
    const bool apart =
        other.memory == buffer.id && (other.offset + other.size <= offset ||
                                      (offset < other.offset && size <= other.offset - offset));
    // Only once the other map is complete are its bytes mapped beyond doubt.
    const bool twice = other.memory == buffer.id && !apart && region.rect.rows() == 1 &&
                       other.rect.rows() == 1 && size != 0 && writable && other.writable() &&
                       m.host.includes(other.stamp);
    m.flaw(mistake::overlapping_maps, twice);
    Model::require(twice || apart || !(writable || other.writable()),
                   "a mapping for writing may share a buffer only with disjoint mappings of it");
  }
}

void lower_map(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_MAP_BUFFER);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  m.flaw_if_outside(buffer, offset, size);
  m.flaw(mistake::zero_extent, size == 0);
  const Region region = Region::line(buffer, offset, size);
  const Arg flags = declare_map(m, op, command, region);
  const Slot pointer = m.slot(object::mapping, op.id(field::new_mapping));
  if (!command.enqueue(CLSTRESS_API(clEnqueueMapBuffer),
                       {{Arg::slot, buffer.slot},
                        command.blocks(op.as<bool>(field::blocking)),
                        flags,
                        offset,
                        size},
                       pointer)) {
    return;
  }
  if (const Slot host = m.storage(buffer).host) {
    m.check(CLSTRESS_CHECK(expect_mapped_at),
            {{Arg::slot, pointer}, {Arg::slot, host}, buffer.origin + offset});
  }
  open_mapping(m, op, command, pointer, region);
}

void lower_unmap(Model& m, const Op& op) {
  Mapping& mapping = m.get<Mapping>(op.id(field::mapping));
  const Memory& buffer = m.memory_of(mapping);
  const bool of_svm = buffer.sharing != Memory::by_handle;
  Command command(m, op, of_svm ? CL_COMMAND_SVM_UNMAP : CL_COMMAND_UNMAP_MEM_OBJECT);
  Storage& storage = m.storage(buffer);
  const bool stores = mapping.writable() && !op.as<bool>(field::untouched);
  const u64 front = op[field::skip_front];
  const u64 back = op[field::skip_back];
  Model::require(front < mapping.size && back < mapping.size - front,
                 "skip-front and skip-back leave nothing of the mapping");
  Model::require(front + back == 0 || mapping.rect.rows() == 1,
                 "skip-front and skip-back need a mapping of one row");
  Model::require(m.host.includes(mapping.transfer), "a transfer may still be using the mapping");
  // Two mappings may be one pointer, and the driver cannot tell which of them ends here.
  for (const Id id : storage.mappings) {
    const Stamp mapped = m.find<Mapping>(id)->stamp;
    const bool needs_host = stores || storage.mappings.size() > 1;
    if (!(needs_host ? m.host : command.past()).includes(mapped)) {
      throw Illegal{"the map may not have completed yet"};
    }
  }
  command.maps({&buffer, mapping.rect}, mapping.writable());

  const bool foreign = !of_svm && m.inject(mistake::foreign_pointer);
  const Slot pointer = foreign ? m.allocate(mapping.size, 0) : mapping.slot;
  Rect stored = mapping.rect;
  stored.origin[0] += front;
  stored.region[0] -= front + back;
  const bool meant_valid = !op.is_invalid();
  // The pointer was not mapped from a NULL buffer. And it may not be used before its map completes,
  // which can be read to rule out handing it back.
  if (&op.mistake() == &mistake::null_buffer || !m.host.includes(mapping.stamp)) {
    command.tolerate(Leeway::of(meant_valid ? Leeway::advisory : Leeway::right, CL_INVALID_VALUE));
  }
  if (stores && meant_valid) {
    m.emit(step::Store{pointer,
                       {front, stored.bytes(), data_of(op)},
                       stored.rows() > 1 ? mapping.pitches : Pitches{}});
    command.also(Effect::store({&buffer, stored}, data_of(op)));
  }
  // Nor was it mapped from a buffer of another context.
  if (&op.mistake() == &mistake::foreign_buffer)
    command.tolerate(Leeway::of(Leeway::right, CL_INVALID_VALUE));
  if (!(of_svm ? command.enqueue(CLSTRESS_API(clEnqueueSVMUnmap),
                                 {{Arg::slot, m.inject(mistake::null_pointer) ? 0 : pointer}})
               : command.enqueue(CLSTRESS_API(clEnqueueUnmapMemObject),
                                 {{Arg::slot, buffer.slot}, {Arg::slot, pointer}}))) {
    if (foreign) m.emit(step::Free{pointer});
    return;
  }
  storage.compared = false;
  // A mapping that ends before the host has waited for it is never looked at.
  std::erase_if(m.pending,
                [&](const Model::Pending& check) { return check.mapping == mapping.id; });
  std::erase(storage.mappings, mapping.id);
  mapping.references = 0;
}

void close_mapping(Model& m, Handle& mapping) {
  if (mapping.references == 0) return;
  drain(m, m.get<Queue>(0));
  m.perform(op::unmap, {{field::mapping, mapping.id}, {field::untouched, true}});
}

constexpr auto map_fields =
    command_fields(field::new_mapping, field::buffer, field::offset, field::size, field::mode,
                   field::blocking, field::thread);
constexpr auto unmap_fields =
    command_fields(field::mapping, field::untouched, field::skip_front, field::skip_back,
                   field::style, field::seed, field::thread);

}  // namespace

Arg declare_map(Model& m, const Op& op, Command& command, const Region& region) {
  const Memory& memory = *region.memory;
  const u64 flags = m.flags(map_choices[op[field::mode]]);
  const bool writable = flags != CL_MAP_READ;
  m.flaw(mistake::host_access, ((flags & CL_MAP_READ) != 0 && !memory.host_reads()) ||
                                   (writable && !memory.host_writes()));
  Model::require(!m.flawless() || region.rect.bytes() <= max_transfer,
                 "it maps more than the limit of 2 GiB");
  require_compatible(m, region, writable);
  command.maps(region, writable);
  if (flags == CL_MAP_WRITE_INVALIDATE_REGION) command.also(Effect::discard(region));
  if ((memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == 0)
    command.tolerate(Leeway::of(Leeway::shortage, CL_MAP_FAILURE));
  return {flags, symbols::map_flags};
}

void open_mapping(Model& m, const Op& op, const Command& command, Slot pointer,
                  const Region& region, const Pitches& pitches) {
  Mapping& mapping = m.define<Mapping>(op.id(field::new_mapping), pointer);
  m.storage(*region.memory).mappings.push_back(mapping.id);
  mapping.memory = region.memory->id;
  mapping.rect = region.rect;
  mapping.offset = region.rect.begin();
  mapping.size = region.rect.end() - mapping.offset;
  mapping.pitches = pitches;
  mapping.flags = map_choices[op[field::mode]].flags;
  mapping.stamp = command.stamp();
  if (mapping.flags != CL_MAP_WRITE_INVALIDATE_REGION) {
    step::Expect expect = m.expectation(pointer, packed_contents(m, region), *region.memory,
                                        region.rect.rows() == 1 ? mapping.offset : max_u64);
    expect.pitches = pitches;
    m.defer({command.stamp(), expect, 0, 0, mapping.id});
  }
  if (op.as<bool>(field::blocking)) m.observe(command.past());
}

constinit const ObjectKind object::mapping{.name = "mapping",
                                           .c_type = "unsigned char *",
                                           .prefix = "m",
                                           .stays_in_its_thread = true,
                                           .settle = close_mapping};

constinit const OpKind op::map = checked({.name = "map",
                                          .rank = 1500,
                                          .fields = map_fields,
                                          .lower = lower_map,
                                          .target = {&field::buffer, &field::offset},
                                          .size = &field::size,
                                          .reach = Reach::ranges});
constinit const OpKind op::unmap = checked({.name = "unmap",
                                            .rank = 1600,
                                            .fields = unmap_fields,
                                            .lower = lower_unmap,
                                            .reach = Reach::ranges});

}  // namespace clstress
