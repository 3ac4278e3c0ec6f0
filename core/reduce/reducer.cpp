#include "core/reduce/reducer.hpp"

#include <bit>

#include "core/case/text.hpp"
#include "core/ops/ops.hpp"
#include "core/reduce/edits.hpp"

namespace clstress {
namespace {

using Pass = void (*)(Reducer&);

// A group runs only when those before it have nothing more to offer. The last is quadratic.
constexpr std::array cheap_passes{pass::delete_chunks, pass::shorten_wait_lists,
                                  pass::merge_objects, pass::reset_choices};
constexpr std::array structural_passes{
    pass::read_explicitly,        pass::mend_invalid_calls, pass::rearrange,
    pass::use_simpler_operations, pass::move_commands,      pass::delete_pairs,
    pass::merge_commands,         pass::hold_directly,      pass::wait_on_the_host,
    pass::settle_at_creation,     pass::separate_buffers};
constexpr std::array number_passes{pass::lower_numbers};
constexpr std::array joint_passes{pass::simplify_rectangles, pass::drop_axes, pass::widen_elements,
                                  pass::reset_with_other_bytes, pass::lower_numbers_together};
constexpr std::array<std::span<const Pass>, 4> pass_groups{cheap_passes, structural_passes,
                                                           number_passes, joint_passes};

// Of the values that make a sum wrap, SIZE_MAX is the simplest.
u64 rank(u64 value) { return value >> 63 == 0 ? value : ~value | u64{1} << 63; }

}  // namespace

std::vector<u64> complexity(const Case& c, const Plan& plan) {
  // Buffers count for less than other operations: two plain buffers are simpler than one that is
  // both source and destination. A finish counts for less still, since every case ends with one.
  enum : u8 {
    defects,
    sparse_buffers,
    operations,
    kinds,
    relations,
    buffers,
    settings,
    words,
    late_fields,
    finishes,
    disorder,
    totals
  };
  std::vector<u64> key(totals);
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    const Op& op = c.ops[i];
    const u8 counted = op.is(op::buffer) ? buffers : op.is(op::finish) ? finishes : operations;
    ++key[counted];
    if (counted == operations) key[kinds] += op_index(*op.kind);
    key[relations] += std::popcount(plan.facts[i].relations);
    key[defects] += op[field::invalid];
    key[sparse_buffers] += is_sparse(op) ? 1 : 0;
    key[settings] += op.events.size();
    if (i > 0 && creates_from_nothing(op) && !creates_from_nothing(c.ops[i - 1])) ++key[disorder];
    op.each([&](const Field& field, u64 value) {
      const bool counts = field.type != FieldType::seed && !field.required;
      if (counts && value != field.simplest) ++key[settings];
      if (field.type == FieldType::choice) key[words] += value;
      // An origin is simplest in x, and a region in rows.
      if (counts && field.is_number() && value != field.simplest)
        key[late_fields] += static_cast<u64>(op.kind->position(field));
      key.push_back(rank(value));
    });
    key.insert(key.end(), op.events.begin(), op.events.end());
  }
  if (!std::ranges::is_sorted(buffers_by_first_use(c))) ++key[disorder];
  return key;
}

Reducer::Reducer(PlannedCase failing, DeviceInfo device, StillFails still_fails,
                 OutOfBudget out_of_budget)
    : best_(std::move(failing)),
      device_(std::move(device)),
      still_fails_(std::move(still_fails)),
      out_of_budget_(std::move(out_of_budget)) {
  prune(best_.c);
  best_.plan = lower(best_.c);
  complexity_ = complexity(best_.c, best_.plan);
}

bool Reducer::is_legal(const Case& candidate) const {
  if (out_of_budget_()) throw Spent{};
  const std::optional<Plan> plan = try_lower(candidate);
  return plan && lacking(device_, plan->needs).empty();
}

bool Reducer::attempt(Case candidate) {
  if (out_of_budget_()) throw Spent{};
  prune(candidate);
  std::optional<Plan> plan = try_lower(candidate);
  if (candidate.ops.empty() || !plan || !lacking(device_, plan->needs).empty()) return false;
  // A plainer case can be far slower, as when a sparse buffer of gigabytes gets contents, and every
  // later candidate would pay for it. The step is taken once the sizes have come down.
  constexpr u64 cheap_work = 64 * MiB;
  if (plan->work > std::max(4 * best_.plan.work, cheap_work)) return false;
  std::vector<u64> key = complexity(candidate, *plan);
  if (key >= complexity_) return false;
  if (!tried_.insert(std::hash<std::string>()(format_case(candidate))).second) return false;
  if (!still_fails_(candidate, *plan)) return false;
  best_ = {std::move(candidate), std::move(*plan)};
  complexity_ = std::move(key);
  ++improvements_;
  return true;
}

PlannedCase Reducer::reduce(std::size_t suspect) && {
  try {
    // Two long shots. After a crash each step needs a new worker, and each launch a new build.
    if (suspect < best_.c.ops.size()) pass::keep_only(*this, suspect);
    pass::delete_launches(*this);
    for (std::size_t group = 0; group < pass_groups.size() - (thrifty ? 1 : 0);) {
      const u64 before = improvements_;
      for (const Pass pass : pass_groups[group]) pass(*this);
      group = improvements_ == before ? group + 1 : 0;
    }
  } catch (const Spent&) {
    return std::move(best_);
  }
  return std::move(best_);
}

}  // namespace clstress
