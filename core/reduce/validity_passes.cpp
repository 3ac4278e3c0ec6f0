// Passes that take a failure out of an unusual setting: an invalid call, or a sparse buffer.
#include "core/ops/ops.hpp"
#include "core/reduce/edits.hpp"
#include "core/reduce/reducer.hpp"

namespace clstress {
namespace {

// Rounds the call's numbers to what is legal, and makes every buffer large enough for them.
void make_valid(Case& c, std::size_t index) {
  Op& call = c.ops[index];
  const u64 unit = std::max<u64>(call[field::pattern], 1);
  if (call.as<Defect>(field::invalid) == Defect::overlap)
    call.set(field::dst_offset, call[field::src_offset] + call[field::size]);
  u64 reach = 1;
  call.set(field::invalid, Defect::none).each([&](const Field& field, u64& value) {
    if (!field.is_number() || field.type == FieldType::setting) return;
    value = (std::clamp(value, field.simplest, 128 * KiB) + unit - 1) / unit * unit;
    reach += value;
  });
  grow_buffers(c, index, 2 * reach);
  for (Op& op : c.ops) op.set(field::host, 0);
}

}  // namespace

void pass::mend_invalid_calls(Reducer& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const auto defect = reducer.best().ops[i].as<Defect>(field::invalid);
    // A crash or hang may not care that the call is invalid.
    if (defect == Defect::none || reducer.attempt_edit([&](Case& c) { make_valid(c, i); }))
      continue;
    // A bounds check that is missing or too narrow does not need the sum to wrap.
    for (const int bits : {16, 32, 60}) {
      if (defect != Defect::wrap) break;
      reducer.attempt_edit([&](Case& c) {
        c.ops[i].set(field::invalid, Defect::range).each([&](const Field& field, u64& value) {
          if (field.is_number() && value >> 60 != 0) value &= (u64{1} << bits) - 1;
        });
      });
    }
  }
}

void pass::read_explicitly(Reducer& reducer) {
  // The end of a case reads just the written part of a sparse buffer, so a bug in reading there
  // looks like one in whatever wrote it.
  for (std::size_t i = 0;
       i < reducer.best().ops.size() && std::ranges::any_of(reducer.best().ops, is_sparse); ++i) {
    const Facts facts = reducer.best_plan().facts[i];
    const Id target =
        reducer.best().ops[i].id(field::buffer) + reducer.best().ops[i].id(field::dst);
    if (!facts.command || target == 0) continue;
    reducer.attempt_edit([&](Case& c) {
      const u64 offset = facts.offset % (largest_whole_read / 2);
      c.ops[i] = Op(op::read, {{field::buffer, target},
                               {field::offset, offset},
                               {field::size, facts.size},
                               {field::blocking, true}});
      for (Op& op : c.ops) {
        if (is_sparse(op))
          op.set(field::size, offset + facts.size + 1).set(field::alloc, Alloc::copy);
      }
    });
  }
}

}  // namespace clstress
