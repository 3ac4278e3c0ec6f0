#include "core/reduce/steering.hpp"

#include <bit>
#include <ranges>

#include "core/reduce/edits.hpp"

namespace clstress {
namespace {

// A shorter case is about the very operation that would be taken out.
constexpr std::size_t shortest_to_cut = 12;

bool applies(const Detour& detour, const Case& c, const Plan& plan, u64 luck) {
  const u64 spread = luck * 0x9E3779B97F4A7C15U >> 32;
  return spread % detour.one_in != 0 && detour.trigger.matches(c, plan);
}

// The part that a case loses least by: the most particular, unless others work on what it creates.
const Trigger::Part& dispensable_part(const Trigger& trigger) {
  return *std::ranges::max_element(
      std::views::reverse(trigger.parts), {}, [](const Trigger::Part& part) {
        return std::pair(!creates_from_nothing(Op(*op_kinds()[part.kind])),
                         part.conditions.size() + std::popcount(part.relations));
      });
}

}  // namespace

bool is_steered_away(std::span<const Detour> detours, const Case& c, const Plan& plan, u64 luck) {
  return std::ranges::any_of(detours,
                             [&](const Detour& detour) { return applies(detour, c, plan, luck); });
}

bool steer_around(std::span<const Detour> detours, PlannedCase& planned, u64 luck) {
  auto& [c, plan] = planned;
  if (c.ops.size() < shortest_to_cut || plan.disposable || has_invalid_call(c)) return false;
  std::vector<const Trigger::Part*> parts;
  for (const Detour& detour : detours) {
    if (applies(detour, c, plan, luck)) parts.push_back(&dispensable_part(detour.trigger));
  }
  if (parts.empty()) return false;
  for (std::size_t i = c.ops.size(); i-- > 0;) {
    const auto matches = [&](const Trigger::Part* part) {
      return part->matches(c.ops[i], plan.facts[i]);
    };
    if (std::ranges::any_of(parts, matches)) erase_ops(c, i, 1, true);
  }
  prune(c);
  if (std::optional<Plan> whole = try_lower(c)) {
    plan = std::move(*whole);
  } else {
    c = legal_part(c);
    plan = lower(c);
  }
  return true;
}

}  // namespace clstress
