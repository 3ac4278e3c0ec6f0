#include "core/reduce/edits.hpp"

#include <algorithm>

#include "core/model/model.hpp"
#include "core/ops/ops.hpp"

namespace clstress {

bool creates_from_nothing(const Op& op) {
  return op.is(op::buffer) || op.is(op::queue) || op.is(op::user_event);
}

std::vector<Id> buffers_by_first_use(const Case& c) {
  std::vector<bool> unused(highest_id(c) + 1);
  std::vector<Id> order;
  for (const Op& op : c.ops) {
    if (op.is(op::buffer)) unused[op[field::new_buffer]] = true;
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

Case legal_part(const Case& c) {
  Model model;
  Case kept;
  for (const Op& op : c.ops) {
    try {
      model.apply(op);
      kept.ops.push_back(op);
    } catch (const Illegal&) {
      continue;
    }
  }
  return kept;
}

void finish_after(Case& c, std::size_t index) {
  const Op finish(op::finish, {{field::queue, c.ops[index][field::queue]}});
  c.ops.insert(c.ops.begin() + index + 1, finish);
}

u64 pack_ranges(Case& c, Id buffer) {
  constexpr u64 widest_element = 128;
  u64 end = 0;
  for (Op& op : c.ops) {
    if (op.id(field::buffer) != buffer || !op.has(field::offset)) continue;
    op.set(field::offset, (end + widest_element - 1) / widest_element * widest_element);
    end = op[field::offset] + op[field::size];
  }
  return end;
}

void grow_buffers(Case& c, std::size_t index, u64 by) {
  for (Op& op : std::span(c.ops).first(index)) {
    if (op.has(field::new_buffer)) op.set(field::size, op[field::size] + by);
  }
}

}  // namespace clstress
