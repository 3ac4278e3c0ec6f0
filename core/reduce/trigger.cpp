#include "core/reduce/trigger.hpp"

#include "core/ops/ops.hpp"

namespace clstress {
namespace {

u64 measure(const Op& op, u32 position) {
  return op.kind->fields[position]->type == FieldType::events ? op.events.size()
                                                              : op.values[position];
}

// Each pattern size may have a path of its own, and so a bug of its own.
bool is_exact(const Field& field) {
  return field.type == FieldType::choice || &field == &field::pattern;
}

// The conditions that `source` meets among those that `op` calls for.
Trigger::Part part_for(const Op& op, const Op& source, u8 relations, bool with_numbers) {
  Trigger::Part part{static_cast<u32>(op_index(*source.kind)), relations, {}};
  for (u32 i = 0; i < op.kind->fields.size(); ++i) {
    const Field& field = *op.kind->fields[i];
    const int position = source.kind->position(field);
    const bool counts =
        field.type == FieldType::choice || field.type == FieldType::events ||
        (field.is_number() && (with_numbers || tells_invalid_calls_apart(op, field)));
    if (!counts || position < 0 || measure(op, i) == field.simplest) continue;
    const u64 found = measure(source, position);
    part.conditions.push_back(
        {static_cast<u32>(position), is_exact(field) ? found : std::min(found, measure(op, i))});
  }
  return part;
}

}  // namespace

bool has_invalid_call(const Case& c) {
  return std::ranges::any_of(c.ops, [](const Op& op) { return op[field::invalid] != 0; });
}

bool tells_invalid_calls_apart(const Op& op, const Field& field) {
  return op.as<Defect>(field::invalid) == Defect::overlap &&
         (&field == &field::height || &field == &field::depth);
}

bool Trigger::Part::matches(const Op& op, const Facts& facts) const {
  return op.is(*op_kinds()[kind]) && (facts.relations & relations) == relations &&
         std::ranges::all_of(conditions, [&](const Condition& condition) {
           const u64 value = measure(op, condition.field);
           return is_exact(*op.kind->fields[condition.field]) ? value == condition.value
                                                              : value >= condition.value;
         });
}

bool Trigger::matches(const Case& c, const Plan& plan) const {
  return std::ranges::all_of(parts, [&](const Part& part) {
    for (std::size_t i = 0; i < c.ops.size(); ++i) {
      if (part.matches(c.ops[i], plan.facts[i])) return true;
    }
    return false;
  });
}

Trigger Trigger::of(const PlannedCase& minimal) {
  Trigger trigger;
  const bool invalid = has_invalid_call(minimal.c);
  const bool with_numbers = !invalid && !fails_rarely(minimal.c);
  for (std::size_t i = 0; i < minimal.c.ops.size(); ++i) {
    const Op& op = minimal.c.ops[i];
    if (invalid && op[field::invalid] == 0) continue;
    trigger.parts.push_back(part_for(op, op, minimal.plan.facts[i].relations, with_numbers));
  }
  return trigger;
}

Trigger Trigger::of(const PlannedCase& minimal, const PlannedCase& original) {
  Trigger trigger;
  const bool invalid = has_invalid_call(minimal.c);
  const bool with_numbers = !invalid && !fails_rarely(minimal.c);
  for (std::size_t i = 0; i < minimal.c.ops.size(); ++i) {
    const Op& op = minimal.c.ops[i];
    if (op.origin == 0 || op.origin > original.c.ops.size()) continue;
    if (invalid && op[field::invalid] == 0) continue;
    const auto relations = static_cast<u8>(minimal.plan.facts[i].relations &
                                           original.plan.facts[op.origin - 1].relations);
    trigger.parts.push_back(part_for(op, original.c.ops[op.origin - 1], relations, with_numbers));
  }
  return trigger;
}

Trigger Trigger::of_call(const PlannedCase& original, std::size_t op) {
  const Op& call = original.c.ops[op];
  const Op bare(*call.kind, {{field::invalid, call[field::invalid]}});
  const u8 relations = original.plan.facts[op].relations & (on_sub_buffer | same_buffer);
  return {{part_for(bare, bare, call[field::invalid] == 0 ? relations : 0, false)}};
}

}  // namespace clstress
