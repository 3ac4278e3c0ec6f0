// How a sequence ends: with whatever makes its results visible.
#include "props/composer.hpp"

namespace clstress {

// What the host may not read is copied to where it may.
void Composer::stage_unreadable_buffers() {
  for (const Id id : std::vector(b_.model.defined)) {
    const Buffer* buffer = b_.model.find<Buffer>(id);
    if (buffer == nullptr || buffer->references == 0 || buffer->host_reads() ||
        buffer->size > std::min(swarm.size_cap, b_.room())) {
      continue;
    }
    const u64 size = buffer->size;
    const Id staging = b_.new_id();
    b_.try_add(
        Op(op::buffer,
           {{field::new_buffer, staging}, {field::size, size}, {field::alloc, Alloc::none}}));
    place(Op(op::copy, {{field::src, id}, {field::dst, staging}, {field::size, size}}));
  }
}

void Composer::compare_timestamps() {
  const Event* first = pick<Event>([&](const Event& e) {
    const Queue& queue = *b_.model.find<Queue>(e.queue);
    return !e.is_user() && queue.profiled() && queue.references > 0;
  });
  std::optional<Op> second = propose(pick_kind());
  if (first == nullptr || !second || !is_command(*second->kind)) return;
  const Id earlier = first->id;
  const Id later = b_.new_id();
  second->set(field::queue, first->queue).set(field::event, later);
  Op wait(op::wait);
  wait.events = {earlier};
  b_.try_add(wait);
  b_.add(b_.timer_pause());
  if (!place(*second)) return;
  wait.events = {later};
  b_.try_add(wait);
  b_.try_add(Op(op::profile, {{field::of_event, later}, {field::since, earlier}}));
}

void Composer::ask_about_everything() {
  Model& model = b_.model;
  const std::vector<Id> objects = model.defined;
  for (const Id id : objects) {
    const Queue* queue = model.find<Queue>(id);
    if (queue != nullptr && queue->references > 0) b_.try_add(Op(op::finish, {{field::queue, id}}));
  }
  // A query costs next to nothing, and each is of a state that was dear to reach.
  const auto ask = [&](Id id, Question question, u64 percent) {
    if (swarm.has(op::query) && b_.draw.percent(percent))
      b_.try_add(Op(op::query, {{field::object, id}, {field::what, question}}));
  };
  const bool times = swarm.has(op::profile) || b_.draw.one_in(2);
  for (const Id id : objects) {
    if (const Buffer* buffer = model.find<Buffer>(id);
        buffer != nullptr && buffer->references > 0) {
      for (u64 question = 0; question < static_cast<u64>(Question::queue); ++question)
        ask(id, static_cast<Question>(question), buffer->parent != 0 ? 50 : 10);
    }
    const Event* event = model.find<Event>(id);
    if (event == nullptr || event->references == 0) continue;
    ask(id, Question::type, 80);
    ask(id, Question::queue, 20);
    ask(id, Question::context, 5);
    if (event->is_user() || model.is_complete(*event)) ask(id, Question::status, 10);
    if (times && !event->is_user() && model.find<Queue>(event->queue)->profiled())
      b_.try_add(Op(op::profile, {{field::of_event, id}}));
  }
}

// The end of a case reads only their parents, which would not show a sub-buffer that has gone
// astray.
void Composer::read_through_sub_buffers() {
  for (const Id id : std::vector(b_.model.defined)) {
    const Buffer* buffer = b_.model.find<Buffer>(id);
    if (buffer != nullptr && buffer->parent != 0 && buffer->references > 0 &&
        buffer->host_reads() && buffer->size <= swarm.size_cap && b_.draw.one_in(2)) {
      place(Op(op::read, {{field::buffer, id}, {field::size, buffer->size}}));
    }
  }
}

void Composer::inspect() {
  // In random order, since a dependency shows as missed only if its user event is set last.
  while (b_.model.gates_in_use != 0 && step(op::set_event)) {
  }
  stage_unreadable_buffers();
  if (swarm.has(op::profile) && b_.draw.one_in(12)) compare_timestamps();
  if (swarm.has(op::profile) || swarm.has(op::query)) ask_about_everything();
  read_through_sub_buffers();
}

}  // namespace clstress
