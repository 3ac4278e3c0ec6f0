// Passes that say the same in a simpler way, which changes several fields at once.
#include "core/ops/ops.hpp"
#include "core/ops/rect.hpp"
#include "core/reduce/edits.hpp"
#include "core/reduce/reducer.hpp"

namespace clstress {
namespace {

void simplify_origin(Reducer& reducer, std::size_t index, const field::Side& side) {
  const Op op = reducer.best().ops[index];
  const auto move_to = [&](u64 x, u64 y) {
    return reducer.attempt_edit(
        [&](Case& c) { c.ops[index].set(side.x, x).set(side.y, y).set(side.z, 0); });
  };
  const Rect rect = rect_of(op, side);
  if (op[side.y] + op[side.z] == 0 || rect.row_pitch() == 0 || move_to(rect.begin(), 0)) return;
  move_to(op[side.x], op[side.y] + op[side.z] * (rect.slice_pitch() / rect.row_pitch()));
}

// Slices become rows: in place of the rows that there were, or as well as them.
void flatten(Reducer& reducer, std::size_t index) {
  const Op op = reducer.best().ops[index];
  if (op[field::depth] <= 1) return;
  for (const bool keep_stride : {false, true}) {
    if (reducer.attempt_edit([&](Case& c) {
          Op& flat = c.ops[index];
          flat.set(field::depth, 1);
          flat.set(field::height, op[field::depth] * (keep_stride ? 1 : op[field::height]));
          for (const field::Side* side : {&field::src_side, &field::dst_side}) {
            if (keep_stride) flat.set(side->row_pitch, op[side->slice_pitch]);
            flat.set(side->slice_pitch, 0);
          }
        })) {
      return;
    }
  }
}

}  // namespace

void pass::simplify_rectangles(Reducer& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Op& op = reducer.best().ops[i];
    if (!op.has(field::width) || op[field::invalid] != 0) continue;
    simplify_origin(reducer, i, field::src_side);
    simplify_origin(reducer, i, field::dst_side);
    flatten(reducer, i);
  }
}

// What matters about one axis may matter about any.
void pass::drop_axes(Reducer& reducer) {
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

// A buffer has its contents either from its creation or from a command, and a sub-buffer has its
// flags either of its own or from its parent.
void pass::settle_at_creation(Reducer& reducer) {
  const std::vector<Op>& ops = reducer.best().ops;
  for (std::size_t i = 0; i < ops.size() && ops.size() <= short_case; ++i) {
    if (!ops[i].is(op::buffer)) continue;
    const Op buffer = ops[i];
    const auto alloc = buffer.as<Alloc>(field::alloc);
    for (std::size_t user = i + 1; user < ops.size(); ++user) {
      const bool child = ops[user][field::parent] == buffer[field::new_buffer];
      for (const Field* flag : {&field::access, &field::host}) {
        if (!child || ops[i][*flag] == 0) continue;
        reducer.attempt_edit([&](Case& c) {
          c.ops[user].set(*flag, c.ops[i][*flag]);
          c.ops[i].set(*flag, 0);
        });
      }
      if (alloc != Alloc::alloc || !ops[user].has(field::seed) || !is_command(*ops[user].kind))
        continue;
      if (reducer.attempt_edit([&](Case& c) {
            c.ops[i].set(field::alloc, Alloc::alloc_copy);
            erase_ops(c, user, 1, true);
          })) {
        break;
      }
    }
  }
}

// A vector of three is passed as one of four, but does not fill the same bytes.
void pass::widen_elements(Reducer& reducer) {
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
        grow_buffers(c, i, growth);
      });
    }
  }
}

}  // namespace clstress
