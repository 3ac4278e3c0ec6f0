// The generators of contexts, and the properties about lifetimes and leaks.
#include "core/api/context/context.hpp"

#include "core/api/event/event.hpp"
#include "core/api/object/object.hpp"
#include "core/api/program/program.hpp"
#include "props/composer.hpp"

namespace clstress {
namespace {

// On a GPU a new context takes as long as hundreds of cases.
bool has_time_for_context(Composer& composer) {
  return composer.device.has(capability::cpu) || composer.draw.one_in(100);
}

bool propose_context(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  op.set(field::new_context, composer.builder.new_id())
      .set(field::context_properties, draw.below(choices::context_properties.size()))
      .set(field::released_first, draw.one_in(2));
  if (op[field::context_properties] != 0 && composer.device.has(capability::sole_device))
    op.set(field::context_from, draw.one_in(3));
  if (composer.device[capability::version] >= 30)
    op.set(field::destructors, draw.pick({0, 1, 2, 3}));
  return true;
}

void with_a_property_list(Builder& /*builder*/, Op& op) {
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
    add_short_sequence(composer, 5);
  }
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
                                   {&mistake::user_data}}}},
    .properties = {{"context", 1, {}, build_contexts}, {"leaks", 1, {}, build_leaks}},
    .begin = maybe_in_own_context,
    .inspect = ask_about_contexts};

}  // namespace clstress
