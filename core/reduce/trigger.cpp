#include "core/reduce/trigger.hpp"

#include <bit>
#include <map>
#include <set>

namespace clstress {
namespace {

u64 measure(const Op& op, u32 position) {
  return op.kind->fields[position]->type == FieldType::events ? op.events.size()
                                                              : op.values[position];
}

bool is_exact(const Field& field) {
  return field.type == FieldType::choice || field.type == FieldType::unit;
}

// The conditions that `source` meets among those that `op` calls for.
Trigger::Part part_for(const Op& op, const Op& source, u8 relations, bool with_numbers) {
  Trigger::Part part{static_cast<u32>(op_index(*source.kind)), relations, {}};
  for (u32 i = 0; i < op.kind->fields.size(); ++i) {
    const Field& field = *op.kind->fields[i];
    int position = source.kind->position(field);
    const bool counts =
        field.type == FieldType::choice || field.type == FieldType::events ||
        (field.is_number() && (with_numbers || tells_invalid_calls_apart(op, field)));
    if (!counts || position < 0 || measure(op, i) == field.simplest) continue;
    // Shrinking may have moved the number here from a field of its kind, such as another axis.
    for (u32 other = 0; field.is_number() && other < source.kind->fields.size(); ++other) {
      if (source.values[position] < op.values[i] && source.values[other] >= op.values[i] &&
          source.kind->fields[other]->type == field.type && !field.is_setting())
        position = static_cast<int>(other);
    }
    const u64 found = measure(source, position);
    if (found == field.simplest) continue;
    part.conditions.push_back(
        {static_cast<u32>(position), is_exact(field) ? found : std::min(found, measure(op, i))});
  }
  return part;
}

bool creates(const Trigger::Part& part) { return op_kinds()[part.kind]->creates_from_nothing(); }

Trigger from_parts(std::vector<Trigger::Part> parts) {
  const auto is_telling = [](const Trigger::Part& part) {
    return op_kinds()[part.kind]->standing == Standing::telling;
  };
  // Where only objects are left, the failure is in how the case ends, and each of them has a part
  // in it.
  const bool only_objects =
      std::ranges::all_of(parts, creates) && std::ranges::any_of(parts, is_telling);
  std::erase_if(parts, [&](const Trigger::Part& part) {
    return part.conditions.empty() && !is_telling(part) && !only_objects;
  });
  std::ranges::sort(parts, std::greater(), [](const Trigger::Part& part) {
    return std::pair(!creates(part), part.conditions.size() + std::popcount(part.relations));
  });
  return {std::move(parts)};
}

// Gives `part` one of its candidate operations, if need be by moving another part to another.
bool assign(std::size_t part, const std::vector<std::vector<std::size_t>>& candidates,
            std::map<std::size_t, std::size_t>& owners, std::set<std::size_t>& visited) {
  for (const std::size_t op : candidates[part]) {
    if (!visited.insert(op).second) continue;
    if (owners.contains(op) && !assign(owners[op], candidates, owners, visited)) continue;
    owners[op] = part;
    return true;
  }
  return false;
}

}  // namespace

bool tells_invalid_calls_apart(const Op& op, const Field& field) {
  return std::ranges::contains(op.mistake().told_apart_by, &field);
}

bool Trigger::Part::matches(const Op& op, const Facts& facts) const {
  return op.is(*op_kinds()[kind]) && (facts.relations & relations) == relations &&
         std::ranges::all_of(conditions, [&](const Condition& condition) {
           const u64 value = measure(op, condition.field);
           if (op.kind->fields[condition.field] == &field::invalid &&
               &op.mistake().general() == mistakes()[condition.value])
             return true;
           return is_exact(*op.kind->fields[condition.field]) ? value == condition.value
                                                              : value >= condition.value;
         });
}

bool Trigger::Part::is_invalid_call() const {
  return std::ranges::any_of(conditions, [&](const Condition& condition) {
    return op_kinds()[kind]->fields[condition.field] == &field::invalid;
  });
}

bool Trigger::is_invalid_call() const { return std::ranges::any_of(parts, &Part::is_invalid_call); }

bool Trigger::matches(const Case& c, const Plan& plan, bool as_valid_as_itself) const {
  std::vector<std::vector<std::size_t>> candidates;
  for (const Part& part : parts) {
    const OpKind* kind = op_kinds()[part.kind];
    std::vector<std::size_t> ops;
    for (std::size_t i = 0; i < c.ops.size() && ops.size() < parts.size(); ++i) {
      if (c.ops[i].kind != kind || !part.matches(c.ops[i], plan.facts[i])) continue;
      if (!as_valid_as_itself || !c.ops[i].is_invalid() || part.is_invalid_call()) ops.push_back(i);
    }
    if (ops.empty()) return false;
    // Shrinking may have made two buffers of one.
    if (kind->standing != Standing::usual) candidates.push_back(std::move(ops));
  }
  std::map<std::size_t, std::size_t> owners;
  for (std::size_t part = 0; part < candidates.size(); ++part) {
    std::set<std::size_t> visited;
    if (!assign(part, candidates, owners, visited)) return false;
  }
  return !parts.empty();
}

std::size_t Trigger::demands() const {
  std::size_t count = 0;
  for (const Part& part : parts)
    count += 1 + part.conditions.size() + std::popcount(part.relations);
  return count;
}

Trigger Trigger::widened_to(const PlannedCase& planned) const {
  std::vector<Part> kept;
  std::set<std::size_t> taken;
  for (const Part& part : parts) {
    Trigger best;
    std::size_t best_op = 0;
    for (std::size_t i = 0; i < planned.c.ops.size(); ++i) {
      const Op& op = planned.c.ops[i];
      const Facts& facts = planned.plan.facts[i];
      if (!op.is(*op_kinds()[part.kind]) || taken.contains(i)) continue;
      Trigger met{
          {{part.kind, static_cast<u8>(part.relations & facts.relations), part.conditions}}};
      std::erase_if(met.parts[0].conditions, [&](const Condition& one) {
        return !Part{part.kind, 0, {one}}.matches(op, facts);
      });
      if (met.demands() > best.demands()) std::tie(best, best_op) = std::tie(met, i);
    }
    if (best.parts.empty()) continue;
    kept.push_back(best.parts[0]);
    taken.insert(best_op);
  }
  return from_parts(std::move(kept));
}

Trigger Trigger::of(const PlannedCase& minimal) {
  std::vector<Part> parts;
  const bool invalid = has_invalid_call(minimal.c);
  const bool with_numbers = !invalid && !fails_rarely(minimal.c);
  for (std::size_t i = 0; i < minimal.c.ops.size(); ++i) {
    const Op& op = minimal.c.ops[i];
    if (invalid && !op.is_invalid()) continue;
    parts.push_back(part_for(op, op, minimal.plan.facts[i].relations, with_numbers));
  }
  return from_parts(std::move(parts));
}

Trigger Trigger::of(const PlannedCase& minimal, const PlannedCase& original) {
  std::vector<Part> parts;
  const bool invalid = has_invalid_call(minimal.c);
  const bool with_numbers = !invalid && !fails_rarely(minimal.c);
  for (std::size_t i = 0; i < minimal.c.ops.size(); ++i) {
    const Op& op = minimal.c.ops[i];
    if (op.origin == 0 || op.origin > original.c.ops.size()) continue;
    if (invalid && !op.is_invalid()) continue;
    const auto relations = static_cast<u8>(minimal.plan.facts[i].relations &
                                           original.plan.facts[op.origin - 1].relations);
    parts.push_back(part_for(op, original.c.ops[op.origin - 1], relations, with_numbers));
  }
  return from_parts(std::move(parts));
}

Trigger Trigger::of_call(const PlannedCase& original, std::size_t op) {
  const Op& call = original.c.ops[op];
  Op bare(*call.kind);
  bare.set_if_present(&field::invalid, call.mistake());
  const u8 relations = original.plan.facts[op].relations & (on_sub_buffer | same_buffer);
  return {{part_for(bare, bare, call.is_invalid() ? 0 : relations, false)}};
}

}  // namespace clstress
