#pragma once

#include "core/worker/protocol.hpp"

// Views of the reach counters.
namespace clstress {

// The coordinates of a cell other than its operation.
struct ReachAxis {
  std::string_view name;
  std::span<const std::string_view> values;
  std::size_t reach::Cell::* coordinate;
};
std::span<const ReachAxis> reach_axes();

// Of the cells that can occur, how many have been reached, and how often.
struct Coverage {
  u64 possible = 0;
  u64 reached = 0;
  u64 commands = 0;
};
Coverage total_coverage(std::span<const u64> counts);
Coverage coverage_of(std::span<const u64> counts, std::size_t op, const ReachAxis& axis,
                     std::size_t value);

// Each operation never done, and each single condition that an operation never met.
std::vector<std::string> never_reached(std::span<const u64> counts);

// What was carried out of one family's operations.
struct FamilyReach {
  std::string_view name;
  reach::OperationCount total;
  std::vector<std::string_view> never;
};
std::vector<FamilyReach> reach_by_family(
    const std::map<std::string, reach::OperationCount>& counts);

Json reach_to_json(std::span<const u64> counts);
std::vector<u64> reach_from_json(const Json& json);

}  // namespace clstress
