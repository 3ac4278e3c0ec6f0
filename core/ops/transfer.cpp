// Read, write, copy, fill and migrate.
#include <bit>

#include "core/ops/host_memory.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

void lower_write(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_WRITE_BUFFER);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  const bool blocking = op.as<bool>(field::blocking);
  m.flaw_if_outside(buffer, offset, size);
  m.flaw(Defect::empty, size == 0);
  m.flaw(Defect::host_access, !buffer.host_writes());
  command.writes(buffer, offset, size);
  const HostMemory host = host_memory(m, buffer, size, op[field::skew]);
  m.emit(step::Store{host.slot, {0, host.size, data_of(op)}});
  const bool valid = command.enqueue(
      CLSTRESS_API(clEnqueueWriteBuffer),
      {{Arg::slot, buffer.slot}, command.blocks(blocking), offset, size, {Arg::slot, host.slot}});
  if (valid) m.write(buffer, {offset, size, data_of(op)});
  after_write(m, command, host, blocking || !valid);
}

void lower_read(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_READ_BUFFER);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  const bool blocking = op.as<bool>(field::blocking);
  m.flaw_if_outside(buffer, offset, size);
  m.flaw(Defect::empty, size == 0);
  m.flaw(Defect::host_access, !buffer.host_reads());
  command.reads(buffer, offset, size);
  const HostMemory host = host_memory(m, buffer, size, op[field::skew]);
  if (!command.enqueue(CLSTRESS_API(clEnqueueReadBuffer), {{Arg::slot, buffer.slot},
                                                           command.blocks(blocking),
                                                           offset,
                                                           size,
                                                           {Arg::slot, host.slot}})) {
    m.emit(step::Free{host.slot});
    return;
  }
  std::vector<Piece> pieces;
  m.read(buffer, offset, size, 0, pieces);
  if (size == m.storage(buffer).size) m.storage(buffer).compared = true;
  after_read(m, command, host, blocking, m.expectation(host.slot, pieces, buffer, offset));
}

void lower_copy(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_COPY_BUFFER);
  const Buffer& src = m.get<Buffer>(op.id(field::src));
  const Buffer& dst = m.get<Buffer>(op.id(field::dst));
  const u64 from = op[field::src_offset];
  const u64 to = op[field::dst_offset];
  const u64 size = op[field::size];
  relate(m, src, dst);
  m.flaw_if_outside(src, from, size);
  m.flaw_if_outside(dst, to, size);
  m.flaw(Defect::empty, size == 0);
  // The distance is taken modulo 2^64, as a driver's sums are.
  const u64 distance = src.origin + from - (dst.origin + to);
  const bool overlap = std::min(distance, -distance) < std::max<u64>(size, 1);
  if (src.aliases(dst)) {
    // Outside the buffers, or with no bytes, it is unclear whether the regions overlap as well.
    m.flaw(Defect::overlap, overlap);
    Model::require(std::max({from, to, size}) <= max_case_memory,
                   "a copy within one buffer that is this far out of range may overlap too");
    Model::require(overlap || src.id == dst.id,
                   "a copy between overlapping sub-buffers may or may not be refused");
  } else if (src.storage == dst.storage && overlap && size != 0) {
    // A region that leaves its sub-buffer has run into the other's.
    command.tolerate(Leeway::of(Leeway::right, CL_MEM_COPY_OVERLAP));
  }
  command.writes(dst, to, size);
  command.reads(src, from, size);
  if (command.enqueue(CLSTRESS_API(clEnqueueCopyBuffer),
                      {{Arg::slot, src.slot}, {Arg::slot, dst.slot}, from, to, size})) {
    std::vector<Piece> pieces;
    m.read(src, from, size, to, pieces);
    m.write(dst, pieces);
  }
}

void lower_fill(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_FILL_BUFFER);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  const u64 pattern = op[field::pattern];
  m.flaw_if_outside(buffer, offset, size);
  m.flaw(Defect::empty, size == 0);
  m.flaw(Defect::pattern_size, !std::has_single_bit(pattern) || pattern > 128);
  m.flaw(Defect::alignment, pattern != 0 && (offset % pattern != 0 || size % pattern != 0));
  command.writes(buffer, offset, size);
  const Content content = pattern_of(op, pattern);
  if (command.enqueue(CLSTRESS_API(clEnqueueFillBuffer),
                      {{Arg::slot, buffer.slot},
                       m.bytes(content, std::max<u64>(pattern, 1)),
                       pattern,
                       offset,
                       size})) {
    m.write(buffer, {offset, size, content});
  }
}

void lower_migrate(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_MIGRATE_MEM_OBJECTS);
  std::vector<const Buffer*> buffers{&m.get<Buffer>(op.id(field::buffer))};
  if (op[field::also] != 0) {
    buffers.push_back(&m.get<Buffer>(op.id(field::also)));
    Model::require(buffers[0]->storage != buffers[1]->storage, "it lists one allocation twice");
  }
  const FlagChoice& to = migrate_choices[op[field::to]];
  const bool discards = (to.flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0;
  m.flaw(Defect::flags, !to.valid);
  // Discarding a sub-buffer may or may not reach beyond it, so it counts as the whole allocation.
  const auto affected = [&](const Buffer& buffer) -> const Buffer& {
    return discards && buffer.parent != 0 ? *m.find<Buffer>(buffer.parent) : buffer;
  };
  std::vector<u64> slots;
  for (const Buffer* buffer : buffers) {
    command.writes(affected(*buffer), 0, buffer->size);
    if (buffer->parent != 0) m.facts.relations |= on_sub_buffer;
    slots.push_back(buffer->slot);
  }
  if (m.inject(Defect::null_buffer)) slots.back() = 0;
  const Arg list = m.inject(Defect::null_pointer) ? Arg(Arg::null) : m.array(Arg::slots, slots);
  const u64 count = m.inject(Defect::zero_extent) ? 0 : slots.size();
  if (!command.enqueue(CLSTRESS_API(clEnqueueMigrateMemObjects),
                       {count, list, {to.flags, symbols::migration_flags}})) {
    return;
  }
  for (const Buffer* buffer : buffers) {
    m.storage(*buffer).compared = false;
    if (discards) m.write(affected(*buffer), {0, affected(*buffer).size, {}});
  }
}

constexpr auto write_fields =
    command_fields(field::buffer, field::offset, field::size, field::blocking, field::skew,
                   field::style, field::seed);
constexpr auto read_fields =
    command_fields(field::buffer, field::offset, field::size, field::blocking, field::skew);
constexpr auto copy_fields =
    command_fields(field::src, field::dst, field::src_offset, field::dst_offset, field::size);
constexpr auto fill_fields = command_fields(field::buffer, field::offset, field::size,
                                            field::pattern, field::style, field::seed);
constexpr auto migrate_fields = command_fields(field::buffer, field::also, field::to);

}  // namespace

const OpKind op::write{"write", write_fields, lower_write};
const OpKind op::read{"read", read_fields, lower_read};
const OpKind op::copy{"copy", copy_fields, lower_copy};
const OpKind op::fill{"fill", fill_fields, lower_fill};
const OpKind op::migrate{"migrate", migrate_fields, lower_migrate};

}  // namespace clstress
