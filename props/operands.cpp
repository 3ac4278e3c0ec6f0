#include "props/operands.hpp"

#include "core/api/event/event.hpp"

namespace clstress {

bool is_unmapped(Model& model, const Memory& memory, bool writing) {
  return std::ranges::none_of(model.storage(memory).mappings, [&](Id id) {
    return writing || model.find<Mapping>(id)->writable();
  });
}

void set_operands(Op& op, const Memory& target, const Memory& source) {
  op.set_if_present(op.kind->source.object, source.id).set(*op.kind->operand().object, target.id);
}

Extent extent_in(Composer& composer, const Memory& buffer, u64 unit) {
  const u64 cap = std::max(composer.swarm.size_cap, unit);
  if (buffer.size <= cap) return composer.draw.extent(buffer.size, unit);
  // In a sparse buffer, a window at either end or across a power of two.
  const u64 last = buffer.size - cap;
  const u64 start =
      std::min(composer.draw.pick({0, 2 * GiB - cap / 2, 4 * GiB - cap / 2, last}), last);
  Extent extent = composer.draw.extent(cap, unit);
  extent.offset += start / unit * unit;
  return extent;
}

bool shape_copy(Composer& composer, Op& op, const Memory& src, const Memory& dst) {
  Draw& draw = composer.draw;
  Extent to = extent_in(composer, dst, 1);
  const bool within = &src == &dst && !composer.careless;
  if (within && src.size == 1) return false;
  to.size = std::min(to.size, within ? src.size / 2 : src.size);
  u64 from = src.size > composer.swarm.size_cap
                 ? std::min(extent_in(composer, src, 1).offset, src.size - to.size)
                 : draw.edge(0, src.size - to.size);
  if (within) std::tie(from, to.offset) = draw.apart(src.size, to.size);
  op.set(field::src_offset, from).set(field::dst_offset, to.offset).set(field::size, to.size);
  return true;
}

void draw_host_memory(Composer& composer, Op& op, u64 size) {
  const Past& host = composer.model.host;
  const Mapping* mapping = composer.pick<Mapping>([&](const Mapping& m) {
    return m.writable() && m.pitches.row == 0 && m.size >= size && host.includes(m.stamp) &&
           host.includes(m.transfer);
  });
  if (mapping != nullptr && !composer.careless && composer.draw.percent(70)) {
    op.set(field::via, mapping->id);
    if (op[field::skew] > mapping->size - size) op.set(field::skew, 0);
  } else if (composer.draw.one_in(30)) {
    op.set_if_present(&field::read_only_pages, true);
  }
}

bool draw_mapping(Composer& composer, Op& op, const Memory& memory) {
  const u32 reads = memory.host_reads() || composer.careless ? 1 : 0;
  const u32 writes = memory.host_writes() || composer.careless ? 1 : 0;
  if (reads + writes == 0) return false;
  set_operands(op, memory, memory);
  op.set(field::new_mapping, composer.builder.new_id());
  op.set(field::mode, composer.draw.weighted({reads, writes, reads * writes, writes}));
  return true;
}

void finish_queues(Composer& composer) {
  Model& model = composer.model;
  model.each<Queue>([&](const Queue& queue) {
    if (queue.references > 0 && !model.host.includes(queue.everything))
      composer.builder.try_add(Op(op::finish, {{field::queue, queue.id}}));
  });
}

void unmap_soon(Composer& composer, const Op& /*map*/) {
  if (composer.draw.percent(60)) composer.step(op::unmap);
}

void over_a_write_map(Builder& builder, Op& op) {
  op.set(field::mode, builder.draw.between(1, 3));
  Op first = op;
  first.set(field::invalid, mistake::none)
      .set(field::new_mapping, builder.new_id())
      .set(field::event, 0);
  const Field& offset = *op.kind->operand().offset;
  const Extent part = builder.draw.extent(op[op.kind->size]);
  first.set(offset, op[offset] + part.offset).set(*op.kind->size, part.size);
  builder.try_add(first.set(field::mode, builder.draw.between(1, 3)).set(field::blocking, true));
}

void past_the_allocation_limit(Builder& builder, Op& op) {
  const u64 limit = builder.setup.device[capability::max_allocation];
  op.set_if_present(&field::alloc, Alloc::none);
  op.set(field::size, builder.draw.pick({limit + 1, u64{1} << 48, max_u64}));
}

void draw_access(Composer& composer, Op& op, u64 kernel_percent) {
  Draw& draw = composer.draw;
  if (draw.percent(kernel_percent)) op.set(field::access, draw.between(1, 3));
  if (draw.percent(composer.swarm.odds.flags)) op.set(field::host, draw.between(1, 3));
}

}  // namespace clstress
