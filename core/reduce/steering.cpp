#include "core/reduce/steering.hpp"

#include "core/model/reduction.hpp"

namespace clstress {
namespace {

// One thing to change in every operation that matches one part of a trigger.
struct Change {
  // From the mildest to the most drastic.
  enum Kind : u8 { value, unrecorded, unthreaded, parent, setup, size, stand_in, removal };
  Kind kind;
  const Trigger::Part* part;
  const Trigger::Condition* condition = nullptr;
  std::size_t spared = 0;  // where a trigger needs two of a kind, the first can stay as it is
};

std::vector<Change> changes_for(const Trigger& trigger) {
  std::vector<Change> changes;
  for (const Trigger::Part& part : trigger.parts) {
    const OpKind& kind = *op_kinds()[part.kind];
    // Whatever else is changed in an invalid call, it stays the same mistake.
    if (part.is_invalid_call()) return {{Change::removal, &part}};
    const bool creates = kind.creates_from_nothing() || kind.creates_view();
    for (const Trigger::Condition& condition : part.conditions) {
      const FieldType type = kind.fields[condition.field]->type;
      if (creates && type != FieldType::choice) continue;
      changes.push_back({creates                   ? Change::setup
                         : type == FieldType::size ? Change::size
                                                   : Change::value,
                         &part, &condition});
    }
    if ((part.relations & recorded) != 0) changes.push_back({Change::unrecorded, &part});
    if ((part.relations & threaded) != 0) changes.push_back({Change::unthreaded, &part});
    if ((part.relations & on_sub_buffer) != 0) changes.push_back({Change::parent, &part});
    // The main queue or the parent can stand in. Any other object takes its users with it.
    if (kind.creates_view() || (creates && kind.fields[0]->object == &object::queue))
      changes.push_back({Change::stand_in, &part});
    if (!creates) changes.push_back({Change::removal, &part});
  }
  if (changes.empty()) changes.push_back({Change::removal, &trigger.parts.front()});
  for (Change& change : changes)
    change.spared = std::ranges::count(trigger.parts, *change.part) - 1;
  std::ranges::sort(changes, {},
                    [](const Change& c) { return std::tie(c.kind, c.part, c.condition); });
  return changes;
}

void use_parents(const Case& c, Op& op) {
  op.each([&](const Field& field, u64& id) {
    if (field.type != FieldType::reference) return;
    const Op* creator = definition_of(c, static_cast<Id>(id));
    if (creator != nullptr && creator->kind->creates_view())
      id = (*creator)[creator->kind->parent.object];
  });
}

void miss(const Trigger::Condition& condition, Op& op) {
  const Field& field = *op.kind->fields[condition.field];
  u64& value = op.values[condition.field];
  if (field.type == FieldType::events) {
    op.events.resize(std::max<u64>(condition.value, 1) - 1);
  } else if (field.type == FieldType::choice) {
    value = value == field.simplest ? value + 1 : field.simplest;
  } else if (field.is_setting()) {
    value = std::max(condition.value / 2, field.simplest);
  } else {
    // What is aligned has to stay so.
    const u64 alignment = value & -value;
    while (value >= condition.value && value > field.simplest) value /= 2;
    value = std::max(value & -alignment, field.simplest);
  }
}

// Nothing if the result is not a legal case. Taking operations out always gives one.
std::optional<PlannedCase> apply(const Change& change, const PlannedCase& planned) {
  Case c = planned.c;
  std::vector<std::size_t> matching;
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    if (change.part->matches(c.ops[i], planned.plan.facts[i])) matching.push_back(i);
  }
  for (std::size_t left = matching.size(); left > change.spared; --left) {
    const std::size_t i = matching[left - 1];
    if (change.kind >= Change::stand_in) {
      if (const Field* parent = c.ops[i].kind->parent.object)
        substitute(c, created_by(c.ops[i]), c.ops[i].id(*parent));
      erase_ops(c, i, 1, true);
    } else if (change.kind == Change::unrecorded) {
      c.ops[i].set(field::into, 0).set(field::after, 0);
    } else if (change.kind == Change::unthreaded) {
      // The order of the lines is one of those that the threads may take.
      for (Op& op : c.ops) op.set_if_present(&field::thread, 0);
    } else if (change.kind == Change::parent) {
      use_parents(planned.c, c.ops[i]);
    } else {
      miss(*change.condition, c.ops[i]);
    }
  }
  prune(c);
  if (std::optional<Plan> plan = try_lower(c)) return PlannedCase{std::move(c), std::move(*plan)};
  if (change.kind < Change::stand_in) return std::nullopt;
  c.ops = legal_part(c).ops;
  Plan plan = lower(c);
  return PlannedCase{std::move(c), std::move(plan)};
}

}  // namespace

PlannedCase defused(const Trigger& trigger, const PlannedCase& planned, const DeviceInfo& device,
                    u64 choice) {
  const std::vector<Change> changes = changes_for(trigger);
  const auto attempt = [&](std::span<const Change> some) -> std::optional<PlannedCase> {
    for (std::size_t i = 0; i < some.size(); ++i) {
      std::optional<PlannedCase> result = apply(some[(choice + i) % some.size()], planned);
      if (result && !trigger.matches(result->c, result->plan) &&
          lacking(device, result->plan.needs).empty())
        return result;
    }
    return std::nullopt;
  };
  const auto removals = std::ranges::find(changes, Change::removal, &Change::kind);
  std::optional<PlannedCase> result = attempt({changes.begin(), removals});
  if (!result) result = attempt({removals, changes.end()});
  return result ? std::move(*result) : *apply({Change::removal, &trigger.parts.front()}, planned);
}

bool sets_off(std::span<const Trigger> triggers, const PlannedCase& planned) {
  return std::ranges::any_of(
      triggers, [&](const Trigger& trigger) { return trigger.matches(planned.c, planned.plan); });
}

Steered steer_around(std::span<const Trigger> triggers, PlannedCase& planned,
                     const DeviceInfo& device, u64 choice) {
  bool changed = false;
  // Case numbers come in strides, which must not fall in step with the number of choices.
  choice = choice * 0x9E3779B97F4A7C15U >> 40;
  // An invalid call is meant to be refused before it reaches a bug of the valid one. Changing it
  // would hide its own bugs for as long as that one is steered around.
  const auto stands_in_the_way = [&](const Trigger& trigger) {
    return trigger.matches(planned.c, planned.plan, true);
  };
  for (const Trigger& trigger : triggers) {
    if (!stands_in_the_way(trigger)) continue;
    if (trigger.is_invalid_call()) return Steered::left_out;
    planned = defused(trigger, planned, device, choice);
    changed = true;
  }
  if (!changed) return Steered::untouched;
  // One change may have completed another trigger.
  const bool idle = std::ranges::all_of(planned.c.ops, creates_from_nothing);
  return idle || std::ranges::any_of(triggers, stands_in_the_way) ? Steered::left_out
                                                                  : Steered::changed;
}

}  // namespace clstress
