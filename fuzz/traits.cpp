#include "fuzz/traits.hpp"

#include <bit>
#include <ranges>

#include "core/ops/ops.hpp"
#include "core/ops/rect.hpp"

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
u64 magnitude(u64 size) { return class_of(size, {17, 257, page + 1, 64 * KiB + 1, MiB + 1}); }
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
  if (op_[field::invalid] != 0) {
    const Buffer* buffer = model_.find<Buffer>(op_.id(field::buffer) + op_.id(field::dst));
    add(buffer != nullptr && buffer->parent != 0 ? 1 : 0);
    add(roundness(op_[field::offset]));
    return;
  }
  add_fields();
  if (op_.has(field::width)) add_rectangle();
  if (op_.has(field::dimensions)) add_launch();
  add_objects();
  if (is_command(*op_.kind)) add_ordering();
}

void Traits::add(u64 value) {
  const u64 key = (kind_ << 24 | place_++ << 16 | value) * 0x9E3779B97F4A7C15U;
  if (value == 0) return;
  hashes_.at(count_++) = (key ^ key >> 29) * 0xBF58476D1CE4E5B9U;
}

void Traits::add_fields() {
  op_.each([&](const Field& field, u64 value) {
    if (&field == &field::type) {
      add(std::bit_width(element_types[value].size()));
    } else if (&field == &field::skew) {
      add(bits(value % 4 != 0, value % 64 != 0));
    } else if (&field == &field::style) {
      add(class_of(value, {static_cast<u64>(Style::runs), static_cast<u64>(Style::runs) + 1}));
    } else if (&field == &field::skip_front || &field == &field::skip_back ||
               &field == &field::also || &field == &field::since) {
      add(bits(value != 0));
    } else if (field.type == FieldType::setting ||
               (field.type == FieldType::choice && &field != &field::invalid)) {
      add(std::min<u64>(value, 256));
    }
  });
  if (!op_.is(op::buffer)) return;
  bytes_ = op_[field::size];
  add(magnitude(bytes_));
  add(roundness(bytes_));
}

void Traits::add_rectangle() {
  add(bits(op_[field::height] > 1, op_[field::depth] > 1));
  for (const field::Side* side : {&field::src_side, &field::dst_side}) {
    const Rect rect = rect_of(op_, *side);
    add(bits(rect.given_row_pitch != 0, rect.row_pitch() > rect.region[0]));
    add(bits(rect.given_slice_pitch != 0, rect.slice_pitch() > rect.row_pitch() * rect.region[1]));
    add(bits(rect.origin[1] != 0, rect.origin[2] != 0));
  }
  add(bits(op_[field::src_side.row_pitch] == op_[field::dst_side.row_pitch]));
}

void Traits::add_launch() {
  for (std::size_t d = 0; d < field::global_size.size(); ++d) {
    const u64 size = op_[field::global_size[d]];
    const u64 local = std::max<u64>(op_[field::local_size[d]], 1);
    add(class_of(size / local, {2, 8}) * 2 + size % 2);
    add(class_of(op_[field::global_offset[d]], {1, size, 64 * KiB}));
  }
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

void Traits::add_buffer(const Buffer& buffer, u64 offset, u64 size) {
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
  if (const Mapping* mapping = model_.find<Mapping>(op_.id(field::mapping))) {
    add(mapping->flags);
    add(magnitude(mapping->size));
    add_buffer(*model_.find<Buffer>(mapping->buffer), mapping->offset, mapping->size);
  }
  const Id object = op_.id(field::object) + op_.id(field::of_event);
  const Buffer* src = model_.find<Buffer>(op_.id(field::src));
  const Buffer* buffer = model_.find<Buffer>(op_.id(field::buffer) + op_.id(field::dst) +
                                             op_.id(field::parent) + object);
  if (const Event* event = model_.find<Event>(object)) add_event(*event);
  if (op_.is(op::wait) && !op_.events.empty()) {
    add(class_of(op_.events.size(), {2, 3, 9}));
    for (const Id id : {op_.events.front(), op_.events.back()}) {
      if (const Event* event = model_.find<Event>(id)) add_event(*event);
    }
  }
  if (buffer == nullptr) return;

  const u64 size = op_.has(field::size) ? op_[field::size] : 0;
  bytes_ = op_.has(field::width) ? rect_of(op_, field::src_side).bytes() : size;
  if (bytes_ != 0) {
    add(magnitude(bytes_));
    add(roundness(size + (op_.has(field::width) ? op_[field::width] : 0)));
  }
  add_buffer(*buffer, op_[field::offset] + op_[field::dst_offset], size);
  if (op_.is(op::map)) add(bits(!model_.storage(*buffer).mappings.empty()));
  if (src == nullptr) return;
  add(bits(src->storage == buffer->storage, src == buffer));
  add_buffer(*src, op_[field::src_offset], size);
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
