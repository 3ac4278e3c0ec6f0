#pragma once

#include "core/case/case.hpp"
#include "core/model/memory_flags.hpp"
#include "core/plan/plan.hpp"

// What the cases have reached: operation x allocation flags x size x alignment x dependency.
namespace clstress::reach {

inline constexpr auto size_names = words("1-15", "16-4K", "4K-64K", "64K-1M", "1M-");
inline constexpr auto alignment_names = words("odd", "2-64", "128-2K", "page");

struct Cell {
  std::size_t op, alloc, size, alignment, dependency;
};

// The commands on memory, which are the ones that have all five coordinates.
std::span<const OpKind* const> operations();
inline constexpr std::size_t max_operations = 40;
inline constexpr std::size_t cells_per_operation =
    alloc_count * size_names.size() * alignment_names.size() * dependency_names.size();
inline constexpr std::size_t cell_count = max_operations * cells_per_operation;

Cell cell_at(std::size_t index);
std::size_t alloc_of(u32 mem_flags);
std::size_t size_class(u64 size);
std::size_t alignment_class(u64 offset);

// How often the driver carried out one kind of operation, and in what setting.
struct OperationCount {
  u64 carried_out = 0;
  u64 undecided = 0;  // tried, in a case that had no verdict
  u64 recorded = 0;
  u64 threaded = 0;
  u64 on_second_device = 0;

  void note_carried_out(const Facts& facts);
  OperationCount& operator+=(const OperationCount& more);
};

void count(const Case& c, const Plan& plan, std::span<u32, cell_count> cells);

}  // namespace clstress::reach
