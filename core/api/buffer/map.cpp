// Map and unmap. The host looks at a mapping as soon as it knows the map to be complete, and stores
// into it just before the unmap.
#include "core/api/buffer/buffer.hpp"
#include "core/api/buffer/checks.hpp"
#include "core/api/event/event.hpp"
#include "core/model/command.hpp"

namespace clstress {
namespace {

void require_compatible(Model& m, const Buffer& buffer, u64 offset, u64 size, bool writable) {
  for (const Id id : m.storage(buffer).mappings) {
    const Mapping& other = *m.find<Mapping>(id);
    const bool apart =
        other.memory == buffer.id && (other.offset + other.size <= offset ||
                                      (offset < other.offset && size <= other.offset - offset));
    // Only once the other map is complete are its bytes mapped beyond doubt.
    const bool twice = other.memory == buffer.id && !apart && size != 0 && writable &&
                       other.writable() && m.host.includes(other.stamp);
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
  const FlagChoice& mode = map_choices[op[field::mode]];
  const bool writable = mode.flags != CL_MAP_READ;
  const bool blocking = op.as<bool>(field::blocking);
  m.flaw_if_outside(buffer, offset, size);
  m.flaw(mistake::zero_extent, size == 0);
  m.flaw(mistake::flags, !mode.valid);
  m.flaw(mistake::host_access, ((mode.flags & CL_MAP_READ) != 0 && !buffer.host_reads()) ||
                                   (writable && !buffer.host_writes()));
  Model::require(!m.flawless() || size <= max_transfer, "it maps more than the limit of 2 GiB");
  require_compatible(m, buffer, offset, size, writable);
  const Region region = Region::line(buffer, offset, size);
  const bool invalidates = mode.flags == CL_MAP_WRITE_INVALIDATE_REGION;
  command.maps(region, writable);
  if (invalidates) command.also(Effect::discard(region));
  if ((buffer.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == 0) {
    command.tolerate(Leeway::of(Leeway::shortage, CL_MAP_FAILURE));
  }
  const Id id = op.id(field::new_mapping);
  const Slot pointer = m.slot(object::mapping, id);
  if (!command.enqueue(CLSTRESS_API(clEnqueueMapBuffer),
                       {{Arg::slot, buffer.slot},
                        command.blocks(blocking),
                        {mode.flags, symbols::map_flags},
                        offset,
                        size},
                       pointer)) {
    return;
  }

  Storage& storage = m.storage(buffer);
  storage.mappings.push_back(id);
  Mapping& mapping = m.define<Mapping>(id, pointer);
  mapping.memory = buffer.id;
  mapping.offset = offset;
  mapping.size = size;
  mapping.flags = mode.flags;
  mapping.stamp = command.stamp();
  if (storage.host != 0) {
    m.check(CLSTRESS_CHECK(expect_mapped_at),
            {{Arg::slot, pointer}, {Arg::slot, storage.host}, buffer.origin + offset});
  }
  if (!invalidates) {
    std::vector<Piece> pieces;
    m.read(buffer, offset, size, 0, pieces);
    m.defer({command.stamp(), m.expectation(pointer, pieces, buffer, offset), 0, 0});
  }
  if (blocking) m.observe(command.past());
}

void lower_unmap(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_UNMAP_MEM_OBJECT);
  Mapping& mapping = m.get<Mapping>(op.id(field::mapping));
  const Memory& buffer = m.get<Memory>(mapping.memory);
  Storage& storage = m.storage(buffer);
  const bool stores = mapping.writable() && !op.as<bool>(field::untouched);
  const u64 front = op[field::skip_front];
  const u64 back = op[field::skip_back];
  Model::require(front < mapping.size && back < mapping.size - front,
                 "skip-front and skip-back leave nothing of the mapping");
  Model::require(m.host.includes(mapping.transfer), "a transfer may still be using the mapping");
  // Two mappings may be one pointer, and the driver cannot tell which of them ends here.
  for (const Id id : storage.mappings) {
    const Stamp mapped = m.find<Mapping>(id)->stamp;
    const bool needs_host = stores || storage.mappings.size() > 1;
    if (!(needs_host ? m.host : command.past()).includes(mapped)) {
      throw Illegal{"the map may not have completed yet"};
    }
  }
  command.maps(Region::line(buffer, mapping.offset, mapping.size), mapping.writable());

  const bool foreign = m.inject(mistake::foreign_pointer);
  const Slot pointer = foreign ? m.allocate(mapping.size, 0) : mapping.slot;
  const Piece stored{front, mapping.size - front - back, data_of(op)};
  const bool meant_valid = !op.is_invalid();
  // The pointer was not mapped from a NULL buffer. And it may not be used before its map completes,
  // which can be read to rule out handing it back.
  if (&op.mistake() == &mistake::null_buffer || !m.host.includes(mapping.stamp)) {
    command.tolerate(Leeway::of(meant_valid ? Leeway::advisory : Leeway::right, CL_INVALID_VALUE));
  }
  if (stores && meant_valid) {
    m.emit(step::Store{pointer, stored});
    command.also(
        Effect::store(Region::line(buffer, mapping.offset + front, stored.size), stored.content));
  }
  if (!command.enqueue(CLSTRESS_API(clEnqueueUnmapMemObject),
                       {{Arg::slot, buffer.slot}, {Arg::slot, pointer}})) {
    if (foreign) m.emit(step::Free{pointer});
    return;
  }
  storage.compared = false;
  // A mapping that ends before the host has waited for it is never looked at.
  std::erase_if(m.pending, [&](const Model::Pending& check) {
    return check.expect && check.expect->pointer == mapping.slot;
  });
  std::erase(storage.mappings, mapping.id);
  mapping.references = 0;
}

void close_mapping(Model& m, Handle& mapping) {
  if (mapping.references == 0) return;
  drain(m, m.get<Queue>(0));
  m.perform(op::unmap, {{field::mapping, mapping.id}, {field::untouched, true}});
}

constexpr auto map_fields = command_fields(field::new_mapping, field::buffer, field::offset,
                                           field::size, field::mode, field::blocking);
constexpr auto unmap_fields = command_fields(field::mapping, field::untouched, field::skip_front,
                                             field::skip_back, field::style, field::seed);

}  // namespace

constinit const ObjectKind object::mapping{
    .name = "mapping", .c_type = "unsigned char *", .prefix = "m", .settle = close_mapping};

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
