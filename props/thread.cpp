// The generator of host threads.
#include "core/api/thread/thread.hpp"

#include "core/api/buffer/buffer.hpp"
#include "core/api/event/event.hpp"
#include "core/api/object/object.hpp"
#include "core/api/program/program.hpp"
#include "props/composer.hpp"

namespace clstress {
namespace {

// Left to chance, two threads would seldom be in the same call at once.
std::vector<const OpKind*> kinds_for_threads(Composer& composer) {
  std::vector kinds = composer.swarm.kinds_with(field::thread);
  if (kinds.empty() || composer.draw.one_in(2)) return kinds;
  return {composer.draw.pick(kinds), composer.draw.pick(kinds)};
}

void add_build_of_its_own(Builder& builder) {
  const Id program = builder.new_id();
  builder.try_add(
      Op(op::program, {{field::new_program, program}, {field::program_origin, Origin::source}}));
  builder.try_add(Op(op::build, {{field::program, program}, {field::mark, builder.draw.below(2)}}));
}

void add_thread(Composer& composer, std::span<const OpKind* const> kinds, bool own_queue,
                const Handle* shared) {
  Builder& builder = composer.builder;
  if (shared != nullptr) builder.try_add(Op(op::retain, {{field::object, shared->id}}));
  if (own_queue) composer.step(op::queue);
  // What one thread writes, no other may use.
  for (u64 n = composer.draw.between(1, 2); n > 0; --n) composer.step(op::buffer);
  for (u64 n = composer.draw.between(1, 12); n > 0 && !kinds.empty(); --n)
    composer.step(*composer.draw.pick(kinds));
  if (shared != nullptr) builder.try_add(Op(op::release, {{field::object, shared->id}}));
  composer.step(composer.draw.one_in(2) ? op::wait : op::finish);
}

// Threads drift apart after their first call. So they may all open with the same one, which may
// wait for a user event that another of them is setting just then.
std::optional<Op> opening_call(Composer& composer, std::span<const OpKind* const> kinds, Id gate) {
  Draw& draw = composer.draw;
  if (kinds.empty() || draw.one_in(3)) return std::nullopt;
  std::optional<Op> op = composer.propose(
      draw.one_in(4) ? *draw.pick(std::array{&op::callback, &op::wait, &op::marker})
                     : *draw.pick(kinds));
  if (op && gate != 0 && is_command(*op->kind) && draw.percent(70)) op->events.push_back(gate);
  return op;
}

void fork_threads(Composer& composer, bool builds) {
  Builder& builder = composer.builder;
  Draw& draw = composer.draw;
  if (builder.thread != 0) return;
  const std::vector kinds = kinds_for_threads(composer);
  const bool own_queues = draw.one_in(2);
  const Handle* shared = composer.pick<Handle>(
      [](const Handle& one) { return one.id != 0 && one.kind->retain != nullptr; });
  const u64 count = draw.between(2, 4);
  // The others wait for these, and may get there first.
  const Event* gate = composer.pick<Event>([](const Event& event) { return event.gate != 0; });
  builder.thread = count;
  while (composer.model.gates_in_use != 0 && composer.step(op::set_event)) {
  }
  const std::optional<Op> opening = opening_call(composer, kinds, gate != nullptr ? gate->id : 0);
  for (builder.thread = 1; builder.thread <= count; ++builder.thread) {
    if (opening) composer.place_again(*opening);
    if (builds) add_build_of_its_own(builder);
    add_thread(composer, kinds, own_queues, shared);
  }
  builder.thread = 0;
}

void before_a_join(Composer& composer) {
  if (composer.swarm.size_cap < MiB) fork_threads(composer, false);
}

bool propose_join(Composer& composer, Op& /*op*/) { return composer.model.threads.running(); }

void build_threads(Builder& builder) {
  Composer composer(builder);
  Draw& draw = builder.draw;
  composer.swarm.keep_sizes_within(18 * KiB);
  const bool builds = composer.device.has(capability::kernels) && draw.one_in(500);
  // Calls overlap only now and then.
  if (!builds) builder.repeat(4);
  composer.set_scene();
  for (u64 n = draw.below(4); n > 0; --n) composer.step(composer.pick_kind());
  fork_threads(composer, builds);
  composer.inspect();
}

}  // namespace

constinit const Generators generators::thread{.operations = {{.kind = &op::join,
                                                              .weight = 4,
                                                              .percent_on = 4,
                                                              .propose = propose_join,
                                                              .prepare = before_a_join}},
                                              .properties = {{"threads", 1, {}, build_threads}}};

}  // namespace clstress
