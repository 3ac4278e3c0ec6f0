// Map and unmap. The host looks at a mapping as soon as it knows the map to be complete, and stores
// into it just before the unmap.
#include "core/model/command.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

void require_compatible(Model& m, const Buffer& buffer, u64 offset, u64 size, bool writable) {
  for (const Id id : m.storage(buffer).mappings) {
    const Mapping& other = *m.find<Mapping>(id);
    const bool apart =
        other.buffer == buffer.id && (other.offset + other.size <= offset ||
                                      (offset < other.offset && size <= other.offset - offset));
    Model::require(apart || !(writable || other.writable()),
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
  m.flaw(Defect::zero_extent, size == 0);
  m.flaw(Defect::flags, !mode.valid);
  m.flaw(Defect::host_access, ((mode.flags & CL_MAP_READ) != 0 && !buffer.host_reads()) ||
                                  (writable && !buffer.host_writes()));
  Model::require(!m.flawless() || size <= max_transfer, "it maps more than the limit of 2 GiB");
  require_compatible(m, buffer, offset, size, writable);
  command.maps(buffer, offset, size, writable);
  if ((buffer.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == 0) {
    command.tolerate(Leeway::of(Leeway::shortage, CL_MAP_FAILURE));
  }
  const Id id = op.id(field::new_mapping);
  const Slot pointer = m.slot(SlotKind::mapping, id);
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
  mapping.buffer = buffer.id;
  mapping.offset = offset;
  mapping.size = size;
  mapping.flags = mode.flags;
  mapping.stamp = command.stamp();
  if (storage.host != 0) m.emit(step::ExpectPointer{pointer, storage.host, buffer.origin + offset});
  if (mode.flags == CL_MAP_WRITE_INVALIDATE_REGION) {
    m.write(buffer, {offset, size, {}});
  } else {
    std::vector<Piece> pieces;
    m.read(buffer, offset, size, 0, pieces);
    m.defer({command.stamp(), m.expectation(pointer, pieces, buffer, offset), 0, 0});
  }
  if (blocking) m.observe(command.past());
}

void lower_unmap(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_UNMAP_MEM_OBJECT);
  Mapping& mapping = m.get<Mapping>(op.id(field::mapping));
  const Buffer& buffer = m.get<Buffer>(mapping.buffer);
  Storage& storage = m.storage(buffer);
  const bool stores = mapping.writable() && !op.as<bool>(field::untouched);
  const u64 front = op[field::skip_front];
  const u64 back = op[field::skip_back];
  Model::require(front < mapping.size && back < mapping.size - front,
                 "skip-front and skip-back leave nothing of the mapping");
  // Two mappings may be one pointer, and the driver cannot tell which of them ends here.
  for (const Id id : storage.mappings) {
    const Stamp mapped = m.find<Mapping>(id)->stamp;
    const bool needs_host = stores || storage.mappings.size() > 1;
    if (!(needs_host ? m.host : command.past()).includes(mapped)) {
      throw Illegal{"the map may not have completed yet"};
    }
  }
  command.maps(buffer, mapping.offset, mapping.size, mapping.writable());

  const bool foreign = m.inject(Defect::foreign_pointer);
  const Slot pointer = foreign ? m.allocate(mapping.size, 0) : mapping.slot;
  Piece stored{front, mapping.size - front - back, data_of(op)};
  const auto declared = op.as<Defect>(field::invalid);
  const bool meant_valid = declared == Defect::none;
  // The pointer was not mapped from a NULL buffer. And it may not be used before its map completes,
  // which can be read to rule out handing it back.
  if (declared == Defect::null_buffer || !m.host.includes(mapping.stamp)) {
    command.tolerate(Leeway::of(meant_valid ? Leeway::advisory : Leeway::right, CL_INVALID_VALUE));
  }
  if (stores && meant_valid) m.emit(step::Store{pointer, stored});
  if (!command.enqueue(CLSTRESS_API(clEnqueueUnmapMemObject),
                       {{Arg::slot, buffer.slot}, {Arg::slot, pointer}})) {
    if (foreign) m.emit(step::Free{pointer});
    return;
  }
  stored.begin += mapping.offset;
  if (stores) m.write(buffer, stored);
  storage.compared = false;
  // A mapping that ends before the host has waited for it is never looked at.
  std::erase_if(m.pending, [&](const Model::Pending& check) {
    return check.expect && check.expect->pointer == mapping.slot;
  });
  std::erase(storage.mappings, mapping.id);
  mapping.references = 0;
}

constexpr auto map_fields = command_fields(field::new_mapping, field::buffer, field::offset,
                                           field::size, field::mode, field::blocking);
constexpr auto unmap_fields = command_fields(field::mapping, field::untouched, field::skip_front,
                                             field::skip_back, field::style, field::seed);

}  // namespace

const OpKind op::map{"map", map_fields, lower_map};
const OpKind op::unmap{"unmap", unmap_fields, lower_unmap};

}  // namespace clstress
