#include "fuzz/traits.hpp"

#include <bit>
#include <ranges>

#include "core/model/reach.hpp"

namespace clstress {
namespace {

constexpr u64 page = 4 * KiB;

// One value from several yes-or-no answers.
template <typename... Bools>
u64 bits(Bools... answers) {
  u64 value = 0;
  ((value = value * 2 + (answers ? 1 : 0)), ...);
  return value;
}

u64 class_of(u64 value, std::initializer_list<u64> bounds) {
  return static_cast<u64>(std::ranges::upper_bound(bounds, value) - bounds.begin());
}
u64 roundness(u64 value) {
  return value == 0 ? 0 : 1 + class_of(std::countr_zero(value), {2, 4, 12});
}

}  // namespace

Traits::Traits(const Candidate& candidate)
    : model_(candidate.model),
      before_(candidate.before),
      op_(candidate.op),
      kind_(op_index(*op_.kind) << 8 | op_[field::invalid]) {
  add(1);  // its kind alone
  // A mistake makes most of a call's arguments moot.
  if (op_.is_invalid()) {
    const Operand& operand = op_.kind->operand();
    const Memory* memory = model_.find<Memory>(static_cast<Id>(op_[operand.object]));
    add(bits(memory != nullptr && memory->parent != 0));
    add(roundness(op_[operand.offset]));
    return;
  }
  add_fields();
  add_objects();
  if (is_command(*op_.kind)) add_ordering();
}

void Traits::add(u64 value) {
  const u64 key = (kind_ << 24 | place_++ << 16 | value) * 0x9E3779B97F4A7C15U;
  if (value == 0) return;
  hashes_.at(count_++) = (key ^ key >> 29) * 0xBF58476D1CE4E5B9U;
}

void Traits::add_fields() {
  const OpKind& kind = *op_.kind;
  bytes_ = op_[kind.size];
  op_.each([&](const Field& field, u64 value) {
    if (&field == kind.element) {
      add(std::bit_width(op_.unit()));
    } else if (&field == &field::skew) {
      add(bits(value % 4 != 0, value % 64 != 0));
    } else if (&field == &field::style) {
      add(class_of(value, {static_cast<u64>(Style::runs), static_cast<u64>(Style::runs) + 1}));
    } else if (&field == kind.size) {
      add(roundness(value));
    } else if (field.is_setting() || field.type == FieldType::choice) {
      add(std::min<u64>(value, 256));
    } else if (field.is_number() && &field != kind.source.offset && &field != kind.target.offset) {
      add(bits(value != field.simplest));
      if (field.type == FieldType::extent) bytes_ *= value;
    }
  });
  add(reach::size_class(bytes_));
}

// The kind of the latest operation that named the object.
u64 Traits::last_use(Id id) const {
  for (const Op& op : std::views::reverse(before_)) {
    bool names = id == 0 && op.has(field::queue) && op[field::queue] == 0;
    op.each([&](const Field& field, u64 value) {
      names |= id != 0 && value == id && field.is_object();
    });
    if (names) return op_index(*op.kind) + 1;
  }
  return 0;
}

void Traits::add_memory(const Memory& buffer, u64 offset, u64 size) {
  add(bits(buffer.parent != 0, buffer.origin != 0));
  add(buffer.flags & alloc_bits);
  add(last_use(buffer.id));
  if (size == 0) return;
  const u64 start = buffer.origin + offset;
  add(roundness(offset));
  add(bits(start / page != (start + size - 1) / page, offset >= 64 * KiB));
  add(bits(offset + size == buffer.size));
}

void Traits::add_event(const Event& event) {
  add(event.type - CL_COMMAND_NDRANGE_KERNEL);
  add(event.past.gates != 0 ? 0 : model_.is_complete(event) ? 1 : 2);
  add(model_.find<Queue>(event.queue)->properties);
  add(last_use(event.id));
}

void Traits::add_objects() {
  const OpKind& kind = *op_.kind;
  const Memory* first = nullptr;
  op_.each([&](const Field& field, u64 value) {
    if (field.type == FieldType::events && field.required && !op_.events.empty()) {
      add(class_of(op_.events.size(), {2, 3, 9}));
      for (const Id id : {op_.events.front(), op_.events.back()}) {
        if (const Event* event = model_.find<Event>(id)) add_event(*event);
      }
    }
    if (field.type != FieldType::reference) return;
    const auto id = static_cast<Id>(value);
    if (const Event* event = model_.find<Event>(id)) add_event(*event);
    if (const Mapping* mapping = model_.find<Mapping>(id)) {
      add(mapping->flags);
      add(reach::size_class(mapping->size));
      add_memory(model_.memory_of(*mapping), mapping->offset, mapping->size);
    }
    const Memory* memory = model_.find<Memory>(id);
    if (memory == nullptr) return;
    const Operand& operand = &field == kind.source.object ? kind.source : kind.operand();
    add_memory(*memory, op_[operand.offset], op_[kind.size]);
    if (first == nullptr) {
      first = memory;
      add(bits(!model_.storage(*memory).mappings.empty()));
    } else {
      add(bits(first->storage == memory->storage, first == memory));
    }
  });
}

void Traits::add_ordering() {
  const Id queue = op_.id(field::queue);
  bool held = false;
  bool user = false;
  bool own = false;
  bool other = false;
  bool unordered = false;
  for (const Id id : op_.events) {
    const Event* event = model_.find<Event>(id);
    if (event == nullptr) continue;
    held |= event->past.gates != 0;
    (event->is_user() ? user : event->queue == queue ? own : other) = true;
    unordered |= !model_.find<Queue>(event->queue)->in_order();
  }
  const Queue* target = model_.find<Queue>(queue);
  add(target != nullptr ? target->properties : 0);
  add(bits(op_[field::event] != 0));
  add(class_of(op_.events.size(), {1, 2, 4, 17}));
  add(bits(held, user));
  add(bits(own, other, unordered));
}

}  // namespace clstress
