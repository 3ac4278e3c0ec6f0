// Read, write, copy, fill and migrate.
#include <bit>

#include "core/api/buffer/memory.hpp"
#include "core/model/host_transfer.hpp"

namespace clstress {
namespace {

void lower_transfer(Model& m, const Op& op, cl_command_type type, const Function& function,
                    HostTransfer::Direction direction) {
  Command command(m, op, type);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  m.flaw_if_outside(buffer, offset, size);
  m.flaw(mistake::empty, size == 0);
  HostTransfer host(m, op, command, direction, Region::line(buffer, offset, size),
                    Rect::line(0, size));
  host.enqueue(function, {{Arg::slot, buffer.slot}, host.blocking(), offset, size, host.pointer()});
}

void lower_write(Model& m, const Op& op) {
  lower_transfer(m, op, CL_COMMAND_WRITE_BUFFER, CLSTRESS_API(clEnqueueWriteBuffer),
                 HostTransfer::write);
}

void lower_read(Model& m, const Op& op) {
  lower_transfer(m, op, CL_COMMAND_READ_BUFFER, CLSTRESS_API(clEnqueueReadBuffer),
                 HostTransfer::read);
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
  m.flaw(mistake::empty, size == 0);
  // The distance is taken modulo 2^64, as a driver's sums are.
  const u64 distance = src.origin + from - (dst.origin + to);
  const bool overlap = std::min(distance, -distance) < std::max<u64>(size, 1);
  if (src.aliases(dst)) {
    // Outside the buffers, or with no bytes, it is unclear whether the regions overlap as well.
    m.flaw(mistake::overlap, overlap);
    Model::require(std::max({from, to, size}) <= max_case_memory,
                   "a copy within one buffer that is this far out of range may overlap too");
    Model::require(overlap || src.id == dst.id,
                   "a copy between overlapping sub-buffers may or may not be refused");
  } else if (src.storage == dst.storage && overlap && size != 0) {
    // A region that leaves its sub-buffer has run into the other's.
    command.tolerate(Leeway::of(Leeway::right, CL_MEM_COPY_OVERLAP));
  }
  command.does(Effect::copy(Region::line(src, from, size), Region::line(dst, to, size)));
  command.enqueue(CLSTRESS_API(clEnqueueCopyBuffer),
                  {{Arg::slot, src.slot}, {Arg::slot, dst.slot}, from, to, size});
}

void lower_fill(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_FILL_BUFFER);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  const u64 pattern = op[field::pattern];
  m.flaw_if_outside(buffer, offset, size);
  const Content content = judge_pattern(m, op);
  command.does(Effect::store(Region::line(buffer, offset, size), content));
  command.enqueue(CLSTRESS_API(clEnqueueFillBuffer),
                  {{Arg::slot, buffer.slot}, m.bytes(content, op.unit()), pattern, offset, size});
}

void lower_migrate(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_MIGRATE_MEM_OBJECTS);
  std::vector<const Memory*> objects{&m.get<Memory>(op.id(field::memory))};
  if (op[field::also] != 0) {
    objects.push_back(&m.get<Memory>(op.id(field::also)));
    Model::require(objects[0]->storage != objects[1]->storage, "it lists one allocation twice");
  }
  const u64 flags = m.flags(migrate_choices[op[field::to]]);
  std::vector<u64> slots;
  for (const Memory* object : objects) {
    if ((flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0) {
      command.moves(*object);
    } else {
      // Discarding a view may or may not reach beyond it, so it counts as the whole allocation.
      const Memory* root = object;
      while (root->parent != 0) root = m.find<Memory>(root->parent);
      command.moves(*root);
      command.also(Effect::discard(Region::whole(*root)));
    }
    if (object->parent != 0) m.facts.relations |= on_sub_buffer;
    slots.push_back(object->slot);
  }
  if (m.inject(mistake::null_buffer)) slots.back() = 0;
  const Arg list = m.inject(mistake::null_pointer) ? Arg(Arg::null) : m.array(Arg::slots, slots);
  const u64 count = m.inject(mistake::zero_extent) ? 0 : slots.size();
  if (command.enqueue(CLSTRESS_API(clEnqueueMigrateMemObjects),
                      {count, list, {flags, symbols::migration_flags}})) {
    for (const Memory* object : objects) m.storage(*object).compared = false;
  }
}

constexpr auto write_fields =
    command_fields(field::buffer, field::offset, field::size, field::blocking, field::skew,
                   field::style, field::seed, field::via, field::read_only_pages, field::thread);
constexpr auto read_fields =
    command_fields(field::buffer, field::offset, field::size, field::blocking, field::skew,
                   field::via, field::thread);
constexpr auto copy_fields =
    recordable_fields(field::src, field::dst, field::src_offset, field::dst_offset, field::size);
constexpr auto fill_fields = recordable_fields(field::buffer, field::offset, field::size,
                                               field::pattern, field::style, field::seed);
constexpr auto migrate_fields =
    command_fields(field::memory, field::also, field::to, field::thread);

}  // namespace

Content judge_pattern(Model& m, const Op& op) {
  const u64 size = op[field::size];
  const u64 pattern = op[field::pattern];
  m.flaw(mistake::empty, size == 0);
  m.flaw(mistake::pattern_size, !std::has_single_bit(pattern) || pattern > 128);
  m.flaw(mistake::alignment,
         pattern != 0 && (op[field::offset] % pattern != 0 || size % pattern != 0));
  if (pattern == 128) m.need(need::widest_type);
  return pattern_of(op, pattern);
}

u64 pattern_size(const Op& op) { return std::max<u64>(op[field::pattern], 1); }

constinit const OpKind op::fill = checked({.name = "fill",
                                           .rank = 1000,
                                           .fields = fill_fields,
                                           .lower = lower_fill,
                                           .target = {&field::buffer, &field::offset},
                                           .size = &field::size,
                                           .unit = pattern_size,
                                           .stands_in = true,
                                           .reach = Reach::ranges});
constinit const OpKind op::write = checked({.name = "write",
                                            .rank = 1100,
                                            .fields = write_fields,
                                            .lower = lower_write,
                                            .target = {&field::buffer, &field::offset},
                                            .size = &field::size,
                                            .stands_in = true,
                                            .reach = Reach::ranges});
constinit const OpKind op::read = checked({.name = "read",
                                           .rank = 1200,
                                           .fields = read_fields,
                                           .lower = lower_read,
                                           .source = {&field::buffer, &field::offset},
                                           .size = &field::size,
                                           .stands_in = true,
                                           .reach = Reach::ranges});
constinit const OpKind op::copy = checked({.name = "copy",
                                           .rank = 1300,
                                           .fields = copy_fields,
                                           .lower = lower_copy,
                                           .source = {&field::src, &field::src_offset},
                                           .target = {&field::dst, &field::dst_offset},
                                           .size = &field::size,
                                           .stands_in = true,
                                           .reach = Reach::ranges});
constinit const OpKind op::migrate = checked({.name = "migrate",
                                              .rank = 1400,
                                              .fields = migrate_fields,
                                              .lower = lower_migrate,
                                              .target = {&field::memory},
                                              .reach = Reach::whole_objects});

}  // namespace clstress
