#include "core/api/kernel/simpler.hpp"

#include "core/api/kernel/kernel.hpp"

namespace clstress {

// What matters about one axis may matter about any.
void pass::drop_axes(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Op op = reducer.best().ops[i];
    const u64 dimensions = op[field::dimensions];
    for (u64 gone = 0; dimensions > 1 && gone < dimensions; ++gone) {
      Op flatter = op;
      flatter.set(field::dimensions, dimensions - 1);
      for (const auto* axes : {&field::global_size, &field::local_size, &field::global_offset}) {
        for (u64 d = gone; d < dimensions; ++d)
          flatter.set((*axes)[d], d + 1 < dimensions ? op[(*axes)[d + 1]] : (*axes)[d].simplest);
      }
      if (reducer.attempt_edit([&](Case& c) { c.ops[i] = flatter; })) break;
    }
  }
}

// A vector of three is passed as one of four, but does not fill the same bytes.
void pass::widen_elements(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    for (u64 simpler = 0; simpler < reducer.best().ops[i][field::type]; ++simpler) {
      const ElementType& from = element_types[reducer.best().ops[i][field::type]];
      const ElementType& to = element_types[simpler];
      if (from.width != 3 || to.size() != from.argument_size()) continue;
      reducer.attempt_edit([&](Case& c) {
        u64 growth = 0;
        c.ops[i].set(field::type, simpler).each([&](const Field& field, u64& value) {
          if (field.type != FieldType::size && field.type != FieldType::offset) return;
          growth += value / 3;
          value += value / 3;
        });
        grow_memory(c, i, growth);
      });
    }
  }
}

bool theory::range_is_wrong(const Case& c, const Symptom& symptom, const Trial& trial) {
  if (symptom != Symptom{FailureKind::wrong_data, "contents"}) return false;
  return std::ranges::any_of(c.ops, [&](const Op& op) {
    if (!op.has(field::type)) return false;
    const u64 count = op[field::size] / op.unit();
    const u64 local = op[field::local_size[0]];
    Op probe(op::ndrange, {{field::global_size[0], (count + local - 1) / local * local},
                           {field::local_size[0], local},
                           {field::local, op[field::local]}});
    probe.origin = op.origin;
    return offer({{probe}}, FailureKind::wrong_data, trial);
  });
}

}  // namespace clstress
