// The composer's proposals for creating, asking about and releasing objects.
#include "props/composer.hpp"

namespace clstress {

void Composer::propose_buffer(Op& op) {
  Draw& draw = b_.draw;
  const Setup& setup = b_.setup;
  const u64 cap = std::max(swarm.size_cap, setup.min_size);
  u64 size = draw.edge(std::max(setup.min_size, draw.one_in(4) ? 1 : cap / 4), cap);
  auto alloc = static_cast<Alloc>(draw.below(alloc_count));
  // Buffers of one size invite whole-buffer copies.
  if (const Buffer* other = pick<Buffer>();
      other != nullptr && other->size <= cap && other->size >= setup.min_size && draw.one_in(4)) {
    size = other->size;
  }
  if (std::exchange(swarm.sparse, false)) {
    size = draw.pick({2 * GiB, 4 * GiB}) + draw.edge(0, 2 * MiB);
    alloc = Alloc::none;
  }
  size = std::min(size, std::max(b_.room(), setup.min_size));
  op.set(field::new_buffer, b_.new_id()).set(field::size, size).set(field::alloc, alloc);
  // Kernel access binds few commands, so it can be common.
  if (draw.percent(2 * swarm.odds.flags)) op.set(field::access, draw.between(1, 3));
  if (draw.percent(swarm.odds.flags)) op.set(field::host, draw.between(1, 3));
  // Half of the host arrays suit every type, so that kernels can use them.
  if (alloc == Alloc::use && draw.one_in(2)) op.set(field::skew, draw.skew(128));
  if (!has_contents(alloc)) op.set(field::skew, 0).set(field::style, 0).set(field::seed, 0);
}

bool Composer::propose_sub_buffer(Op& op) {
  Draw& draw = b_.draw;
  const Buffer* parent = pick<Buffer>([&](const Buffer& b) { return careless || b.parent == 0; });
  if (parent == nullptr) return false;
  const u64 alignment = b_.setup.device.base_alignment;
  const u64 last = (parent->size - 1) / alignment;
  u64 origin = alignment * draw.edge(draw.one_in(5) ? 0 : std::min<u64>(1, last), last);
  const Buffer* sibling = pick<Buffer>([&](const Buffer& b) { return b.parent == parent->id; });
  u64 room = parent->size - origin;
  if (sibling != nullptr && draw.one_in(2)) {
    // Disjoint siblings are the ones that may be used together.
    const u64 after = (sibling->origin + sibling->size + alignment - 1) / alignment * alignment;
    if (after < parent->size || sibling->origin > 0) origin = after < parent->size ? after : 0;
    room = (origin < sibling->origin ? sibling->origin : parent->size) - origin;
  }
  op.set(field::new_buffer, b_.new_id()).set(field::parent, parent->id).set(field::offset, origin);
  op.set(field::size, draw.edge(draw.one_in(3) ? 1 : (room + 3) / 4, room));
  if (draw.percent(swarm.odds.flags)) op.set(field::access, draw.between(1, 3));
  if (draw.percent(swarm.odds.flags)) op.set(field::host, draw.between(1, 3));
  return true;
}

bool Composer::propose_event_use(Op& op) {
  Draw& draw = b_.draw;
  Model& model = b_.model;
  const Event* event = pick<Event>([&](const Event& e) {
    if (careless && !op.is(op::wait)) return true;
    if (op.is(op::set_event)) return e.gate != 0;
    if (op.is(op::wait)) return e.gate == 0 && model.held.empty();
    return !op.is(op::profile) ||
           (!e.is_user() && model.is_complete(e) && model.find<Queue>(e.queue)->profiled());
  });
  if (event == nullptr) return false;
  op.set(field::of_event, event->id).set(field::asks, draw.one_in(2));
  if (b_.setup.device.major_version >= 2) op.set(field::trigger, draw.weighted({3, 1, 1}));
  if (op.is(op::wait)) {
    op.set(field::by, draw.weighted({6, 1, 1}));
    op.events = {event->id};
    for (u64 more = draw.one_in(2) ? draw.edge(1, swarm.odds.long_lists ? 40 : 3) : 0; more > 0;
         --more) {
      op.events.push_back(draw.pick(candidates_));
    }
  }
  return true;
}

bool Composer::propose_object_use(Op& op) {
  Draw& draw = b_.draw;
  Model& model = b_.model;
  const bool releases = op.is(op::release);
  if (op.is(op::on_destroy) || draw.one_in(2)) {
    const Buffer* buffer = pick<Buffer>([&](const Buffer& b) {
      return !releases || (model.held.empty() && model.storage(b).mappings.empty());
    });
    // The last buffer stays, or the rest of the case has nothing to work on.
    if (buffer == nullptr || (releases && candidates_.size() == 1 && buffer->references == 1)) {
      return false;
    }
    op.set(field::object, buffer->id).set(field::buffer, buffer->id);
    op.set(field::what, draw.below(static_cast<u64>(Question::queue)));
  } else if (!op.is(op::query) && draw.one_in(3)) {
    const Queue* queue =
        pick<Queue>([&](const Queue& q) { return q.id != 0 && model.held.empty(); });
    if (queue == nullptr) return false;
    op.set(field::object, queue->id);
  } else {
    const Event* event = pick<Event>([&](const Event& e) { return !releases || e.gate == 0; });
    if (event == nullptr) return false;
    constexpr std::array questions{Question::context, Question::type, Question::queue,
                                   Question::status};
    const bool has_status = event->is_user() || model.is_complete(*event);
    op.set(field::object, event->id);
    op.set(field::what, questions[draw.weighted({1, 3, 2, has_status ? 1U : 0U})]);
  }
  return true;
}

}  // namespace clstress
