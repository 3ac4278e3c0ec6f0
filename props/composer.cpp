#include "props/composer.hpp"

#include <ranges>

#include "core/api/command_buffer/command_buffer.hpp"
#include "core/api/event/event.hpp"
#include "core/api/object/object.hpp"
#include "core/case/edits.hpp"

namespace clstress {

Odds Odds::random(Draw& draw, bool needs_events) {
  return {.wait = draw.pick({0, 20, 60}),
          .event = needs_events ? draw.pick({60, 100}) : draw.pick({0, 50, 100}),
          .flags = draw.pick({0, 15, 50}),
          .blocking = draw.pick({0, 30, 70}),
          .same_buffer = draw.pick({0, 30, 80}),
          .long_lists = draw.one_in(4)};
}

bool Swarm::has(const OpKind& kind) const {
  const std::span all = op_generators();
  const auto found = std::ranges::find(all, &kind, &Generator::kind);
  return found != all.end() && weights[found - all.begin()] > 0;
}

std::vector<const OpKind*> Swarm::kinds_with(const Field& field) const {
  std::vector<const OpKind*> kinds;
  for (const auto [generator, weight] : std::views::zip(op_generators(), weights)) {
    if (weight > 0 && generator->kind->position(field) >= 0) kinds.push_back(generator->kind);
  }
  return kinds;
}

void Swarm::leave_out_launches() {
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (op_generators()[i]->launches()) weights[i] = 0;
  }
}

void Swarm::lean_to(const Generators& family, const DeviceInfo& device) {
  const u32 others = std::ranges::fold_left(weights, 0U, std::plus());
  const u32 own = std::ranges::fold_left(
      family.operations | std::views::transform(&Generator::weight), 0U, std::plus());
  for (const Generator& one : family.operations) {
    if (one.needs == nullptr || device.has(*one.needs))
      weights[index_in(op_generators(), one)] = one.weight * others / own + 1;
  }
}

Swarm Swarm::random(Builder& builder) {
  Draw& draw = builder.draw;
  const std::span all = op_generators();
  Swarm swarm;
  swarm.weights.reserve(all.size());
  for (const Generator* one : all) {
    const bool possible = one->needs == nullptr || builder.setup.device.has(*one->needs);
    swarm.weights.push_back(possible && draw.percent(one->percent_on) ? one->weight : 0);
  }
  // At least one plain command moves data.
  for (;;) {
    const u64 i = draw.below(all.size());
    if (!all[i]->kind->stands_in || all[i]->kind->size == nullptr || all[i]->needs != nullptr)
      continue;
    swarm.weights[i] += 5;
    break;
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i]->only_with != nullptr && !swarm.has(*all[i]->only_with)) swarm.weights[i] = 0;
  }
  if (!builder.setup.launches) swarm.leave_out_launches();
  swarm.size_cap = builder.size_cap();
  swarm.odds = Odds::random(draw, swarm.has(op::user_event));
  swarm.sparse = builder.setup.max_size == 0 && draw.one_in(100);
  return swarm;
}

const OpKind& Composer::pick_kind() { return *op_generators()[draw.weighted(swarm.weights)]->kind; }

const OpKind& Composer::pick_quick_command() {
  for (;;) {
    const Generator& generator = *draw.pick(op_generators());
    if (is_command(*generator.kind) && !generator.launches() && device_runs(generator) &&
        (generator.needs == nullptr || swarm.has(*generator.kind)))
      return *generator.kind;
  }
}

std::optional<Op> Composer::propose(const OpKind& kind) {
  const Generator* generator = generator_of(kind);
  if (generator == nullptr || !device_runs(*generator)) return std::nullopt;
  Op op(kind);
  if (op.has(field::style)) builder.with_data(op, builder.style());
  if (op.has(field::skew)) op.set(field::skew, draw.skew());
  if (generator->propose != nullptr && !generator->propose(*this, op)) return std::nullopt;
  if (op.has(field::into) && propose_recording(op)) return op;
  if (op.has(field::queue)) op.set(field::queue, pick<Queue>()->id);
  if (is_command(kind)) propose_ordering(op);
  if (generator->fit_ordering != nullptr) generator->fit_ordering(*this, op);
  return op;
}

