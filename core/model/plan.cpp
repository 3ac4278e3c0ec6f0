#include "core/model/plan.hpp"

namespace clstress {

std::vector<std::string> slot_names(const Plan& plan) {
  constexpr auto named = words("", "q", "b", "e", "", "m", "", "");
  constexpr auto unnamed = words("", "", "report", "marker", "kernel", "", "host", "call");
  std::array<std::array<u32, named.size()>, 2> counts{};
  std::vector<std::string> names{"NULL", "main_queue"};
  for (const SlotInfo& slot : std::span(plan.slots).subspan(names.size())) {
    const auto kind = static_cast<std::size_t>(slot.kind);
    const bool of_case = slot.id != 0;
    names.push_back(std::string((of_case ? named : unnamed)[kind]) +
                    std::to_string(counts[of_case ? 1 : 0][kind]++));
  }
  return names;
}

}  // namespace clstress
