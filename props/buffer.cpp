// The generators of buffers and of the commands on them.
#include <bit>

#include "core/api/event/event.hpp"
#include "props/rects.hpp"

namespace clstress {
namespace {

bool propose_buffer(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const Setup& setup = composer.builder.setup;
  const u64 cap = std::max(composer.swarm.size_cap, setup.min_size);
  u64 size = draw.edge(std::max(setup.min_size, draw.one_in(4) ? 1 : cap / 4), cap);
  auto alloc = static_cast<Alloc>(draw.below(alloc_count));
  // Buffers of one size invite whole-buffer copies.
  if (const Buffer* other = composer.pick<Buffer>();
      other != nullptr && other->size <= cap && other->size >= setup.min_size && draw.one_in(4)) {
    size = other->size;
  }
  if (std::exchange(composer.swarm.sparse, false)) {
    size = draw.pick({2 * GiB, 4 * GiB}) + draw.edge(0, 2 * MiB);
    alloc = Alloc::none;
  }
  size = std::min(size, std::max(composer.builder.room(), setup.min_size));
  op.set(field::new_buffer, composer.builder.new_id())
      .set(field::size, size)
      .set(field::alloc, alloc);
  // Kernel access binds few commands, so it can be common.
  draw_access(composer, op, 2 * composer.swarm.odds.flags);
  // Half of the host arrays suit every type, so that kernels can use them.
  if (alloc == Alloc::use && draw.one_in(2)) op.set(field::skew, draw.skew(128));
  op.set(field::with_properties, composer.device[capability::version] >= 30 && draw.one_in(16));
  if (!has_contents(alloc)) op.set(field::skew, 0).set(field::style, 0).set(field::seed, 0);
  return true;
}

bool propose_sub_buffer(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const Buffer* parent =
      composer.pick<Buffer>([&](const Buffer& b) { return composer.careless || b.parent == 0; });
  if (parent == nullptr) return false;
  const u64 alignment = composer.device[capability::base_alignment];
  const u64 last = (parent->size - 1) / alignment;
  u64 origin = alignment * draw.edge(draw.one_in(5) ? 0 : std::min<u64>(1, last), last);
  const Buffer* sibling =
      composer.pick<Buffer>([&](const Buffer& b) { return b.parent == parent->id; });
  u64 room = parent->size - origin;
  if (sibling != nullptr && draw.one_in(2)) {
    // Disjoint siblings are the ones that may be used together.
    const u64 after = (sibling->origin + sibling->size + alignment - 1) / alignment * alignment;
    if (after < parent->size || sibling->origin > 0) origin = after < parent->size ? after : 0;
    room = (origin < sibling->origin ? sibling->origin : parent->size) - origin;
  }
  op.set(field::new_buffer, composer.builder.new_id())
      .set(field::parent, parent->id)
      .set(field::offset, origin);
  op.set(field::size, draw.edge(draw.one_in(3) ? 1 : (room + 3) / 4, room));
  draw_access(composer, op, composer.swarm.odds.flags);
  return true;
}

// Fresh contents are unknown, and unknown bytes check nothing.
void give_contents(Composer& composer, const Op& op) {
  if (has_contents(op.as<Alloc>(field::alloc)) || op[field::size] > composer.swarm.size_cap ||
      !composer.draw.percent(90)) {
    return;
  }
  const Id id = op.id(field::new_buffer);
  const bool by_write = composer.model.get<Buffer>(id).host_writes() && composer.draw.percent(80);
  Op first(by_write ? op::write : op::fill, {{field::buffer, id}, {field::size, op[field::size]}});
  composer.place(composer.builder.with_data(first, Style::noise));
}

// Sets the operands, and returns the source and the target. An operation with one buffer gets it as
// both. The source is null if there is no such buffer.
std::pair<const Buffer*, const Buffer*> pick_buffers(Composer& composer, Op& op) {
  const bool only_reads = op.kind->target.object == nullptr;
  const bool with_host = op.has(field::skew) && !composer.careless;
  const Buffer* dst = composer.pick<Buffer>([&](const Buffer& b) {
    return is_unmapped(composer.model, b, !only_reads) &&
           (!with_host || (only_reads ? b.host_reads() : b.host_writes()));
  });
  const Buffer* src = dst;
  if (dst != nullptr && op.has(field::src)) {
    src = pick_source<Buffer>(composer, *dst, [&](const Buffer& b) {
      return composer.careless || b.id == dst->id || !b.aliases(*dst);
    });
  }
  if (src != nullptr) set_operands(op, *dst, *src);
  return {src, dst};
}

bool propose_range(Composer& composer, Op& op) {
  const Buffer* buffer = pick_buffers(composer, op).first;
  if (buffer == nullptr) return false;
  if (op.has(field::pattern))
    op.set(field::pattern, std::min(composer.builder.pattern_size(), std::bit_floor(buffer->size)));
  const Extent extent = extent_in(composer, *buffer, op.unit());
  op.set(field::offset, extent.offset).set(field::size, extent.size);
  if (op.has(field::via)) draw_host_memory(composer, op, extent.size);
  return true;
}

bool propose_copy(Composer& composer, Op& op) {
  const auto [src, dst] = pick_buffers(composer, op);
  return src != nullptr && shape_copy(composer, op, *src, *dst);
}

bool propose_rect(Composer& composer, Op& op) {
  const auto [src, dst] = pick_buffers(composer, op);
  if (src == nullptr || !shape_rect(composer, op, *src, *dst)) return false;
  const field::Side& host = op.is(op::read_rect) ? field::dst_side : field::src_side;
  if (op.has(field::via)) draw_host_memory(composer, op, rect_of(op, host).padded_end());
  return true;
}

bool propose_migrate(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const u64 cap = composer.swarm.size_cap;
  const Memory* one = composer.pick<Memory>(
      [&](const Memory& m) { return m.size <= cap && is_unmapped(composer.model, m, true); });
  if (one == nullptr) return false;
  op.set(field::memory, one->id).set(field::to, draw.weighted({5, 5, 1, 1}));
  const Memory* other = composer.pick<Memory>(
      [&](const Memory& m) { return m.storage != one->storage && m.size <= cap; });
  if (other != nullptr && draw.one_in(2)) {
    const bool last = draw.one_in(2);
    op.set(field::memory, last ? other->id : one->id).set(field::also, last ? one->id : other->id);
  }
  return true;
}

bool propose_map(Composer& composer, Op& op) {
  const Buffer* buffer = composer.pick<Buffer>();
  if (buffer == nullptr || !draw_mapping(composer, op, *buffer)) return false;
  const Extent extent = extent_in(composer, *buffer, 1);
  op.set(field::offset, extent.offset).set(field::size, extent.size);
  return true;
}

// The host may store into a mapping only once it knows that the map is complete.
void wait_for_maps(Composer& composer) {
  Model& model = composer.model;
  const auto unseen = [&](const Mapping& mapping) { return !model.host.includes(mapping.stamp); };
  if (!model.held.empty() || composer.pick<Mapping>(unseen) == nullptr ||
      !composer.draw.percent(85))
    return;
  finish_queues(composer);
}

bool propose_unmap(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const Mapping* mapping = composer.pick<Mapping>();
  if (mapping == nullptr) return false;
  op.set(field::mapping, mapping->id);
  if (!mapping->writable()) {
    op.set(field::style, 0).set(field::seed, 0);
  } else if (!composer.model.host.includes(mapping->stamp) || draw.one_in(10)) {
    op.set(field::untouched, true);
  } else if (const auto safe = composer.model.memory_of(*mapping).fidelity.safe_style()) {
    op.set(field::style, *safe);
  } else if (mapping->rect.rows() == 1 && draw.one_in(3)) {
    const Extent stored = draw.extent(mapping->size);
    op.set(field::skip_front, stored.offset);
    op.set(field::skip_back, mapping->size - stored.offset - stored.size);
  }
  return true;
}

bool propose_on_destroy(Composer& composer, Op& op) {
  const Memory* memory = composer.pick<Memory>();
  if (memory != nullptr) op.set(field::memory, memory->id);
  return memory != nullptr;
}

void off_the_alignment(Builder& builder, Op& op) {
  const u64 alignment = builder.setup.device[capability::base_alignment];
  op.set(field::offset, op[field::offset] + builder.draw.edge(1, alignment - 1))
      .set(field::size, 1);
}

// The usual way to fast transfers: a buffer in host memory, which stays mapped.
void map_a_pinned_buffer(Composer& composer) {
  Builder& builder = composer.builder;
  const Id id = builder.new_id();
  const u64 size = std::min(composer.swarm.size_cap + 64, builder.room());
  builder.add(
      Op(op::buffer, {{field::new_buffer, id},
                      {field::size, size},
                      {field::alloc, composer.draw.one_in(2) ? Alloc::alloc : Alloc::alloc_copy}}));
  builder.try_add(Op(op::map, {{field::new_mapping, builder.new_id()},
                               {field::buffer, id},
                               {field::size, size},
                               {field::mode, composer.draw.between(1, 3)},
                               {field::blocking, true}}));
}

void create_buffers(Composer& composer) {
  for (u64 n = composer.draw.between(composer.swarm.crowded ? 2 : 1, 3); n > 0; --n)
    composer.step(op::buffer);
  composer.step_a_few(op::sub_buffer);
  if (composer.swarm.size_cap < MiB && composer.draw.one_in(10)) map_a_pinned_buffer(composer);
}

// The end of a case reads only their parents, which would not show a sub-buffer that has gone
// astray.
void read_through_sub_buffers(Composer& composer) {
  for (Handle* object : std::vector(composer.model.current)) {
    const Id id = object->id;
    const Buffer* buffer = Model::as<Buffer>(object);
    if (buffer != nullptr && buffer->parent != 0 && buffer->references > 0 &&
        buffer->host_reads() && buffer->size <= composer.swarm.size_cap &&
        composer.draw.one_in(2)) {
      composer.place(Op(op::read, {{field::buffer, id}, {field::size, buffer->size}}));
    }
  }
}

}  // namespace

constinit const Generators generators::buffer{
    .operations =
        {
            {.kind = &op::buffer,
             .weight = 2,
             .percent_on = 75,
             .propose = propose_buffer,
             .follow_up = give_contents,
             .fallibility = 1,
             .injections = {{&mistake::host_pointer},
                            {&mistake::too_large, past_the_allocation_limit}}},
            {.kind = &op::sub_buffer,
             .weight = 6,
             .percent_on = 65,
             .propose = propose_sub_buffer,
             .fallibility = 2,
             .injections = {{&mistake::flags}, {&mistake::origin, off_the_alignment}}},
            {.kind = &op::fill,
             .weight = 10,
             .percent_on = 65,
             .propose = propose_range,
             .fallibility = 3},
            {.kind = &op::write,
             .weight = 10,
             .percent_on = 65,
             .propose = propose_range,
             .fallibility = 2},
            {.kind = &op::read,
             .weight = 10,
             .percent_on = 65,
             .propose = propose_range,
             .fallibility = 2},
            {.kind = &op::copy,
             .weight = 10,
             .percent_on = 65,
             .propose = propose_copy,
             .fallibility = 3},
            {.kind = &op::migrate,
             .weight = 5,
             .percent_on = 40,
             .propose = propose_migrate,
             .fallibility = 1,
             .injections = {{&mistake::zero_extent}}},
            {.kind = &op::map,
             .weight = 8,
             .percent_on = 55,
             .propose = propose_map,
             .follow_up = unmap_soon,
             .fallibility = 2,
             .injections = {{&mistake::overlapping_maps, over_a_write_map}}},
            {.kind = &op::unmap,
             .weight = 8,
             .percent_on = 100,
             .propose = propose_unmap,
             .prepare = wait_for_maps,
             .only_with = &op::map,
             .injections = {{&mistake::foreign_pointer}}},
            {.kind = &op::write_rect,
             .weight = 10,
             .percent_on = 50,
             .propose = propose_rect,
             .fallibility = 2},
            {.kind = &op::read_rect,
             .weight = 10,
             .percent_on = 50,
             .propose = propose_rect,
             .fallibility = 2},
            {.kind = &op::copy_rect,
             .weight = 10,
             .percent_on = 50,
             .propose = propose_rect,
             .fallibility = 4},
            {.kind = &op::on_destroy,
             .weight = 4,
             .percent_on = 30,
             .propose = propose_on_destroy,
             .injections = {{&mistake::null_pointer}}},
        },
    .set_scene = create_buffers,
    .inspect = read_through_sub_buffers};

}  // namespace clstress
