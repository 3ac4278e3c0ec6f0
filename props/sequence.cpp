// The sequence property.
#include "props/composer.hpp"

namespace clstress {
namespace {

// Hundreds of like commands in flight, each on bytes of its own: rings, pools and counters run
// over.
void build_burst(Builder& builder) {
  Draw& draw = builder.draw;
  constexpr std::array kinds{&op::write, &op::write, &op::read,      &op::fill,
                             &op::copy,  &op::map,   &op::write_rect};
  const OpKind& kind = *draw.pick(kinds);
  const u64 count = draw.edge(40, 1100);
  const u64 size = draw.edge(draw.one_in(2) ? 1 : 256, 2 * KiB);
  // Round sizes alone would never straddle the end of a ring.
  const u64 first_size = draw.between((size + 1) / 2, size);
  const bool with_events = draw.one_in(3);
  const std::array buffers{builder.new_id(), builder.new_id()};
  for (const Id id : buffers) {
    Op buffer(op::buffer, {{field::new_buffer, id}, {field::size, count * size}});
    builder.add(builder.with_data(buffer, Style::noise)
                    .set(field::alloc, draw.one_in(3) ? Alloc::use : Alloc::copy));
  }
  for (u64 at = 0; at < count * size; at += size) {
    Op op(kind, {{field::buffer, buffers[0]},
                 {field::dst, buffers[0]},
                 {field::src, buffers[1]},
                 {field::offset, at},
                 {field::src_offset, at},
                 {field::dst_offset, at},
                 {field::dst_side.x, at},
                 {field::size, at == 0 ? first_size : size},
                 {field::width, at == 0 ? first_size : size},
                 {field::seed, at},
                 {field::event, with_events ? builder.new_id() : 0}});
    const Id mapping = op.is(op::map) ? builder.new_id() : 0;
    builder.add(op.set(field::new_mapping, mapping));
    if (mapping != 0) builder.add(Op(op::unmap, {{field::mapping, mapping}}));
  }
}

// Left to chance, a command seldom has a sub-buffer, an unusual queue, a wait list and some size
// all at once. Here each is about as likely as not.
void crowd(Builder& builder, Swarm& swarm) {
  swarm.odds.wait = 60;
  swarm.odds.event = 85;
  swarm.odds.blocking = std::min<u64>(swarm.odds.blocking, 15);
  swarm.odds.same_buffer = std::min<u64>(swarm.odds.same_buffer, 30);
  if (builder.setup.max_size == 0) swarm.size_cap = std::max(swarm.size_cap, 18 * KiB);
}

}  // namespace

void build_sequence(Builder& builder) {
  Draw& draw = builder.draw;
  if (builder.setup.max_size == 0 && draw.one_in(50)) {
    build_burst(builder);
    return;
  }
  if (builder.setup.max_size == 0 && draw.one_in(8)) {
    build_dependencies(builder);
    return;
  }
  Composer composer(builder);
  Swarm& swarm = composer.swarm;
  const bool crowded = draw.one_in(3);
  if (crowded) crowd(builder, swarm);
  for (u64 n = draw.between(crowded ? 2 : 1, 3); n > 0; --n) composer.step(op::buffer);
  for (const OpKind* kind : {&op::queue, &op::sub_buffer, &op::user_event}) {
    const u64 usual = swarm.has(*kind) ? draw.between(1, 2) : 0;
    for (u64 n = crowded && kind != &op::user_event ? draw.between(2, 4) : usual; n > 0; --n)
      composer.step(*kind);
  }
  if (swarm.has(op::profile) && !swarm.has(op::queue)) composer.step(op::queue);
  const u64 longest = swarm.size_cap > MiB ? 8 : draw.one_in(100) ? 300 : 36;
  for (u64 n = draw.between(crowded ? longest / 2 : 2, longest); n > 0; --n)
    composer.step(composer.pick_kind());
  composer.inspect();
}

}  // namespace clstress
