// The composer's proposals for enqueue calls.
#include "core/ops/rect.hpp"
#include "props/composer.hpp"
#include "props/shapes.hpp"

namespace clstress {
namespace {

constexpr u64 simulated_sequence_elements = 128;

// Where a region lies on one side of a rectangular transfer.
struct Layout {
  u64 row;
  u64 slice;
};

Layout random_pitches(Draw& draw, Op& op, const field::Side& side, u64 room) {
  const u64 width = op[field::width];
  const u64 height = op[field::height];
  const u64 depth = op[field::depth];
  // Wide pitches come first half the time; otherwise the origin gets the room.
  const u64 widest = room / (height * depth) / (draw.one_in(2) ? 1 : 3);
  const u64 row = draw.one_in(3) ? width : draw.edge(width, widest);
  const u64 tallest = room / (row * depth) / (draw.one_in(2) ? 1 : 2);
  const u64 slice = row * (draw.one_in(2) ? height : draw.edge(height, tallest));
  op.set(side.row_pitch, row == width && draw.percent(70) ? 0 : row);
  op.set(side.slice_pitch, slice == row * height && draw.percent(70) ? 0 : slice);
  return {row, slice};
}

void random_origin(Draw& draw, Op& op, const field::Side& side, Layout layout, u64 room) {
  const u64 width = op[field::width];
  const u64 height = op[field::height];
  const u64 depth = op[field::depth];
  // An origin may lie past the end of its row or slice: only the address counts.
  const auto up_to = [&](u64 tidy, u64 legal) {
    return draw.one_in(4)
               ? 0
               : draw.edge(0, tidy > 0 && draw.percent(65) ? std::min(tidy, legal) : legal);
  };
  const u64 last_z = room / layout.slice - depth;
  const u64 z = up_to(last_z, last_z);
  room -= (z + depth - 1) * layout.slice;
  const u64 y = up_to(layout.slice / layout.row - height, room / layout.row - height);
  room -= (y + height - 1) * layout.row;
  const u64 x = up_to(layout.row - (draw.one_in(3) ? 1 : width), room - width);
  op.set(side.x, x).set(side.y, y).set(side.z, z);
}

}  // namespace

Extent Composer::extent_in(const Buffer& buffer, u64 unit) {
  const u64 cap = std::max(swarm.size_cap, unit);
  if (buffer.size <= cap) return b_.draw.extent(buffer.size, unit);
  // In a sparse buffer, a window at either end or across a power of two.
  const u64 last = buffer.size - cap;
  const u64 start = std::min(b_.draw.pick({0, 2 * GiB - cap / 2, 4 * GiB - cap / 2, last}), last);
  Extent extent = b_.draw.extent(cap, unit);
  extent.offset += start / unit * unit;
  return extent;
}

// The source and the destination. An operation with one buffer gets it as both.
std::pair<const Buffer*, const Buffer*> Composer::pick_operands(const Op& op) {
  Model& model = b_.model;
  const bool only_reads = op.is(op::read) || op.is(op::read_rect);
  const bool from_host = op.is(op::write) || op.is(op::write_rect);
  const bool kernel = op.has(field::type);
  const auto unlocked = [&](const Buffer& buffer, bool writing) {
    return op.is(op::map) || std::ranges::none_of(model.storage(buffer).mappings, [&](Id id) {
             return writing || model.find<Mapping>(id)->writable();
           });
  };
  const Buffer* dst = pick<Buffer>([&](const Buffer& b) {
    const bool allowed = only_reads  ? b.host_reads()
                         : from_host ? b.host_writes()
                                     : !kernel || (b.flags & CL_MEM_READ_ONLY) == 0;
    return unlocked(b, !only_reads) && (allowed || (careless && !kernel));
  });
  if (dst == nullptr || !op.has(field::src)) return {dst, dst};
  const bool together = b_.draw.percent(swarm.odds.same_buffer);
  const auto suits = [&](const Buffer& b) {
    if (!unlocked(b, false) || b.parent == dst->id || dst->parent == b.id) return false;
    if (kernel) return !b.aliases(*dst) && (b.flags & CL_MEM_WRITE_ONLY) == 0;
    return careless || b.id == dst->id || !b.aliases(*dst);
  };
  const Buffer* src = pick<Buffer>(
      [&](const Buffer& b) { return (b.storage == dst->storage) == together && suits(b); });
  return {src != nullptr ? src : pick<Buffer>(suits), dst};
}

bool Composer::propose_transfer(Op& op) {
  Draw& draw = b_.draw;
  const auto [src, dst] = pick_operands(op);
  if (src == nullptr) return false;
  op.set(field::buffer, dst->id).set(field::src, src->id).set(field::dst, dst->id);
  u64 unit = op.is(op::fill) ? u64{1} << draw.below(8) : 1;
  while (unit > dst->size) unit /= 2;
  Extent to = extent_in(*dst, unit);

  if (op.is(op::copy)) {
    const bool within = src == dst && !careless;
    if (within && src->size == 1) return false;
    to.size = std::min(to.size, within ? src->size / 2 : src->size);
    u64 from = src->size > swarm.size_cap ? std::min(extent_in(*src, 1).offset, src->size - to.size)
                                          : draw.edge(0, src->size - to.size);
    if (within) {
      const u64 low = draw.edge(0, src->size - 2 * to.size);
      const u64 high =
          low + to.size + (draw.one_in(3) ? 0 : draw.edge(0, src->size - 2 * to.size - low));
      std::tie(from, to.offset) = draw.one_in(2) ? std::pair(low, high) : std::pair(high, low);
    }
    op.set(field::src_offset, from).set(field::dst_offset, to.offset);
  } else if (op.is(op::map)) {
    const u32 reads = dst->host_reads() || careless ? 1 : 0;
    const u32 writes = dst->host_writes() || careless ? 1 : 0;
    if (reads + writes == 0) return false;
    op.set(field::new_mapping, b_.new_id());
    op.set(field::mode, draw.weighted({reads, writes, reads * writes, writes}));
  } else if (op.is(op::migrate)) {
    if (dst->size > swarm.size_cap) return false;
    op.set(field::to, draw.weighted({5, 5, 1, 1}));
    const Buffer* other = pick<Buffer>([&, &first = dst](const Buffer& b) {
      return b.storage != first->storage && b.size <= swarm.size_cap;
    });
    if (other != nullptr && draw.one_in(2)) {
      const bool last = draw.one_in(2);
      op.set(field::buffer, last ? other->id : dst->id)
          .set(field::also, last ? dst->id : other->id);
    }
  }
  op.set(field::offset, to.offset).set(field::size, to.size).set(field::pattern, unit);
  return true;
}

bool Composer::propose_rect(Op& op) {
  Draw& draw = b_.draw;
  const auto [src, dst] = pick_operands(op);
  if (src == nullptr) return false;
  op.set(field::buffer, dst->id).set(field::src, src->id).set(field::dst, dst->id);
  const bool within = op.is(op::copy_rect) && src->aliases(*dst);
  const u64 room = std::min({src->size, dst->size, std::max<u64>(swarm.size_cap, 1)});
  u64 left = std::max<u64>(room / draw.pick({within ? 2U : 1U, 2, 4, 16}), 1);
  // The model's cost grows with the rows, so many rows are rare. In a sparse buffer each of them
  // would fault in a page and be read back on its own.
  const bool sparse = std::max(src->size, dst->size) > largest_whole_read;
  const u64 most_rows = sparse ? 24 : draw.one_in(60) ? 70'000 : draw.one_in(8) ? 600 : 24;
  const u64 rows = std::min(left, most_rows);
  const u64 depth =
      draw.one_in(2) ? 1 : draw.edge(1, draw.one_in(8) ? rows : std::min<u64>(rows, 5));
  const u64 height = draw.one_in(5) ? 1 : draw.edge(1, rows / depth);
  left /= depth * height;
  op.set(field::width, draw.edge(1, left)).set(field::height, height).set(field::depth, depth);

  const u64 bytes = op[field::width] * height * depth;
  const u64 host_room = bytes * draw.pick({1, 2, 6}) + draw.pick({0, 64, 600});
  const u64 src_room = op.is(op::write_rect) ? host_room : src->size;
  const u64 dst_room = op.is(op::read_rect) ? host_room : dst->size;
  const Layout from = random_pitches(draw, op, field::src_side, within ? room : src_room);
  Layout to = from;
  if (within || (from.slice * depth <= dst_room && draw.one_in(3))) {
    op.set(field::dst_side.row_pitch, op[field::src_side.row_pitch]);
    op.set(field::dst_side.slice_pitch, op[field::src_side.slice_pitch]);
  } else {
    to = random_pitches(draw, op, field::dst_side, dst_room);
  }
  for (int tries = 0; tries < 4; ++tries) {
    random_origin(draw, op, field::src_side, from, src_room);
    random_origin(draw, op, field::dst_side, to, dst_room);
    if (!within || careless ||
        !share_bytes(rect_of(op, field::src_side), 0, rect_of(op, field::dst_side), 0)) {
      return true;
    }
  }
  return false;
}

bool Composer::propose_kernel(Op& op) {
  Draw& draw = b_.draw;
  const auto [src, dst] = pick_operands(op);
  if (src == nullptr) return false;
  const Family family = op.is(op::kernel_copy) ? Family::copy : Family::store;
  TypedShape shape = typed_shape(b_, family, false);
  const u64 room = std::min(src->size, dst->size);
  const u64 skews = b_.model.storage(*src).skew | b_.model.storage(*dst).skew;
  const auto fits = [&](const ElementType& type) {
    return type.size() * std::max<u64>(shape.count, 1) <= room && skews % type.alignment() == 0;
  };
  // Launching the same kernel again is what shows stale arguments.
  std::optional<TypedShape>& last = last_shapes_[family == Family::copy ? 0 : 1];
  if (last && draw.one_in(2)) shape = *last;
  if (!fits(element_types[shape.type])) shape = plain_shape(b_.setup.device, 0);
  last = shape;
  const ElementType& type = element_types[shape.type];
  const u64 unit = type.size();

  Extent to = extent_in(*dst, unit);
  to.size = std::min(to.size, room / unit * unit);
  if (b_.setup.device.simulator) to.size = std::min(to.size, simulated_sequence_elements * unit);
  if (shape.count != 0)
    to = {draw.edge(0, dst->size / unit - shape.count) * unit, shape.count * unit};
  shape.apply(op);
  op.set(field::buffer, dst->id).set(field::src, src->id).set(field::dst, dst->id);
  op.set(field::offset, to.offset).set(field::dst_offset, to.offset).set(field::size, to.size);
  op.set(field::src_offset, draw.edge(0, (src->size - to.size) / unit) * unit);
  op.set(field::arguments, draw.weighted({4, 4, b_.model.gates_in_use == 0 ? 1U : 0U}));
  if (type.arithmetic != Arithmetic::integer) op.set(field::style, Style::finite);
  return true;
}

bool Composer::propose_unmap(Op& op) {
  Draw& draw = b_.draw;
  const Mapping* mapping = pick<Mapping>();
  if (mapping == nullptr) return false;
  op.set(field::mapping, mapping->id);
  if (!mapping->writable()) {
    op.set(field::style, 0).set(field::seed, 0);
  } else if (!b_.model.host.includes(mapping->stamp) || draw.one_in(10)) {
    op.set(field::untouched, true);
  } else if (draw.one_in(3)) {
    const Extent stored = draw.extent(mapping->size);
    op.set(field::skip_front, stored.offset);
    op.set(field::skip_back, mapping->size - stored.offset - stored.size);
  }
  return true;
}

void Composer::propose_ordering(Op& op) {
  Draw& draw = b_.draw;
  Model& model = b_.model;
  if (draw.percent(swarm.odds.event)) op.set(field::event, b_.new_id());
  const Event* gate = model.gates_in_use == 0 || draw.percent(55)
                          ? nullptr
                          : pick<Event>([](const Event& e) { return e.past.gates != 0; });
  // A dropped entry shows only if no other entry holds the command back.
  if (draw.percent(gate != nullptr ? 50 : swarm.odds.wait) &&
      pick<Event>([&](const Event& e) { return gate == nullptr || e.past.gates == 0; }) !=
          nullptr) {
    for (u64 n = draw.edge(1, swarm.odds.long_lists ? (draw.one_in(8) ? 300 : 40) : 3); n > 0;
         --n) {
      op.events.push_back(draw.pick(candidates_));
    }
  }
  if (gate != nullptr) {
    const u64 count = op.events.size();
    op.events.insert(op.events.begin() + draw.pick({count, count, 0, draw.below(count + 1)}),
                     gate->id);
  }
  const bool held = !model.held.empty() || std::ranges::any_of(op.events, [&](Id id) {
    return model.find<Event>(id)->past.gates != 0;
  });
  op.set(field::blocking, !held && draw.percent(op.is(op::map) ? 60 : swarm.odds.blocking));
}

}  // namespace clstress
