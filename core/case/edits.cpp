#include "core/case/edits.hpp"

#include <algorithm>

namespace clstress {

bool has_invalid_call(const Case& c) { return std::ranges::any_of(c.ops, &Op::is_invalid); }

Id created_by(const Op& op) {
  const std::span fields = op.kind->fields;
  return !fields.empty() && fields[0]->type == FieldType::definition ? op.id(*fields[0]) : 0;
}

const Op* definition_of(const Case& c, Id id) {
  const auto found = std::ranges::find_if(
      c.ops, [&](const Op& op) { return created_by(op) == id || op[field::event] == id; });
  return id == 0 || found == c.ops.end() ? nullptr : &*found;
}

std::vector<Id> allocations_by_first_use(const Case& c) {
  std::vector<bool> unused(highest_id(c) + 1);
  std::vector<Id> order;
  for (const Op& op : c.ops) {
    if (op.kind->allocates()) unused[created_by(op)] = true;
    op.each([&](const Field& field, u64 id) {
      if (field.type != FieldType::reference || !unused[id]) return;
      unused[id] = false;
      order.push_back(static_cast<Id>(id));
    });
  }
  return order;
}

void erase_ops(Case& c, std::size_t first, std::size_t count, bool pass_waits_on) {
  for (std::size_t i = first; pass_waits_on && i < first + count; ++i) {
    const Id event = c.ops[i].id(field::event);
    for (std::size_t later = i + 1; event != 0 && later < c.ops.size(); ++later) {
      std::vector<Id>& waits = c.ops[later].events;
      if (const auto at = std::ranges::find(waits, event); at != waits.end()) {
        waits.insert(at, c.ops[i].events.begin(), c.ops[i].events.end());
      }
    }
  }
  c.ops.erase(c.ops.begin() + first, c.ops.begin() + first + count);
}

Op recast(const Op& op, const OpKind& kind) {
  Op other(kind);
  const auto take = [&](const Operand& to, const Operand& from) {
    other.set_if_present(to.object, op[from.object]).set_if_present(to.offset, op[from.offset]);
  };
  take(kind.source, op.kind->source);
  take(kind.operand(), op.kind->operand());
  if (op.kind->size != nullptr) other.set_if_present(kind.size, op[op.kind->size]);
  op.each([&](const Field& field, u64 value) { other.set_if_present(&field, value); });
  other.events = op.events;
  other.origin = op.origin;
  return other;
}

void grow_memory(Case& c, std::size_t index, u64 by) {
  for (Op& op : std::span(c.ops).first(index)) {
    if (op.kind->creates_memory()) op.set(*op.kind->size, op[op.kind->size] + by);
  }
}

}  // namespace clstress
