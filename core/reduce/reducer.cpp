#include "core/reduce/reducer.hpp"

#include <bit>

#include "core/case/text.hpp"
#include "core/reduce/passes.hpp"

namespace clstress {
namespace {

// Within a stage these come after the families' own.
constexpr auto general_passes = std::to_array<Pass>({
    {Pass::cheap, pass::delete_chunks},
    {Pass::cheap, pass::shorten_wait_lists},
    {Pass::cheap, pass::merge_objects},
    {Pass::cheap, pass::reset_choices},
    {Pass::structural, pass::rearrange},
    {Pass::structural, pass::move_commands},
    {Pass::structural, pass::delete_pairs},
    {Pass::structural, pass::merge_commands},
    {Pass::structural, pass::separate_operands},
    {Pass::structural, pass::store_at_creation},
    {Pass::numbers, pass::lower_numbers},
    {Pass::joint, pass::reset_with_other_bytes},
    {Pass::joint, pass::lower_numbers_together},
});

void run_stage(Reduction& reducer, int stage) {
  const auto run = [&](std::span<const Pass> passes) {
    for (const Pass& pass : passes) {
      if (pass.stage == stage) pass.run(reducer);
    }
  };
  for (const Family* family : families()) run(family->simpler_forms);
  run(general_passes);
}

// Of the values that make a sum wrap, SIZE_MAX is the simplest.
u64 rank(u64 value) { return value >> 63 == 0 ? value : ~value | u64{1} << 63; }

// What complexity() counts, before it lists the values.
// Usual operations count for less than others: two plain buffers are simpler than one that is
// both source and destination. Those that the end of a case implies count for less still.
enum Measure : u8 {
  mistaken,
  sparse_memory,
  telling_operations,
  kinds,
  related,
  usual,
  settings,
  choices_made,
  late_fields,
  implied,
  disorder,
  measures
};

}  // namespace

std::vector<u64> complexity(const Case& c, const Plan& plan) {
  std::vector<u64> key(measures);
  u64 seeds = 0;
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    const Op& op = c.ops[i];
    const u8 counted =
        std::array{telling_operations, usual, implied}[static_cast<u8>(op.kind->standing)];
    ++key[counted];
    if (counted == telling_operations) key[kinds] += op_index(*op.kind);
    key[related] += std::popcount(plan.facts[i].relations);
    key[mistaken] += op[field::invalid];
    key[sparse_memory] += plan.facts[i].sparse ? 1 : 0;
    key[settings] += op.events.size();
    if (i > 0 && creates_from_nothing(op) && !creates_from_nothing(c.ops[i - 1])) ++key[disorder];
    op.each([&](const Field& field, u64 value) {
      const bool counts = field.type != FieldType::seed && !field.required;
      if (counts && value != field.simplest) ++key[settings];
      if (field.type == FieldType::choice) key[choices_made] += value;
      // An origin is simplest in x, and a region in rows.
      if (counts && field.is_number() && value != field.simplest)
        key[late_fields] += static_cast<u64>(op.kind->position(field));
      // Seeds are simplest as 0, 1, 2 and so on, and not where two happen to be equal.
      key.push_back(field.type != FieldType::seed ? rank(value) : value == seeds++ ? 0 : value + 1);
    });
    key.append_range(op.events);
  }
  if (!std::ranges::is_sorted(allocations_by_first_use(c))) ++key[disorder];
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
  // Numbers that depend on each other, as where a product wraps, can go on falling for minutes.
  // Those of an invalid call describe no bug, and each try may cost a worker or a time-out.
  const bool numbers_only =
      std::ranges::equal(std::span(key).first(measures), std::span(complexity_).first(measures));
  const bool invalid = has_invalid_call(candidate);
  if (numbers_only && number_steps_ >= (invalid ? 48 : 400)) return false;
  if (!tried_.insert(std::hash<std::string>()(format_case(candidate))).second) return false;
  const bool fails = still_fails_(candidate, *plan);
  number_steps_ += numbers_only && (fails || invalid) ? 1 : 0;
  if (!fails) return false;
  best_ = {std::move(candidate), std::move(*plan)};
  complexity_ = std::move(key);
  ++improvements_;
  return true;
}

PlannedCase Reducer::reduce(std::size_t suspect) && {
  try {
    if (suspect < best_.c.ops.size()) pass::keep_only(*this, suspect);
    // Two numbers that must stay close would otherwise take turns, a step at a time.
    constexpr int rounds_one_by_one = 3;
    for (int stage = Pass::cheap, rounds = 0; stage <= (thrifty ? Pass::numbers : Pass::joint);) {
      const u64 before = improvements_;
      if (stage == Pass::numbers && ++rounds > rounds_one_by_one)
        pass::lower_numbers_together(*this);
      run_stage(*this, stage);
      stage = improvements_ == before ? stage + 1 : Pass::cheap;
    }
  } catch (const Spent&) {
    return std::move(best_);
  }
  return std::move(best_);
}

}  // namespace clstress
