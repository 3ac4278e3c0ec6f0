// The sequence property.
#include "core/api/buffer/buffer.hpp"
#include "core/api/event/event.hpp"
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
  // From OpenCL 2.0 such chunks need no order among themselves.
  const DeviceInfo& device = builder.setup.device;
  const bool unordered = &kind != &op::map && count < max_chains &&
                         device[capability::version] >= 20 &&
                         device.has(capability::out_of_order) && draw.one_in(3);
  const Id queue = unordered ? builder.new_id() : 0;
  if (unordered)
    builder.add(Op(op::queue, {{field::new_queue, queue}, {field::out_of_order, true}}));
  for (u64 at = 0; at < count * size; at += size) {
    Op op(kind, {{*kind.size, at == 0 ? first_size : size},
                 {field::queue, queue},
                 {field::event, with_events ? builder.new_id() : 0}});
    op.set_if_present(kind.source.object, buffers[1]).set_if_present(kind.source.offset, at);
    op.set(*kind.operand().object, buffers[0]).set(*kind.operand().offset, at);
    const Id mapping = op.is(op::map) ? builder.new_id() : 0;
    builder.add(op.set_if_present(&field::seed, at).set_if_present(&field::new_mapping, mapping));
    if (mapping != 0) builder.add(Op(op::unmap, {{field::mapping, mapping}}));
  }
}

// From OpenCL 3.0 a blocking write is complete when it returns, so another queue need not wait.
void build_handover(Builder& builder) {
  Draw& draw = builder.draw;
  builder.model.counts_on_blocking_writes = true;
  const Id buffer = builder.new_id();
  const Id queue = builder.new_id();
  const u64 size = draw.edge(1, builder.size_cap());
  const Extent extent = draw.extent(size);
  Op create(op::buffer, {{field::new_buffer, buffer},
                         {field::size, size},
                         {field::alloc, draw.one_in(3) ? Alloc::use : Alloc::copy}});
  builder.add(builder.with_data(create, Style::noise));
  builder.add(Op(op::queue, {{field::new_queue, queue}}));
  for (const OpKind* kind : {&op::write, draw.one_in(2) ? &op::write : &op::fill}) {
    Op command(
        *kind,
        {{field::buffer, buffer}, {field::offset, extent.offset}, {field::size, extent.size}});
    const bool first = builder.model.commands == 0;
    command.set(field::queue, first ? 0 : queue).set_if_present(&field::blocking, first);
    builder.add(builder.with_data(command, Style::noise));
  }
}

// Left to chance, a command seldom has a sub-buffer, an unusual queue, a wait list and some size
// all at once. Here each is about as likely as not.
void crowd(Builder& builder, Swarm& swarm) {
  swarm.crowded = true;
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
  if (builder.setup.max_size == 0 && builder.setup.device[capability::version] >= 30 &&
      draw.one_in(60)) {
    build_handover(builder);
    return;
  }
  Composer composer(builder);
  Swarm& swarm = composer.swarm;
  if (draw.one_in(3)) crowd(builder, swarm);
  composer.set_scene();
  const u64 longest = swarm.size_cap > MiB ? 8 : draw.one_in(100) ? 300 : 36;
  for (u64 n = draw.between(swarm.crowded ? longest / 2 : 2, longest); n > 0; --n)
    composer.step(composer.pick_kind());
  composer.inspect();
}

}  // namespace clstress
