#include "fuzz/feedback.hpp"

#include <bit>

#include "core/model/reach.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

u64 mix(u64 a, u64 b) { return ((a ^ a >> 32) + b + 1) * 0x9E3779B97F4A7C15U; }

// Three classes per factor of 64, and how round the number is.
u64 magnitude(u64 value) { return static_cast<u64>(std::bit_width(value) + 2) / 3; }
u64 roundness(u64 value) { return value == 0 ? 4 : reach::alignment_class(value); }

// The conditions under which a command ran, each with only a few values.
class Traits {
 public:
  Traits(const Op& op, const Facts& facts) {
    if (facts.size != 0) {
      add(magnitude(facts.size));
      add(roundness(facts.size) * 2 + (facts.to_the_end ? 1 : 0));
      add(roundness(facts.offset) * 2 + (facts.offset >= 64 * KiB ? 1 : 0));
    }
    if (facts.mem_flags != 0 || facts.size != 0) add(facts.mem_flags & alloc_bits);
    if (op.has(field::src)) add(facts.other_flags & alloc_bits);
    add(facts.relations & ~across_queues);
    if (is_command(*op.kind)) {
      add(static_cast<u64>(facts.dependency) * 4 + std::min<u64>(magnitude(op.events.size()), 3));
      add(facts.queue_properties);
    }
    if (op.has(field::width)) {
      add((op[field::height] > 1 ? 1 : 0) + (op[field::depth] > 1 ? 2 : 0));
      add(side(op, field::src_side));
      add(side(op, field::dst_side));
    }
    op.each([&](const Field& field, u64 value) {
      const bool flags = &field == &field::alloc || &field == &field::local;
      if (&field == &field::type) {
        add(std::bit_width(element_types[value].size()));
      } else if (&field == &field::skew) {
        add(value % 16 != 0 ? 1 : 0);
      } else if (&field == &field::style) {
        add(value >= static_cast<u64>(Style::runs) ? 1 : 0);
      } else if ((field.type == FieldType::choice && !flags && &field != &field::invalid) ||
                 field.type == FieldType::setting) {
        add(std::min<u64>(value, 256));
      }
    });
  }

  [[nodiscard]] std::span<const u64> all() const { return std::span(values_).first(count_); }

 private:
  static u64 side(const Op& op, const field::Side& fields) {
    return (op[fields.row_pitch] != 0 ? 1 : 0) + (op[fields.slice_pitch] != 0 ? 2 : 0) +
           (op[fields.y] + op[fields.z] != 0 ? 4 : 0);
  }
  void add(u64 value) {
    values_.at(count_) = mix(count_, value << 8);
    ++count_;
  }

  std::array<u64, 24> values_{};
  std::size_t count_ = 0;
};

}  // namespace

void mark_features(const Case& c, const Plan& plan, std::span<u8, feature_count> counters) {
  const auto mark = [&](u64 hash) { counters[hash >> (64 - std::countr_zero(feature_count))] = 1; };
  std::vector<u64> last_on_buffer(plan.slots.size() + c.ops.size());
  u64 previous = 0;
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    const Op& op = c.ops[i];
    const Facts& facts = plan.facts[i];
    const u64 kind = mix(op_index(*op.kind), op[field::invalid] << 8);
    mark(mix(mix(kind, std::exchange(previous, kind)), 0));
    for (const Field* operand : {&field::buffer, &field::src, &field::dst}) {
      if (op[*operand] == 0) continue;
      const u64 before = std::exchange(last_on_buffer[op[*operand] % last_on_buffer.size()], kind);
      mark(mix(mix(kind, before), 1 + static_cast<u64>(facts.dependency)));
    }
    if (op[field::invalid] != 0) {
      mark(mix(kind, 64 + facts.relations));
      continue;
    }
    mark(mix(kind, facts.mem_flags << 8));
    const Traits traits(op, facts);
    const std::span<const u64> all = traits.all();
    for (std::size_t a = 0; a < all.size(); ++a) {
      for (std::size_t b = a; b < all.size(); ++b) {
        const u64 pair = mix(mix(kind, all[a]), all[b]);
        for (std::size_t third = b; third < all.size(); ++third) mark(mix(pair, all[third]));
      }
    }
  }
}

}  // namespace clstress
