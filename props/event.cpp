// The generators of queues, events and waits.
#include "core/api/object/object.hpp"
#include "props/composer.hpp"
#include "props/waits.hpp"

namespace clstress {
namespace {

bool propose_queue(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  op.set(field::new_queue, composer.builder.new_id());
  op.set(field::out_of_order, composer.device.has(capability::out_of_order) && draw.one_in(2));
  op.set(field::profiled, draw.percent(composer.swarm.has(op::profile) ? 80 : 30));
  op.set(field::on_second_device, composer.model.context.second_device != 0 && draw.percent(70));
  op.set(field::with_properties, composer.device[capability::version] >= 20 && draw.one_in(2));
  return true;
}

// In OpenCL 1.1 a marker has an event and no wait list, and a barrier no event.
void maybe_as_in_1_1(Composer& composer, Op& op) {
  if (!composer.draw.one_in(6)) return;
  op.set(field::as_in_1_1, true)
      .set(field::event, op.is(op::marker) ? composer.builder.new_id() : 0);
  if (op.is(op::marker)) op.events.clear();
}

bool propose_finish(Composer& composer, Op& /*op*/) { return composer.model.held.empty(); }

bool propose_user_event(Composer& composer, Op& op) {
  op.set(field::new_event, composer.builder.new_id());
  return true;
}

template <typename Suits>
bool pick_event(Composer& composer, Op& op, Suits suits) {
  const Event* event =
      composer.pick<Event>([&](const Event& e) { return composer.careless || suits(e); });
  if (event != nullptr) op.set(field::of_event, event->id);
  return event != nullptr;
}

bool propose_set_event(Composer& composer, Op& op) {
  return pick_event(composer, op, [](const Event& event) { return event.gate != 0; });
}

void after_setting_it(Builder& builder, Op& op) {
  builder.try_add(Op(op::set_event, {{field::of_event, op[field::of_event]}}));
}

// An event may be watched only once it is complete.
void watch_late(Composer& composer, const Op& op) {
  if (composer.swarm.has(op::callback) && composer.draw.one_in(3))
    composer.builder.try_add(Op(op::callback, {{field::of_event, op[field::of_event]}}));
}

bool propose_callback(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  if (!composer.careless && draw.one_in(3)) {
    const Event* user =
        draw.one_in(2) ? composer.pick<Event>([](const Event& e) { return e.gate != 0; }) : nullptr;
    op.set(field::sets, user != nullptr ? user->id : 0)
        .set(field::reaction, user != nullptr ? 0 : draw.between(1, 2));
    return pick_event(composer, op,
                      [&](const Event& e) { return user == nullptr || e.past.gates == 0; });
  }
  op.set(field::asks, draw.one_in(2));
  if (composer.device[capability::version] >= 20) op.set(field::trigger, draw.weighted({3, 1, 1}));
  return pick_event(composer, op, [](const Event&) { return true; });
}

bool propose_wait(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const std::vector<Model::Held>& held = composer.model.held;
  const Event* event = composer.pick<Event>([&](const Event& e) {
    return e.gate == 0 && (held.empty() || e.sequence < held.front().sequence);
  });
  if (event == nullptr) return false;
  op.set(field::by, draw.weighted({6, 1, 1})).events = {event->id};
  const u64 most = composer.swarm.odds.long_lists ? 40 : 3;
  for (u64 more = draw.one_in(2) ? draw.edge(1, most) : 0; more > 0; --more)
    op.events.push_back(draw.pick(composer.candidates));
  return true;
}

void hold_a_profiled_command(Composer& composer) {
  Builder& builder = composer.builder;
  const Id queue = builder.new_id();
  builder.add(Op(op::queue, {{field::new_queue, queue}, {field::profiled, true}}));
  composer.careless = false;
  if (std::optional<Op> held = composer.propose(composer.pick_quick_command())) {
    held->set(field::queue, queue).events.clear();
    composer.hold_back(*held);
  }
  composer.careless = true;
}

void prepare_profile(Composer& composer) {
  Model& model = composer.model;
  if (composer.careless) {
    if (composer.draw.one_in(2)) hold_a_profiled_command(composer);
    return;
  }
  const Event* event =
      composer.pick<Event>([&](const Event& e) { return !e.is_user() && !model.is_complete(e); });
  if (event != nullptr) composer.builder.try_add(wait_for(event->id));
}

bool propose_profile(Composer& composer, Op& op) {
  Model& model = composer.model;
  return pick_event(composer, op, [&](const Event& e) {
    return !e.is_user() && model.is_complete(e) && model.find<Queue>(e.queue)->profiled();
  });
}

void create_queues(Composer& composer) {
  composer.step_a_few(op::queue);
  if (composer.swarm.has(op::profile) && !composer.swarm.has(op::queue)) composer.step(op::queue);
  if (!composer.swarm.has(op::user_event)) return;
  for (u64 n = composer.draw.between(1, 2); n > 0; --n) composer.step(op::user_event);
}

void compare_timestamps(Composer& composer) {
  const Event* first = composer.pick<Event>([&](const Event& e) {
    const Queue& queue = *composer.model.find<Queue>(e.queue);
    return !e.is_user() && queue.profiled() && queue.references > 0;
  });
  std::optional<Op> second = composer.propose(composer.pick_kind());
  if (first == nullptr || !second || !is_command(*second->kind)) return;
  const Id earlier = first->id;
  const Id later = composer.builder.new_id();
  second->set(field::queue, first->queue).set(field::event, later);
  composer.builder.try_add(wait_for(earlier));
  composer.builder.add(timer_pause(composer.device));
  if (!composer.place(*second)) return;
  composer.builder.try_add(wait_for(later));
  composer.builder.try_add(Op(op::profile, {{field::of_event, later}, {field::since, earlier}}));
}

void inspect_events(Composer& composer) {
  Model& model = composer.model;
  const Swarm& swarm = composer.swarm;
  if (swarm.has(op::profile) && composer.draw.one_in(12)) compare_timestamps(composer);
  if (!swarm.has(op::profile) && !swarm.has(op::query)) return;
  model.each<Queue>([&](const Queue& queue) {
    if (queue.references > 0) composer.builder.try_add(Op(op::finish, {{field::queue, queue.id}}));
  });
  if (!swarm.has(op::profile) && composer.draw.one_in(2)) return;
  model.each<Event>([&](const Event& event) {
    if (event.references > 0 && !event.is_user() && model.find<Queue>(event.queue)->profiled())
      composer.builder.try_add(Op(op::profile, {{field::of_event, event.id}}));
  });
}

}  // namespace

// Pauses are never drawn: they only cost time.
constinit const Generators generators::event{
    .operations =
        {
            {.kind = &op::marker, .weight = 4, .percent_on = 55, .fit_ordering = maybe_as_in_1_1},
            {.kind = &op::barrier, .weight = 4, .percent_on = 50, .fit_ordering = maybe_as_in_1_1},
            {.kind = &op::queue,
             .weight = 4,
             .percent_on = 75,
             .propose = propose_queue,
             .injections = {{&mistake::queue_properties}}},
            {&op::flush, 2, 45},
            {&op::finish, 2, 55, propose_finish},
            {&op::wait, 4, 65, propose_wait},
            {&op::user_event, 5, 55, propose_user_event},
            {.kind = &op::set_event,
             .weight = 3,
             .percent_on = 95,
             .propose = propose_set_event,
             .follow_up = watch_late,
             .only_with = &op::user_event,
             .fallibility = 1,
             .injections = {{&mistake::set_twice, after_setting_it}}},
            {.kind = &op::callback,
             .weight = 5,
             .percent_on = 40,
             .propose = propose_callback,
             .fallibility = 1,
             .injections = {{&mistake::null_pointer}}},
            {.kind = &op::profile,
             .weight = 4,
             .percent_on = 45,
             .propose = propose_profile,
             .prepare = prepare_profile,
             .fallibility = 1},
        },
    .set_scene = create_queues,
    .inspect = inspect_events};

}  // namespace clstress
