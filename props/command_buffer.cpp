// The generators of command buffers.
#include "core/api/command_buffer/command_buffer.hpp"

#include "core/api/event/event.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/object/object.hpp"
#include "props/operands.hpp"

namespace clstress {
namespace {

bool propose_command_buffer(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  op.set(field::new_commands, composer.builder.new_id())
      .set(field::simultaneous, composer.device.has(capability::pending_enqueues) && draw.one_in(2))
      .set(field::is_mutable, composer.device.has(capability::mutable_dispatch) && draw.one_in(3))
      .set(field::sync_points, draw.one_in(2));
  return true;
}

void record_and_run(Composer& composer, const Op& op) {
  Draw& draw = composer.draw;
  std::vector<const OpKind*> kinds{&op::fill, &op::copy};
  kinds.append_range(composer.swarm.kinds_with(field::into));
  for (u64 n = draw.one_in(40) ? draw.edge(0, 100) : draw.between(1, 6); n > 0; --n)
    composer.step(*draw.pick(kinds));
  if (draw.one_in(8)) return;
  composer.builder.try_add(Op(op::finalize, {{field::commands, op[field::new_commands]}}));
  if (draw.one_in(2)) composer.step(op::enqueue_commands);
}

template <bool finalized>
bool propose_on_commands(Composer& composer, Op& op) {
  const auto* buffer = composer.pick<CommandBuffer>(
      [&](const CommandBuffer& one) { return composer.careless || one.finalized == finalized; });
  if (buffer == nullptr) return false;
  op.set(field::commands, buffer->id).set_if_present(&field::names_queue, composer.draw.one_in(3));
  return true;
}

void wait_for_last_runs(Composer& composer) {
  const auto* pending = composer.pick<CommandBuffer>(
      [&](const CommandBuffer& one) { return !one.is_idle(composer.model); });
  if (pending != nullptr && composer.model.held.empty() &&
      (!pending->simultaneous || composer.draw.one_in(3)))
    finish_queues(composer);
}

void mostly_on_its_own_queue(Composer& composer, Op& op) {
  if (!composer.draw.one_in(4))
    op.set(field::queue, composer.model.find<CommandBuffer>(op.id(field::commands))->queue);
}

bool propose_update_launch(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const auto* buffer = composer.pick<CommandBuffer>(
      [](const CommandBuffer& one) { return one.last_launch.has_value(); });
  if (buffer == nullptr || !buffer->last_launch) return false;
  const Op& launch = buffer->last_launch->op;
  const bool sizes = composer.device.has(capability::mutable_global_size);
  const bool values = composer.device.has(capability::mutable_arguments) &&
                      launch.has(field::seed) && !(sizes && draw.one_in(3));
  op.set(field::commands, buffer->id)
      .set(field::new_value, values)
      .set(field::style, values ? launch[field::style] : 0);
  if (!values) op.set(field::seed, 0);
  if (sizes && (!values || draw.one_in(2)))
    op.set(field::kept_groups,
           draw.edge(1, launch[field::size] / launch.unit() / launch[field::local_size[0]] + 2));
  return true;
}

void run_again(Composer& composer, const Op& /*op*/) { composer.step(op::enqueue_commands); }

// Makes it a barrier in a command buffer of its own, after one that it could wait for.
void as_a_recorded_barrier(Builder& builder, Op& op) {
  const Id buffer = builder.new_id();
  builder.try_add(
      Op(op::command_buffer, {{field::new_commands, buffer}, {field::sync_points, true}}));
  builder.try_add(Op(op::barrier, {{field::into, buffer}}));
  if (&op.mistake() == &mistake::finalized)
    builder.try_add(Op(op::finalize, {{field::commands, buffer}}));
  op = Op(op::barrier,
          {{field::into, buffer}, {field::after, After::last}, {field::invalid, op.mistake()}});
}

void ask_about_command_buffers(Composer& composer) {
  composer.model.each<CommandBuffer>([&](const CommandBuffer& buffer) {
    for (const Question question : {Question::queue, Question::status}) {
      if (composer.draw.one_in(4))
        composer.builder.try_add(
            Op(op::query, {{field::object, buffer.id}, {field::what, question}}));
    }
  });
}

// The user event is at any place in a wait list whose other events hold nothing back.
void hold_a_run_back(Composer& composer) {
  wait_for_last_runs(composer);
  const Id bystander = composer.builder.new_id();
  std::optional<Op> run = composer.propose(op::enqueue_commands);
  if (!run || !composer.builder.try_add(Op(op::marker, {{field::event, bystander}}))) return;
  run->events.push_back(bystander);
  composer.hold_back(*run);
}

void build_command_buffers(Builder& builder) {
  Composer composer(builder);
  composer.swarm.keep_sizes_within(280 * KiB);
  composer.swarm.lean_to(generators::command_buffer, composer.device);
  composer.set_scene();
  // Only on an out-of-order queue do sync points order anything.
  if (builder.draw.one_in(2)) composer.step(op::queue);
  composer.step(op::command_buffer);
  for (u64 n = builder.draw.between(2, 16); n > 0; --n) composer.step(composer.pick_kind());
  if (builder.draw.one_in(3)) hold_a_run_back(composer);
  composer.inspect();
}

}  // namespace

constinit const Generators generators::command_buffer{
    .operations =
        {
            {.kind = &op::command_buffer,
             .weight = 3,
             .percent_on = 10,
             .propose = propose_command_buffer,
             .follow_up = record_and_run,
             .needs = &capability::command_buffers},
            {.kind = &op::finalize,
             .weight = 2,
             .percent_on = 100,
             .propose = propose_on_commands<false>,
             .only_with = &op::command_buffer,
             .needs = &capability::command_buffers,
             .fallibility = 1},
            {.kind = &op::enqueue_commands,
             .weight = 14,
             .percent_on = 100,
             .propose = propose_on_commands<true>,
             .prepare = wait_for_last_runs,
             .only_with = &op::command_buffer,
             .needs = &capability::command_buffers,
             .fallibility = 1,
             .injections = {{&mistake::null_commands},
                            {&mistake::finalized, as_a_recorded_barrier},
                            {&mistake::sync_null, as_a_recorded_barrier},
                            {&mistake::sync_count, as_a_recorded_barrier}},
             .fit_ordering = mostly_on_its_own_queue},
            {.kind = &op::update_launch,
             .weight = 6,
             .percent_on = 80,
             .propose = propose_update_launch,
             .prepare = wait_for_last_runs,
             .follow_up = run_again,
             .only_with = &op::command_buffer,
             .needs = &capability::mutable_dispatch},
        },
    .properties = {{"command-buffer", 3, {{&need::command_buffers}}, build_command_buffers}},
    .inspect = ask_about_command_buffers};

}  // namespace clstress