// While a command buffer is open, most commands that it can hold go into it.
bool Composer::propose_recording(Op& op) {
  const auto* open = pick<CommandBuffer>([](const CommandBuffer& one) { return !one.finalized; });
  if (open == nullptr || builder.thread != 0 || !draw.percent(85)) return false;
  op.set(field::into, open->id);
  if (open->has_sync_points) op.set(field::after, draw.weighted({4, 1, 1}));
  return true;
}

void Composer::propose_ordering(Op& op) {
  if (draw.percent(swarm.odds.event)) op.set(field::event, builder.new_id());
  const Event* gate = model.gates_in_use == 0 || draw.percent(55)
                          ? nullptr
                          : pick<Event>([](const Event& e) { return e.past.gates != 0; });
  // A dropped entry shows only if no other entry holds the command back.
  if (draw.percent(gate != nullptr ? 50 : swarm.odds.wait) &&
      pick<Event>([&](const Event& e) { return gate == nullptr || e.past.gates == 0; }) !=
          nullptr) {
    for (u64 n = draw.edge(1, swarm.odds.long_lists ? (draw.one_in(8) ? 300 : 40) : 3); n > 0;
         --n) {
      op.events.push_back(draw.pick(candidates));
    }
  }
  if (gate != nullptr) {
    const u64 count = op.events.size();
    op.events.insert(op.events.begin() + draw.pick({count, count, 0, draw.below(count + 1)}),
                     gate->id);
  }
  const bool held = !model.held.empty() || std::ranges::any_of(op.events, [&](Id id) {
    return model.find<Event>(id)->past.gates != 0;
  });
  // A mapping is of use only once it is complete.
  op.set_if_present(
      &field::blocking,
      !held && draw.percent(op.defines(object::mapping) != 0 ? 60 : swarm.odds.blocking));
}

std::optional<Op> Composer::choose(const OpKind& kind) {
  // More of them reach little more, and cost more than a fast driver does.
  constexpr int rivals = 2;
  Guide* guide = builder.setup.guide;
  std::optional<Op> best = propose(kind);
  if (guide == nullptr || !best) return best;
  float highest = guide->appeal(builder.candidate(*best));
  const auto consider = [&](Op rival) {
    const float appeal = guide->appeal(builder.candidate(rival));
    if (appeal <= highest) return;
    highest = appeal;
    best = std::move(rival);
  };
  const Odds usual = swarm.odds;
  for (int n = 0; n < rivals; ++n) {
    swarm.odds = Odds::random(draw, true);
    if (std::optional<Op> rival = propose(kind)) consider(std::move(*rival));
  }
  swarm.odds = usual;
  for (int n = 0; n < rivals && is_command(kind) && (*best)[field::into] == 0; ++n) {
    Op reordered = *best;
    reordered.set(field::event, 0).set(field::queue, pick<Queue>()->id).events.clear();
    propose_ordering(reordered);
    consider(std::move(reordered));
  }
  guide->note(builder.candidate(*best));
  return best;
}

