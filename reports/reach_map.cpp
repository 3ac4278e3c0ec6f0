#include "reports/reach_map.hpp"

#include <format>
#include <sstream>

#include "core/schema/joined.hpp"

namespace clstress {
namespace {

using reach::cells_per_operation;

bool is_possible(const reach::Cell& cell) {
  const OpKind* kind = reach::operations()[cell.op];
  if (kind->reach == Reach::pointers) return cell.alloc == reach::alloc_of(0);
  // A whole object starts at its origin, and no device allows a finer one than this.
  return kind->reach != Reach::whole_objects || cell.alignment >= reach::alignment_class(128);
}

template <typename Wanted>
Coverage gather(std::span<const u64> counts, std::size_t first, std::size_t last, Wanted wanted) {
  Coverage coverage;
  for (std::size_t index = first; index < last; ++index) {
    const reach::Cell cell = reach::cell_at(index);
    if (!is_possible(cell) || !wanted(cell)) continue;
    ++coverage.possible;
    coverage.reached += counts[index] != 0 ? 1 : 0;
    coverage.commands += counts[index];
  }
  return coverage;
}

}  // namespace

std::span<const ReachAxis> reach_axes() {
  static constexpr std::array axes{
      ReachAxis{"flags", std::span(choices::alloc).first(alloc_count), &reach::Cell::alloc},
      ReachAxis{"size", reach::size_names, &reach::Cell::size},
      ReachAxis{"alignment", reach::alignment_names, &reach::Cell::alignment},
      ReachAxis{"dependency", dependency_names, &reach::Cell::dependency}};
  return axes;
}

Coverage total_coverage(std::span<const u64> counts) {
  return gather(counts, 0, reach::operations().size() * cells_per_operation,
                [](const reach::Cell&) { return true; });
}

Coverage coverage_of(std::span<const u64> counts, std::size_t op, const ReachAxis& axis,
                     std::size_t value) {
  return gather(counts, op * cells_per_operation, (op + 1) * cells_per_operation,
                [&](const reach::Cell& cell) { return cell.*axis.coordinate == value; });
}

std::vector<std::string> never_reached(std::span<const u64> counts) {
  std::vector<std::string> holes;
  for (std::size_t op = 0; op < reach::operations().size(); ++op) {
    const std::string_view name = reach::operations()[op]->name;
    const auto own = counts.subspan(op * cells_per_operation, cells_per_operation);
    if (std::ranges::max(own) == 0) {
      holes.emplace_back(name);
      continue;
    }
    for (const ReachAxis& axis : reach_axes()) {
      for (std::size_t value = 0; value < axis.values.size(); ++value) {
        const Coverage coverage = coverage_of(counts, op, axis, value);
        if (coverage.possible > 0 && coverage.reached == 0) {
          holes.push_back(std::format("{} {}={}", name, axis.name, axis.values[value]));
        }
      }
    }
  }
  return holes;
}

std::vector<FamilyReach> reach_by_family(
    const std::map<std::string, reach::OperationCount>& counts) {
  std::vector<FamilyReach> rows;
  for (const Family* family : families()) {
    FamilyReach& row = rows.emplace_back(name_of(*family));
    for (const OpKind* kind : family->operations) {
      const auto found = counts.find(std::string(kind->name));
      if (found != counts.end() && found->second.carried_out != 0) {
        row.total += found->second;
      } else {
        row.never.push_back(kind->name);
      }
    }
  }
  return rows;
}

Json reach_to_json(std::span<const u64> counts) {
  const Coverage total = total_coverage(counts);
  Json json{
      {"possible", total.possible}, {"reached", total.reached}, {"never", never_reached(counts)}};
  for (const ReachAxis& axis : reach_axes()) {
    json["axes"].push_back({{"name", axis.name}, {"values", axis.values}});
  }
  // One line per operation keeps thousands of counters from swamping the file.
  for (std::size_t op = 0; op < reach::operations().size(); ++op) {
    json["counts"][std::string(reach::operations()[op]->name)] =
        joined(counts.subspan(op * cells_per_operation, cells_per_operation), " ");
  }
  return json;
}

std::vector<u64> reach_from_json(const Json& json) {
  std::vector<u64> counts(reach::cell_count);
  for (std::size_t op = 0; op < reach::operations().size(); ++op) {
    std::istringstream line(
        json.at("counts").value(std::string(reach::operations()[op]->name), ""));
    for (u64& count : std::span(counts).subspan(op * cells_per_operation, cells_per_operation)) {
      line >> count;
    }
  }
  return counts;
}

}  // namespace clstress
