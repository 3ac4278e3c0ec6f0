#include "core/case/case.hpp"

#include <algorithm>
#include <format>

namespace clstress {

Op::Op(const OpKind& op_kind, std::initializer_list<Setting> settings) : kind(&op_kind) {
  each([](const Field& field, u64& value) { value = field.simplest; });
  for (const Setting& setting : settings) set(*setting.field, setting.value);
}

std::size_t Op::position_of(const Field& field) const {
  const int at = kind->position(field);
  if (at < 0) throw InternalError(std::format("{} has no field {}", kind->name, field.name));
  return static_cast<std::size_t>(at);
}

Id Op::defines(const ObjectKind& object) const {
  Id defined = 0;
  each([&](const Field& field, u64 value) {
    if (field.type == FieldType::definition && field.object == &object)
      defined = static_cast<Id>(value);
  });
  return defined;
}

Id highest_id(const Case& c) {
  Id highest = 0;
  for (const Op& op : c.ops) {
    op.each([&](const Field& field, u64 value) {
      if (field.is_object()) highest = std::max(highest, static_cast<Id>(value));
    });
    for (const Id event : op.events) highest = std::max(highest, event);
  }
  return highest;
}

void append(Case& head, const Case& tail) {
  const Id shift = highest_id(head);
  for (Op op : tail.ops) {
    op.each([&](const Field& field, u64& value) {
      if (field.is_object() && value != 0) value += shift;
    });
    for (Id& event : op.events) event += shift;
    head.ops.push_back(std::move(op));
  }
}

void substitute(Case& c, Id from, Id to) {
  for (Op& op : c.ops) {
    op.each([&](const Field& field, u64& value) {
      if (field.type == FieldType::reference && value == from) value = to;
    });
    std::ranges::replace(op.events, from, to);
  }
}

void prune(Case& c) {
  std::vector<Id> renamed(highest_id(c) + 1);
  Id next = 1;
  std::vector<Op> kept;
  kept.reserve(c.ops.size());
  for (Op& op : c.ops) {
    for (Id& event : op.events) event = renamed[event];
    std::erase(op.events, 0);
    bool whole = true;
    op.each([&](const Field& field, u64& value) {
      if (field.type == FieldType::reference) value = renamed[value];
      if (field.type == FieldType::reference && field.required && value == 0) whole = false;
      if (field.type == FieldType::events && field.required && op.events.empty()) whole = false;
    });
    if (!whole) continue;
    op.each([&](const Field& field, u64& value) {
      if (field.type == FieldType::definition && value != 0) value = renamed[value] = next++;
    });
    kept.push_back(std::move(op));
  }
  c.ops = std::move(kept);
}

}  // namespace clstress
