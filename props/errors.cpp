#include "props/errors.hpp"

#include "core/api/buffer/buffer.hpp"
#include "core/api/command_buffer/command_buffer.hpp"
#include "core/api/context/context.hpp"
#include "core/api/event/event.hpp"
#include "core/api/program/program.hpp"

namespace clstress {
namespace {

void with_a_wait_list(Builder& builder, Op& op) {
  if (!op.events.empty()) return;
  const Id event = builder.new_id();
  if (builder.try_add(Op(op::marker, {{field::event, event}}))) op.events = {event};
}

constexpr auto in_any_command = std::to_array<Injection>({{&mistake::null_buffer},
                                                          {&mistake::null_pointer},
                                                          {&mistake::wait_count, with_a_wait_list},
                                                          {&mistake::wait_null},
                                                          {&mistake::wait_entry},
                                                          {&mistake::foreign_event},
                                                          {&mistake::foreign_buffer}});

const Generator& pick_generator(Draw& draw, u32 (*weight)(const Generator&)) {
  std::vector<u32> weights;
  weights.reserve(op_generators().size());
  for (const Generator* generator : op_generators()) weights.push_back(weight(*generator));
  return *op_generators()[draw.weighted(weights)];
}

// A call of that kind, after whatever objects it needs.
std::optional<Op> propose_with_objects(Composer& composer, const Generator& generator,
                                       bool careless) {
  if (!composer.device_runs(generator)) return std::nullopt;
  // What gives it an object may fail, or use that object up at once.
  constexpr int rounds = 4;
  if (generator.kind->position(field::into) >= 0 && composer.draw.one_in(6)) {
    if (const std::optional<Op> open = composer.propose(op::command_buffer)) composer.place(*open);
  }
  std::optional<Op> proposal;
  for (int round = 0; round < rounds && !proposal; ++round) {
    if (generator.only_with != nullptr && (generator.prepare == nullptr || round > 0))
      composer.step(*generator.only_with);
    composer.careless = careless;
    if (generator.prepare != nullptr) generator.prepare(composer);
    proposal = composer.propose(*generator.kind);
    composer.careless = false;
  }
  return proposal;
}

bool add_injected(Composer& composer, const Generator& generator, const Injection& injection) {
  Builder& builder = composer.builder;
  std::optional<Op> op = propose_with_objects(composer, generator, false);
  if (!op) return false;
  op->set(field::invalid, *injection.mistake);
  if (builder.draw.one_in(2)) op->set_if_present(&field::event, 0);
  if (injection.fit != nullptr) injection.fit(builder, *op);
  return builder.try_add(*op);
}

// Declares the mistake of an operation that has exactly one. Returns whether it has.
bool declare_mistake(Builder& builder, Op& op) {
  // No operation can have this mistake, so the model names the real one, and adds nothing yet.
  op.set(field::invalid, mistake::terminated);
  if (builder.draw.one_in(2)) op.set_if_present(&field::event, 0);
  try {
    builder.model.apply(op);
  } catch (const Illegal& illegal) {
    if (illegal.mistake != nullptr) op.set(field::invalid, *illegal.mistake);
    return illegal.mistake != nullptr;
  }
  throw InternalError("the model accepted an impossible mistake");
}

// Ends a range of a buffer a little past that buffer, where the parent of a view may still go on.
void overshoot(Builder& builder, Op& op) {
  const Operand& operand = op.kind->source.object != nullptr && builder.draw.one_in(2)
                               ? op.kind->source
                               : op.kind->operand();
  const Buffer* buffer = builder.model.find<Buffer>(static_cast<Id>(op[operand.object]));
  const u64 size = op[op.kind->size];
  if (buffer == nullptr || operand.offset == nullptr || size == 0 || size > buffer->size) return;
  op.set(*operand.offset, (buffer->size - size) / op.unit() * op.unit() +
                              builder.draw.edge(1, size / op.unit()) * op.unit());
}

// A check that holds for small numbers may cut large ones short, and overflow on huge ones, so each
// is a mistake apart.
std::pair<const Mistake*, int> class_of_mistake(const Op& op) {
  const u64 largest = std::ranges::max(op.values);
  return {&op.mistake(), largest >= u64{1} << 61 ? 2 : largest >= 4 * GiB ? 1 : 0};
}

// Most changes of a value put the call out of range. So several are tried, and each mistake that
// they make is as likely as any other.
bool add_distorted(Composer& composer, const Generator& generator) {
  constexpr int distortions_to_try = 24;
  Builder& builder = composer.builder;
  std::optional<Op> proposal = propose_with_objects(composer, generator, true);
  std::vector<Op> distinct;
  for (int tries = 0; tries < distortions_to_try; ++tries) {
    // A careless proposal may be wrong already, and a call must have just one mistake.
    if (tries == distortions_to_try / 3) proposal = composer.propose(*generator.kind);
    if (!proposal) continue;
    Op op = *proposal;
    if (tries > 0) (builder.draw.one_in(8) ? overshoot : distort)(builder, op);
    if (declare_mistake(builder, op) &&
        !std::ranges::contains(distinct, class_of_mistake(op), class_of_mistake))
      distinct.push_back(std::move(op));
  }
  return !distinct.empty() && builder.try_add(builder.draw.pick(distinct));
}

// Some drivers check each call's arguments with code of its own, so every pair of a call and a
// mistake should come up within a few thousand cases.
bool try_invalid_call(Composer& composer) {
  Draw& draw = composer.draw;
  switch (draw.weighted({11, 5, 2})) {
    case 0:
      return add_distorted(
          composer, pick_generator(draw, [](const Generator& one) { return one.fallibility; }));
    case 1: {
      const Generator& command =
          pick_generator(draw, [](const Generator& one) { return u32{is_command(*one.kind)}; });
      return add_injected(composer, command, draw.pick(in_any_command));
    }
    default: {
      const Generator& generator = pick_generator(
          draw, [](const Generator& one) { return static_cast<u32>(one.injections.size()); });
      return add_injected(composer, generator, draw.pick(std::span(generator.injections)));
    }
  }
}

}  // namespace

bool ends_the_case(const Op& op) { return op.as<Outcome>(field::outcome) == Outcome::failed; }

void distort(Builder& builder, Op& op) {
  Draw& draw = builder.draw;
  std::vector<const Field*> changeable;
  std::ranges::copy_if(op.kind->fields, std::back_inserter(changeable), [&](const Field* field) {
    const bool of_data =
        field == &field::style || field == &field::skew || field == op.kind->element;
    return (field->is_number() || field->type == FieldType::choice) && field != &field::invalid &&
           !of_data;
  });
  if (changeable.empty()) return;
  const Field& field = *draw.pick(changeable);
  const u64 value = op[field];
  if (field.type == FieldType::choice) op.set(field, draw.below(field.choices.size()));
  if (!field.is_number()) return;
  const u64 unit = op.unit();
  const u64 other = op[*draw.pick(op.kind->fields)];
  const u64 changed =
      draw.pick({0, value + 1, value + unit, value + unit, value - 1, value * 2, value * 3,
                 value + draw.edge(1, 2 * value + 64) * unit,
                 // Off its alignment, by a little or by a half.
                 value + draw.edge(1, unit), value - draw.edge(1, unit), value + unit / 2,
                 // Numbers that are cut short, and products that wrap.
                 value + 4 * GiB, value + (u64{1} << 63), value + (u64{1} << 62),
                 // Sums that wrap round to something small.
                 -other, -other + draw.edge(0, other) / unit * unit, -unit, max_u64,
                 max_u64 / std::max<u64>(other, 2) + 1});
  op.set(field, std::min(changed, field.max));
}

bool add_as_invalid(Builder& builder, Op op) {
  return declare_mistake(builder, op) && builder.try_add(op);
}

bool add_invalid_call(Composer& composer) {
  constexpr int kinds_to_try = 8;
  for (int round = 0; round < kinds_to_try; ++round) {
    if (try_invalid_call(composer)) return true;
  }
  return false;
}

void add_failed_event(Builder& builder, Composer& composer) {
  Draw& draw = builder.draw;
  while (builder.model.gates_in_use != 0 && composer.step(op::set_event)) {
  }
  const Event* unrelated = composer.pick<Event>();
  std::vector<Id> gates;
  for (u64 n = draw.pick({1, 1, 2, 3}); n > 0; --n) {
    builder.add(Op(op::user_event, {{field::new_event, gates.emplace_back(builder.new_id())}}));
    if (draw.one_in(3)) builder.add(Op(op::callback, {{field::of_event, gates.back()}}));
  }
  const auto add_command = [&](Id event, bool blocking) {
    std::optional<Op> command = composer.propose(composer.pick_quick_command());
    if (!command) return false;
    command->set(field::event, event).set_if_present(&field::blocking, blocking).events = gates;
    command->events.resize(draw.between(1, gates.size()));
    return composer.place(*command);
  };
  for (u64 n = draw.pick({0, 1, 1, 1, 2, 3}); n > 0; --n) {
    const Id event = draw.one_in(4) ? 0 : builder.new_id();
    if (add_command(event, false) && event != 0 && draw.one_in(3))
      builder.add(Op(op::callback, {{field::of_event, event}}));
  }
  builder.try_add(Op(op::set_event, {{field::of_event, gates.front()},
                                     {field::outcome, Outcome::failed},
                                     {field::fails_all, gates.size() > 1 && draw.one_in(2)}}));
  if (unrelated != nullptr && draw.one_in(2)) {
    Op wait(op::wait);
    wait.events = {gates.front(), unrelated->id};
    if (draw.one_in(2)) std::ranges::reverse(wait.events);
    builder.try_add(wait);
  }
  for (u64 n = draw.pick({0, 1, 2, 3}); n > 0; --n) add_command(0, draw.one_in(2));
  if (draw.one_in(3)) builder.try_add(Op(op::finish));
}

void build_errors(Builder& builder) {
  Draw& draw = builder.draw;
  Composer composer(builder);
  Swarm& swarm = composer.swarm;
  // The case is about one call: the rest only sets the scene, and should be quick.
  swarm.keep_sizes_within(70 * KiB);
  swarm.odds.event = 100;
  swarm.leave_out_launches();
  for (u64 n = draw.between(1, 2); n > 0; --n) composer.step(op::buffer);
  for (u64 n = draw.pick({0, 0, 1, 2, 3}); n > 0; --n) composer.step(op::sub_buffer);
  if (draw.one_in(3)) composer.step(op::queue);
  if (draw.one_in(6)) composer.step(op::user_event);
  for (u64 n = draw.below(5); n > 0; --n) composer.step(composer.pick_kind());
  if (draw.one_in(25)) {
    add_failed_event(builder, composer);
    return;
  }
  if (builder.model.held.empty() && draw.one_in(2)) composer.step(op::wait);
  add_invalid_call(composer);
  // The way out of a call that fails is where a driver forgets to free. A build is too slow to
  // repeat.
  if (draw.one_in(16) && builder.size() != 0 && !builder.ops().back().is(op::build))
    builder.add(Op(op::watch_memory));
  // A refused call must leave the queue in working order.
  for (u64 n = draw.below(3); n > 0; --n) composer.step(composer.pick_kind());
}

}  // namespace clstress
