#include "props/errors.hpp"

#include <bit>

namespace clstress {
namespace {

// Defects that no field shows. The model refuses those that do not suit the operation.
struct Injection {
  Defect defect;
  const OpKind* kind;  // null: any command
};
constexpr auto injections = std::to_array<Injection>({
    {Defect::null_buffer, nullptr},
    {Defect::null_pointer, nullptr},
    {Defect::wait_count, nullptr},
    {Defect::wait_null, nullptr},
    {Defect::wait_entry, nullptr},
    {Defect::null_pointer, &op::callback},
    {Defect::null_pointer, &op::on_destroy},
    {Defect::host_pointer, &op::buffer},
    {Defect::too_large, &op::buffer},
    {Defect::flags, &op::sub_buffer},
    {Defect::origin, &op::sub_buffer},
    {Defect::zero_extent, &op::migrate},
    {Defect::foreign_pointer, &op::unmap},
    {Defect::group_limit, &op::ndrange},
    {Defect::unset_argument, &op::kernel_store},
    {Defect::argument_index, &op::kernel_store},
    {Defect::argument_size, &op::kernel_store},
    {Defect::short_result, &op::query},
});

// Those with more ways to be wrong are listed more often.
constexpr std::array fallible{
    &op::fill,       &op::fill,      &op::fill,      &op::write,      &op::write,
    &op::read,       &op::read,      &op::copy,      &op::copy,       &op::copy,
    &op::map,        &op::map,       &op::migrate,   &op::write_rect, &op::write_rect,
    &op::read_rect,  &op::read_rect, &op::copy_rect, &op::copy_rect,  &op::copy_rect,
    &op::copy_rect,  &op::ndrange,   &op::ndrange,   &op::buffer,     &op::sub_buffer,
    &op::sub_buffer, &op::set_event, &op::callback,  &op::profile};

// Gives the values that are invalid on this device in particular.
void fit_to_device(Builder& builder, Op& op) {
  Draw& draw = builder.draw;
  const DeviceInfo& device = builder.setup.device;
  switch (op.as<Defect>(field::invalid)) {
    case Defect::too_large:
      op.set(field::alloc, Alloc::none);
      op.set(field::size, draw.pick({device.max_allocation + 1, u64{1} << 48, max_u64}));
      break;
    case Defect::origin:
      op.set(field::offset, op[field::offset] + draw.edge(1, device.base_alignment - 1));
      op.set(field::size, 1);
      break;
    case Defect::group_limit: {
      const u64 dimensions = op[field::dimensions];
      for (u64 d = 0; d < dimensions; ++d) {
        // In one dimension, or only as a product.
        const u64 size = dimensions == 1 ? device.max_group + 1
                         : d == 0        ? device.max_group / 2 + 1
                                         : 2;
        op.set(field::global_size[d], size).set(field::local_size[d], size);
      }
      op.set(field::local, Local::given);
      break;
    }
    case Defect::unset_argument:
      op.set(field::arguments, Arguments::fresh_kernel);
      break;
    default:
      break;
  }
}

void hold_a_profiled_command(Builder& builder, Composer& composer) {
  const Id queue = builder.new_id();
  const Id gate = builder.new_id();
  builder.add(Op(op::queue, {{field::new_queue, queue}, {field::profiled, true}}));
  std::optional<Op> held =
      composer.propose(*op_kinds()[builder.draw.below(op_index(op::kernel_store))]);
  if (!held || !builder.try_add(Op(op::user_event, {{field::new_event, gate}}))) return;
  held->set(field::queue, queue)
      .set(field::event, builder.new_id())
      .set(field::blocking, false)
      .events = {gate};
  composer.place(*held);
}

bool add_injected(Builder& builder, Composer& composer) {
  const Injection injection = builder.draw.pick(injections);
  const OpKind& kind = injection.kind != nullptr
                           ? *injection.kind
                           : *op_kinds()[builder.draw.below(op_index(op::ndrange))];
  const bool launches = kind.position(field::local) >= 0;
  if (launches && !builder.setup.device.kernels) return false;
  if (&kind == &op::unmap) composer.step(op::map);
  std::optional<Op> op = composer.propose(kind);
  if (!op) return false;
  op->set(field::invalid, injection.defect).set(field::event, 0);
  fit_to_device(builder, *op);
  return builder.try_add(*op);
}

}  // namespace

void distort(Builder& builder, Op& op) {
  Draw& draw = builder.draw;
  const Field& field = *draw.pick(op.kind->fields);
  const u64 value = op[field];
  if (field.type == FieldType::choice && &field != &field::invalid && &field != &field::type) {
    op.set(field, draw.below(field.choices.size()));
  }
  if (!field.is_number()) return;
  const u64 unit = std::max<u64>(op[field::pattern], 1);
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
  // No operation can have this defect, so the model names the real one, and adds nothing yet.
  op.set(field::event, 0).set(field::invalid, Defect::terminated);
  try {
    builder.model.apply(op);
  } catch (const Illegal& illegal) {
    return illegal.defect != Defect::none &&
           builder.try_add(op.set(field::invalid, illegal.defect));
  }
  throw std::logic_error("the model accepted an impossible defect");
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
    const OpKind& kind = *draw.pick(fallible);
    if (&kind == &op::ndrange && !builder.setup.device.kernels) continue;
    if (&kind == &op::profile && draw.one_in(2)) hold_a_profiled_command(builder, composer);
    composer.careless = true;
    const std::optional<Op> proposal = composer.propose(kind);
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
  std::optional<Op> held = composer.propose(*op_kinds()[draw.below(op_index(op::kernel_store))]);
  if (held && draw.percent(85)) {
    const Id event = draw.one_in(4) ? 0 : builder.new_id();
    held->set(field::event, event).set(field::blocking, false).events = {gate};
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
  for (const OpKind* slow : {&op::kernel_store, &op::kernel_copy, &op::ndrange}) {
    swarm.weights[op_index(*slow)] = 0;
  }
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