bool Composer::order_after(Op& op, const Access& earlier) {
  const Event* event = model.find<Event>(earlier.event);
  const Queue& queue = *model.find<Queue>(earlier.queue);
  const bool has_event = event != nullptr && event->references > 0;
  const bool barriers = swarm.has(op::barrier);
  const bool marker_will_do = model.find<Queue>(op.id(field::queue))->in_order();
  if (has_event && (barriers || marker_will_do) && draw.one_in(4)) {
    // The command's queue waits, instead of the command.
    Op hold(!barriers || (marker_will_do && draw.one_in(2)) ? op::marker : op::barrier,
            {{field::queue, op[field::queue]}});
    hold.events = {event->id};
    return builder.try_add(hold);
  }
  if (has_event && (queue.references == 0 || draw.percent(75))) {
    op.events.insert(op.events.begin() + draw.below(op.events.size() + 1), event->id);
    return true;
  }
  if (queue.references == 0) return false;
  if (barriers && queue.id == op[field::queue] && draw.one_in(2)) {
    return builder.try_add(Op(op::barrier, {{field::queue, queue.id}}));
  }
  if (queue.in_order() && draw.one_in(2)) {
    op.set(field::queue, queue.id);
    return true;
  }
  if (model.held.empty() && draw.one_in(3)) {
    return builder.try_add(Op(op::finish, {{field::queue, queue.id}}));
  }
  op.events.push_back(builder.new_id());
  return builder.try_add(Op(barriers && draw.one_in(4) ? op::barrier : op::marker,
                            {{field::queue, queue.id}, {field::event, op.events.back()}}));
}

bool Composer::place(Op op) {
  constexpr int most_repairs = 6;
  for (int repairs = 0; repairs < most_repairs; ++repairs) {
    try {
      builder.add(op);
      return true;
    } catch (const Illegal& illegal) {
      if (!illegal.after || !order_after(op, *illegal.after)) return false;
    }
  }
  return false;
}

bool Composer::place_again(Op op) {
  op.each([&](const Field& field, u64& value) {
    if (field.type == FieldType::definition && value != 0) value = builder.new_id();
    if (field.type == FieldType::seed) value = draw.seed();
  });
  return place(std::move(op));
}

// An event may be dropped while its command is pending, or be watched from the start.
void Composer::follow_event(Id event) {
  if (swarm.has(op::release) && draw.one_in(5))
    builder.try_add(Op(op::release, {{field::object, event}}));
  if (swarm.has(op::callback) && draw.one_in(5))
    builder.try_add(Op(op::callback, {{field::of_event, event}, {field::asks, draw.one_in(2)}}));
}

bool Composer::step(const OpKind& kind) {
  const Generator& generator = *generator_of(kind);
  if (!device_runs(generator)) return false;
  if (generator.prepare != nullptr) generator.prepare(*this);
  const std::optional<Op> op = choose(kind);
  if (!op || !place(*op)) return false;
  const u64 used =
      kind.creates_memory() ? created_by(*op) : (*op)[kind.operand().object] + (*op)[field::object];
  if (used != 0) latest_ = static_cast<Id>(used);
  if ((*op)[field::event] != 0) follow_event(op->id(field::event));
  if (generator.follow_up != nullptr) generator.follow_up(*this, *op);
  return true;
}

void Composer::step_a_few(const OpKind& kind) {
  for (u64 n = swarm.crowded     ? draw.between(2, 4)
               : swarm.has(kind) ? draw.between(1, 2)
                                 : 0;
       n > 0; --n)
    step(kind);
}

bool Composer::hold_back(Op command) {
  const Id gate = builder.new_id();
  if (!builder.try_add(Op(op::user_event, {{field::new_event, gate}}))) return false;
  command.events.insert(command.events.begin() + draw.below(command.events.size() + 1), gate);
  if (command[field::event] == 0) command.set(field::event, builder.new_id());
  return place(command.set_if_present(&field::blocking, false));
}

void Composer::set_scene() {
  for (const Generators* family : family_generators()) {
    if (family->begin != nullptr && builder.size() == 0) family->begin(*this);
  }
  for (const Generators* family : family_generators()) {
    if (family->set_scene != nullptr) family->set_scene(*this);
  }
}

void Composer::inspect() {
  // In random order, since a dependency shows as missed only if its user event is set last.
  while (model.gates_in_use != 0 && step(op::set_event)) {
  }
  // A family may ask about the commands that those after it add here.
  for (const Generators* family : std::views::reverse(family_generators())) {
    if (family->inspect != nullptr) family->inspect(*this);
  }
}

}  // namespace clstress
