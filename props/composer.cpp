#include "props/composer.hpp"

#include "props/shapes.hpp"

namespace clstress {
namespace {

struct Leaning {
  const OpKind* kind;
  u32 weight;
  u32 percent_on;
};

// Pauses and checkpoints are never drawn: they only cost time.
constexpr auto leanings = std::to_array<Leaning>({
    {&op::marker, 4, 55},       {&op::barrier, 4, 50},     {&op::fill, 10, 65},
    {&op::write, 10, 65},       {&op::read, 10, 65},       {&op::copy, 10, 65},
    {&op::migrate, 5, 40},      {&op::map, 8, 55},         {&op::unmap, 8, 100},
    {&op::write_rect, 10, 50},  {&op::read_rect, 10, 50},  {&op::copy_rect, 10, 50},
    {&op::kernel_store, 8, 50}, {&op::kernel_copy, 8, 45}, {&op::ndrange, 3, 40},
    {&op::buffer, 2, 75},       {&op::sub_buffer, 6, 65},  {&op::queue, 4, 75},
    {&op::flush, 2, 45},        {&op::finish, 2, 55},      {&op::wait, 4, 65},
    {&op::user_event, 5, 55},   {&op::set_event, 3, 95},   {&op::callback, 5, 40},
    {&op::on_destroy, 4, 30},   {&op::retain, 2, 30},      {&op::release, 4, 45},
    {&op::query, 5, 40},        {&op::profile, 4, 45},
});

}  // namespace

Odds Odds::random(Draw& draw, bool needs_events) {
  return {.wait = draw.pick({0, 20, 60}),
          .event = needs_events ? draw.pick({60, 100}) : draw.pick({0, 50, 100}),
          .flags = draw.pick({0, 15, 50}),
          .blocking = draw.pick({0, 30, 70}),
          .same_buffer = draw.pick({0, 30, 80}),
          .long_lists = draw.one_in(4)};
}

Swarm Swarm::random(Builder& builder) {
  Draw& draw = builder.draw;
  Swarm swarm;
  for (const Leaning& leaning : leanings) {
    if (draw.percent(leaning.percent_on)) swarm.weights[op_index(*leaning.kind)] = leaning.weight;
  }
  // At least one command moves data.
  swarm.weights[op_index(*leanings[draw.between(2, 5)].kind)] += 5;
  if (!swarm.has(op::map)) swarm.weights[op_index(op::unmap)] = 0;
  if (!swarm.has(op::user_event)) swarm.weights[op_index(op::set_event)] = 0;
  if (!builder.setup.device.kernels || !builder.setup.launches) {
    for (const OpKind* kind : {&op::kernel_store, &op::kernel_copy, &op::ndrange}) {
      swarm.weights[op_index(*kind)] = 0;
    }
  }
  swarm.size_cap = builder.size_cap();
  swarm.odds = Odds::random(draw, swarm.has(op::user_event));
  swarm.sparse = builder.setup.max_size == 0 && draw.one_in(100);
  return swarm;
}

const OpKind& Composer::pick_kind() { return *op_kinds()[b_.draw.weighted(swarm.weights)]; }

std::optional<Op> Composer::propose(const OpKind& kind) {
  Op op(kind);
  Draw& draw = b_.draw;
  if (op.has(field::style)) b_.with_data(op, b_.style());
  if (op.has(field::skew)) op.set(field::skew, draw.skew());
  bool possible = true;
  if (op.has(field::width)) {
    possible = propose_rect(op);
  } else if (op.has(field::type)) {
    possible = propose_kernel(op);
  } else if (op.has(field::dimensions)) {
    shape_range(b_, op, b_.setup.device.simulator ? 32 : 256);
  } else if (op.is(op::unmap)) {
    possible = propose_unmap(op);
  } else if (op.is(op::buffer)) {
    propose_buffer(op);
  } else if (op.is(op::sub_buffer)) {
    possible = propose_sub_buffer(op);
  } else if (op.is(op::queue)) {
    const DeviceInfo& device = b_.setup.device;
    op.set(field::new_queue, b_.new_id());
    op.set(field::out_of_order, device.out_of_order && draw.one_in(2));
    op.set(field::profiled, draw.percent(swarm.has(op::profile) ? 80 : 30));
    op.set(field::with_properties, device.major_version >= 2 && draw.one_in(2));
  } else if (op.is(op::user_event)) {
    op.set(field::new_event, b_.new_id());
  } else if (op.has(field::of_event) || op.is(op::wait)) {
    possible = propose_event_use(op);
  } else if (op.has(field::object) || op.is(op::on_destroy)) {
    possible = propose_object_use(op);
  } else if (op.has(field::buffer) || op.has(field::src)) {
    possible = propose_transfer(op);
  }
  if (!possible || (op.is(op::finish) && !b_.model.held.empty())) return std::nullopt;
  if (op.has(field::queue)) op.set(field::queue, pick<Queue>()->id);
  if (is_command(kind)) propose_ordering(op);
  return op;
}

std::optional<Op> Composer::choose(const OpKind& kind) {
  // More of them reach little more, and cost more than a fast driver does.
  constexpr int rivals = 2;
  Guide* guide = b_.setup.guide;
  std::optional<Op> best = propose(kind);
  if (guide == nullptr || !best) return best;
  float highest = guide->appeal(b_.candidate(*best));
  const auto consider = [&](Op rival) {
    const float appeal = guide->appeal(b_.candidate(rival));
    if (appeal <= highest) return;
    highest = appeal;
    best = std::move(rival);
  };
  const Odds usual = swarm.odds;
  for (int n = 0; n < rivals; ++n) {
    swarm.odds = Odds::random(b_.draw, true);
    if (std::optional<Op> rival = propose(kind)) consider(std::move(*rival));
  }
  swarm.odds = usual;
  for (int n = 0; n < rivals && is_command(kind); ++n) {
    Op reordered = *best;
    reordered.set(field::event, 0).set(field::queue, pick<Queue>()->id).events.clear();
    propose_ordering(reordered);
    consider(std::move(reordered));
  }
  guide->note(b_.candidate(*best));
  return best;
}

bool Composer::order_after(Op& op, const Access& earlier) {
  Model& model = b_.model;
  const Event* event = model.find<Event>(earlier.event);
  const Queue& queue = *model.find<Queue>(earlier.queue);
  const bool has_event = event != nullptr && event->references > 0;
  const bool barriers = swarm.has(op::barrier);
  const bool marker_will_do = model.find<Queue>(op.id(field::queue))->in_order();
  if (has_event && (barriers || marker_will_do) && b_.draw.one_in(4)) {
    // The command's queue waits, instead of the command.
    Op hold(!barriers || (marker_will_do && b_.draw.one_in(2)) ? op::marker : op::barrier,
            {{field::queue, op[field::queue]}});
    hold.events = {event->id};
    return b_.try_add(hold);
  }
  if (has_event && (queue.references == 0 || b_.draw.percent(75))) {
    op.events.insert(op.events.begin() + b_.draw.below(op.events.size() + 1), event->id);
    return true;
  }
  if (queue.references == 0) return false;
  if (barriers && queue.id == op[field::queue] && b_.draw.one_in(2)) {
    return b_.try_add(Op(op::barrier, {{field::queue, queue.id}}));
  }
  if (queue.in_order() && b_.draw.one_in(2)) {
    op.set(field::queue, queue.id);
    return true;
  }
  if (model.held.empty() && b_.draw.one_in(3)) {
    return b_.try_add(Op(op::finish, {{field::queue, queue.id}}));
  }
  op.events.push_back(b_.new_id());
  return b_.try_add(Op(barriers && b_.draw.one_in(4) ? op::barrier : op::marker,
                       {{field::queue, queue.id}, {field::event, op.events.back()}}));
}

bool Composer::place(Op op) {
  constexpr int most_repairs = 6;
  for (int repairs = 0; repairs < most_repairs; ++repairs) {
    try {
      b_.add(op);
      return true;
    } catch (const Illegal& illegal) {
      if (!illegal.after || !order_after(op, *illegal.after)) return false;
    }
  }
  return false;
}

void Composer::prepare(const OpKind& kind) {
  Model& model = b_.model;
  const auto wait_for = [&](const Event* event) {
    if (event == nullptr || !model.held.empty()) return;
    Op wait(op::wait);
    wait.events = {event->id};
    b_.try_add(wait);
  };
  if (&kind == &op::profile) {
    wait_for(pick<Event>([&](const Event& e) { return !e.is_user() && !model.is_complete(e); }));
  }
  // The host may store into a mapping only once it knows that the map is complete.
  const auto unseen = [&](const Mapping& mapping) { return !model.host.includes(mapping.stamp); };
  if (&kind == &op::unmap && model.held.empty() && pick<Mapping>(unseen) != nullptr &&
      b_.draw.percent(85)) {
    model.each<Queue>([&](const Queue& queue) {
      if (queue.references > 0 && !model.host.includes(queue.everything)) {
        b_.try_add(Op(op::finish, {{field::queue, queue.id}}));
      }
    });
  }
}

void Composer::follow_up(const Op& op) {
  Draw& draw = b_.draw;
  if (op.is(op::buffer) && !has_contents(op.as<Alloc>(field::alloc)) &&
      op[field::size] <= swarm.size_cap && draw.percent(90)) {
    // Fresh contents are unknown, and unknown bytes check nothing.
    const Id id = op.id(field::new_buffer);
    const bool by_write = b_.model.get<Buffer>(id).host_writes() && draw.percent(80);
    Op first(by_write ? op::write : op::fill,
             {{field::buffer, id}, {field::size, op[field::size]}});
    place(b_.with_data(first, Style::noise));
  }
  // An event may be dropped while its command is pending, or be watched from the start.
  for (const OpKind* kind : {&op::release, &op::callback}) {
    if (op[field::event] == 0 || !swarm.has(*kind) || !draw.one_in(5)) continue;
    b_.try_add(Op(*kind, {{field::object, op[field::event]},
                          {field::of_event, op[field::event]},
                          {field::asks, draw.one_in(2)}}));
  }
  // Or be watched only once it is complete.
  if (op.is(op::set_event) && swarm.has(op::callback) && draw.one_in(3))
    b_.try_add(Op(op::callback, {{field::of_event, op[field::of_event]}}));
  // An open mapping locks its buffer, so most are soon closed.
  if (op.is(op::map) && draw.percent(60)) step(op::unmap);
}

bool Composer::step(const OpKind& kind) {
  prepare(kind);
  const std::optional<Op> op = choose(kind);
  if (!op || !place(*op)) return false;
  const Id used = op->id(field::new_buffer) + op->id(field::buffer) + op->id(field::dst) +
                  op->id(field::object);
  if (used != 0) latest_ = used;
  follow_up(*op);
  return true;
}

}  // namespace clstress
