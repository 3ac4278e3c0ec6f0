// The generators of contexts, and the properties about lifetimes and leaks.
#include "core/api/context/context.hpp"

#include "core/api/context/devices.hpp"
#include "core/api/event/event.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/object/object.hpp"
#include "core/api/program/program.hpp"
#include "props/composer.hpp"

namespace clstress {
namespace {

// On a GPU a new context takes as long as hundreds of cases.
bool has_time_for_context(Composer& composer) {
  return composer.device.has(capability::cpu) || composer.draw.one_in(100);
}

// Leaves the chosen device alone in the context if it has no company.
void draw_devices(Composer& composer, Op& op) {
  const auto weight = [&](const Capability& way, u32 share) {
    return composer.device.has(way) ? share : 0;
  };
  const std::array weights{0U, weight(capability::partitions_equally, 1),
                           weight(capability::partitions_by_counts, 1),
                           weight(capability::twin_device, 3)};
  if (std::ranges::max(weights) == 0) return;
  op.set(field::devices, composer.draw.weighted(weights));
  op.set(field::devices_first,
         are_sub_devices(op.as<Devices>(field::devices)) && composer.draw.one_in(3));
}

bool propose_context(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  op.set(field::new_context, composer.builder.new_id())
      .set(field::context_properties, draw.below(choices::context_properties.size()))
      .set(field::released_first, draw.one_in(2));
  if (draw.one_in(4)) draw_devices(composer, op);
  if (op[field::devices] == 0 && op[field::context_properties] != 0 &&
      composer.device.has(capability::sole_device))
    op.set(field::context_from, draw.one_in(3));
  if (composer.device[capability::version] >= 30)
    op.set(field::destructors, draw.pick({0, 1, 2, 3}));
  return true;
}

void of_one_device(Builder& /*builder*/, Op& op) {
  op.set(field::devices, Devices::chosen).set(field::devices_first, false);
}

void with_a_property_list(Builder& builder, Op& op) {
  of_one_device(builder, op);
  op.set(field::context_properties, ContextProperties::platform);
}

void by_type(Builder& builder, Op& op) {
  with_a_property_list(builder, op);
  op.set(field::context_from, ContextFrom::type);
}

// Kernels would have to be built again for it.
void maybe_in_own_context(Composer& composer) {
  if (!composer.draw.one_in(60) || !has_time_for_context(composer)) return;
  composer.step(op::context);
  composer.swarm.leave_out_launches();
}

void ask_about_contexts(Composer& composer) {
  composer.model.each<Handle>([&](const Handle& context) {
    if (context.kind != &object::context) return;
    for (const Question question :
         {Question::device, Question::device_count, Question::property_list}) {
      if (composer.draw.one_in(2))
        composer.builder.add(Op(op::query, {{field::object, context.id}, {field::what, question}}));
    }
  });
}

bool propose_query_device(Composer& composer, Op& op) {
  op.set(field::device_question, composer.draw.below(field::device_question.choices.size()));
  return true;
}

void add_short_sequence(Composer& composer, u64 longest) {
  composer.swarm.keep_sizes_within(18 * KiB);
  composer.set_scene();
  for (u64 n = composer.draw.between(1, longest); n > 0; --n) composer.step(composer.pick_kind());
  composer.inspect();
}

// A process of its own costs a hundred cases, and kernels a thousand. So such a case is rare, and
// does all that it can.
void add_life_of_a_process(Composer& composer) {
  Draw& draw = composer.draw;
  Builder& builder = composer.builder;
  const bool launches = composer.device.has(capability::kernels) && draw.one_in(2);
  for (u64 part = 0, parts = draw.between(2, 3); part < parts; ++part) {
    if (part > 0 || draw.one_in(2))
      builder.try_add(composer.propose(op::context)->set(field::alone, !draw.one_in(4)));
    // Each try at a shorter case would build the kernel again, so these start short.
    if (launches) {
      const Id buffer = builder.new_id();
      builder.add(Op(op::buffer, {{field::new_buffer, buffer}, {field::size, 1}}));
      builder.add(Op(op::kernel_store, {{field::buffer, buffer}, {field::size, 1}}));
    } else {
      add_short_sequence(composer, 3);
    }
  }
  builder.try_add(Op(op::exit, {{field::keeps_context, draw.one_in(3)}}));
}

void build_contexts(Builder& builder) {
  Composer composer(builder);
  composer.swarm.leave_out_launches();
  const bool has_time = has_time_for_context(composer);
  if (has_time && builder.draw.one_in(80)) {
    add_life_of_a_process(composer);
    return;
  }
  for (u64 n = builder.draw.between(1, 2); n > 0; --n) {
    if (has_time) composer.step(op::context);
    composer.step(op::queue);
    for (int queries = 0; queries < 3; ++queries) composer.step(op::query_device);
    add_short_sequence(composer, 5);
  }
}

// Builds a kernel for the first device or for both, and returns its launch on the second.
Op launch_on_second_device(Builder& builder, bool unbuilt) {
  const auto [program, kernel, queue, buffer] =
      std::array{builder.new_id(), builder.new_id(), builder.new_id(), builder.new_id()};
  builder.add(Op(op::queue, {{field::new_queue, queue}, {field::on_second_device, true}}));
  builder.add(Op(op::buffer, {{field::new_buffer, buffer}, {field::size, 1}}));
  builder.add(
      Op(op::program, {{field::new_program, program}, {field::program_origin, Origin::source}}));
  builder.add(Op(op::build, {{field::program, program}, {field::names_device, unbuilt}}));
  builder.add(Op(op::kernel, {{field::new_kernel, kernel}, {field::program, program}}));
  return Op(op::launch, {{field::kernel, kernel},
                         {field::buffer, buffer},
                         {field::queue, queue},
                         {field::invalid, unbuilt ? mistake::unbuilt_device : mistake::none}});
}

void as_a_launch_on_an_unbuilt_device(Builder& builder, Op& op) {
  const DeviceInfo& device = builder.setup.device;
  if (!device.has(capability::twin_device) || !device.has(capability::kernels)) return;
  if (builder.try_add(Op(op::context, {{field::new_context, builder.new_id()},
                                       {field::devices, Devices::platform}})))
    op = launch_on_second_device(builder, true);
}

void build_devices(Builder& builder) {
  Composer composer(builder);
  Draw& draw = builder.draw;
  Op context(op::context, {{field::new_context, builder.new_id()}});
  draw_devices(composer, context);
  builder.add(context);
  if (context[field::devices] == 0) return;
  // Kernels have to be built again for each context.
  const bool launches = composer.device.has(capability::kernels) &&
                        draw.one_in(composer.device.has(capability::forgets_builds) ? 300 : 30);
  if (!launches) composer.swarm.leave_out_launches();
  if (launches && draw.one_in(8)) builder.add(launch_on_second_device(builder, false));
  builder.add(
      Op(op::queue, {{field::new_queue, builder.new_id()}, {field::on_second_device, true}}));
  composer.swarm.crowded = true;
  add_short_sequence(composer, 24);
  // A kernel has arguments on each device, which go stale as it moves between them.
  const OpKind& kind = draw.one_in(2) ? op::kernel_store : op::kernel_copy;
  for (int n = 0; launches && n < 16; ++n) composer.step(kind);
}

void build_leaks(Builder& builder) {
  Composer composer(builder);
  builder.add(Op(op::watch_memory));
  if (composer.device.has(capability::cpu) && builder.draw.one_in(8)) {
    composer.step(op::context);
    composer.swarm.leave_out_launches();
  }
  add_short_sequence(composer, 8);
}

}  // namespace

constinit const Generators generators::context{
    .operations = {{.kind = &op::context,
                    .weight = 0,
                    .percent_on = 0,
                    .propose = propose_context,
                    .injections = {{&mistake::unknown_property, with_a_property_list},
                                   {&mistake::property_twice, with_a_property_list},
                                   {&mistake::device_type, by_type},
                                   {&mistake::user_data, of_one_device},
                                   {&mistake::unbuilt_device, as_a_launch_on_an_unbuilt_device}}},
                   {.kind = &op::query_device,
                    .weight = 0,
                    .percent_on = 0,
                    .propose = propose_query_device,
                    .injections = {{&mistake::short_result}}}},
    .properties = {{"context", 1, {}, build_contexts},
                   {"devices", 1, {{&need::company}}, build_devices},
                   {"leaks", 1, {}, build_leaks}},
    .begin = maybe_in_own_context,
    .inspect = ask_about_contexts};

}  // namespace clstress
