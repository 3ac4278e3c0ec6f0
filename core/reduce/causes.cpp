// Rewrites that lead the different symptoms of one bug to the same minimal case.
#include "core/ops/ops.hpp"
#include "core/reduce/reducer.hpp"

namespace clstress {
namespace {

constexpr std::size_t most_operations_to_gate = 64;

Case gated(Case c, std::size_t held, std::size_t watched) {
  c.ops.erase(c.ops.begin() + watched + 1, c.ops.end());
  const Id gate = highest_id(c) + 1;
  Op& observer = c.ops[watched];
  if (observer[field::event] + observer[field::invalid] == 0) observer.set(field::event, gate + 1);
  c.ops[held].events.push_back(gate);
  // Nothing may block from here on.
  const auto later = c.ops.begin() + held;
  std::for_each(later, c.ops.end(), [](Op& op) { op.set(field::blocking, false); });
  c.ops.erase(std::remove_if(later, c.ops.end(),
                             [](const Op& op) {
                               return op.is(op::finish) || op.is(op::wait) || op.is(op::release);
                             }),
              c.ops.end());
  c.ops.insert(c.ops.begin(), Op(op::user_event, {{field::new_event, gate}}));
  return c;
}

// Rounds the call's numbers to what is legal, and makes every buffer large enough for them.
void make_valid(Case& c, std::size_t index) {
  Op& call = c.ops[index];
  const u64 unit = std::max<u64>(call[field::pattern], 1);
  u64 reach = 1;
  call.set(field::invalid, Defect::none).each([&](const Field& field, u64& value) {
    if (!field.is_number() || field.type == FieldType::setting) return;
    value = (std::clamp(value, field.simplest, 128 * KiB) + unit - 1) / unit * unit;
    reach += value;
  });
  for (Op& op : std::span(c.ops).first(index)) {
    if (op.has(field::new_buffer))
      op.set(field::size, op[field::size] + 2 * reach).set(field::host, 0);
  }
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

std::vector<Case> gated_variants(const Case& c) {
  std::vector<Case> variants;
  for (std::size_t held = 0; held < c.ops.size() && c.ops.size() <= most_operations_to_gate;
       ++held) {
    for (std::size_t watched = held; watched < c.ops.size(); ++watched) {
      if (is_command(*c.ops[held].kind) && is_command(*c.ops[watched].kind))
        variants.push_back(gated(c, held, watched));
    }
  }
  return variants;
}

}  // namespace clstress
