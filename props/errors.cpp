#include "props/errors.hpp"

#include "core/api/buffer/buffer.hpp"
#include "core/api/event/event.hpp"

namespace clstress {
namespace {

constexpr auto in_any_command = std::to_array<Injection>({{&mistake::null_buffer},
                                                          {&mistake::null_pointer},
                                                          {&mistake::wait_count},
                                                          {&mistake::wait_null},
                                                          {&mistake::wait_entry}});

// Each mistake is as likely as any other. Those of any command have no generator.
std::pair<Injection, const Generator*> pick_injection(Draw& draw) {
  static const auto all = [] {
    std::vector<std::pair<Injection, const Generator*>> found;
    found.reserve(in_any_command.size());
    for (const Injection& injection : in_any_command) found.emplace_back(injection, nullptr);
    for (const Generator* generator : op_generators()) {
      for (const Injection& injection : generator->injections)
        found.emplace_back(injection, generator);
    }
    return found;
  }();
  return draw.pick(all);
}

const Generator& pick_fallible(Draw& draw) {
  static const std::vector<u32> weights = [] {
    std::vector<u32> all(op_generators().size());
    std::ranges::transform(op_generators(), all.begin(), &Generator::fallibility);
    return all;
  }();
  return *op_generators()[draw.weighted(weights)];
}

bool add_injected(Builder& builder, Composer& composer) {
  auto [injection, generator] = pick_injection(builder.draw);
  while (generator == nullptr) {
    generator = builder.draw.pick(op_generators());
    if (!is_command(*generator->kind) || !composer.device_runs(*generator)) generator = nullptr;
  }
  if (generator->only_with != nullptr) composer.step(*generator->only_with);
  std::optional<Op> op = composer.propose(*generator->kind);
  if (!op) return false;
  op->set(field::invalid, *injection.mistake);
  if (builder.draw.one_in(2)) op->set_if_present(&field::event, 0);
  if (injection.fit != nullptr) injection.fit(builder, *op);
  return builder.try_add(*op);
}

}  // namespace

bool ends_the_case(const Op& op) { return op.as<Outcome>(field::outcome) == Outcome::failed; }

void distort(Builder& builder, Op& op) {
  Draw& draw = builder.draw;
  const Field& field = *draw.pick(op.kind->fields);
  const u64 value = op[field];
  if (field.type == FieldType::choice && &field != &field::invalid && &field != op.kind->element) {
    op.set(field, draw.below(field.choices.size()));
  }
  if (!field.is_number()) return;
  const u64 unit = op.unit();
  const u64 other = op[*draw.pick(op.kind->fields)];
  const u64 changed = draw.pick({0, value + 1, value + unit, value + unit, value - 1, value * 2,
                                 value * 3, value + draw.edge(1, 2 * value + 64) * unit,
                                 // Off its alignment, by a little or by a half.
                                 value + draw.edge(1, unit), value - draw.edge(1, unit),
                                 value + unit / 2, value + 4 * GiB, value + (u64{1} << 63),
                                 // Sums that wrap round to something small.
                                 -other, -other + draw.edge(0, other) / unit * unit, -unit, max_u64,
                                 max_u64 / std::max<u64>(other, 2) + 1});
  op.set(field, std::min(changed, field.max));
}

bool add_as_invalid(Builder& builder, Op op) {
  // No operation can have this mistake, so the model names the real one, and adds nothing yet.
  op.set(field::invalid, mistake::terminated);
  if (builder.draw.one_in(2)) op.set_if_present(&field::event, 0);
  try {
    builder.model.apply(op);
  } catch (const Illegal& illegal) {
    return illegal.mistake != nullptr && builder.try_add(op.set(field::invalid, *illegal.mistake));
  }
  throw std::logic_error("the model accepted an impossible mistake");
}

bool add_invalid_call(Builder& builder, Composer& composer) {
  Draw& draw = builder.draw;
  constexpr int kinds_to_try = 8;
  constexpr int distortions_to_try = 8;
  for (int round = 0; round < kinds_to_try; ++round) {
    if (draw.one_in(4)) {
      if (add_injected(builder, composer)) return true;
      continue;
    }
    const Generator& generator = pick_fallible(draw);
    if (!composer.device_runs(generator)) continue;
    composer.careless = true;
    if (generator.prepare != nullptr) generator.prepare(composer);
    const std::optional<Op> proposal = composer.propose(*generator.kind);
    composer.careless = false;
    for (int tries = 0; proposal && tries < distortions_to_try; ++tries) {
      Op op = *proposal;
      if (tries > 0 || draw.one_in(3)) distort(builder, op);
      if (add_as_invalid(builder, op)) return true;
    }
  }
  return false;
}

void add_failed_event(Builder& builder, Composer& composer) {
  Draw& draw = builder.draw;
  while (builder.model.gates_in_use != 0 && composer.step(op::set_event)) {
  }
  const Id gate = builder.new_id();
  builder.add(Op(op::user_event, {{field::new_event, gate}}));
  if (draw.one_in(3)) builder.add(Op(op::callback, {{field::of_event, gate}}));
  std::optional<Op> held = composer.propose(composer.pick_quick_command());
  if (held && draw.percent(85)) {
    const Id event = draw.one_in(4) ? 0 : builder.new_id();
    held->set(field::event, event).set_if_present(&field::blocking, false).events = {gate};
    if (builder.try_add(*held) && event != 0 && draw.one_in(3)) {
      builder.add(Op(op::callback, {{field::of_event, event}}));
    }
  }
  builder.try_add(Op(op::set_event, {{field::of_event, gate}, {field::outcome, Outcome::failed}}));
}

void build_errors(Builder& builder) {
  Draw& draw = builder.draw;
  Composer composer(builder);
  Swarm& swarm = composer.swarm;
  // The case is about one call: the rest only sets the scene, and should be quick.
  swarm.size_cap = std::min(swarm.size_cap, 70 * KiB);
  swarm.sparse = false;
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
  add_invalid_call(builder, composer);
  // A refused call must leave the queue in working order.
  for (u64 n = draw.below(3); n > 0; --n) composer.step(composer.pick_kind());
}

}  // namespace clstress
