#include "core/model/reach.hpp"

#include <algorithm>

namespace clstress::reach {

std::span<const OpKind* const> operations() {
  static const std::vector<const OpKind*> kinds = [] {
    std::vector<const OpKind*> all(op_kinds().begin(), op_kinds().end());
    std::erase_if(all, [](const OpKind* kind) { return kind->reach == Reach::none; });
    if (all.size() > max_operations) throw InternalError("reach::max_operations is too low");
    return all;
  }();
  return kinds;
}

Cell cell_at(std::size_t index) {
  const auto take = [&](std::size_t radix) { return std::exchange(index, index / radix) % radix; };
  Cell cell{};
  cell.dependency = take(dependency_names.size());
  cell.alignment = take(alignment_names.size());
  cell.size = take(size_names.size());
  cell.alloc = take(alloc_count);
  cell.op = index;
  return cell;
}

std::size_t alloc_of(u32 mem_flags) {
  return static_cast<std::size_t>(
      std::ranges::find(alloc_choices, mem_flags & alloc_bits, &FlagChoice::flags) -
      alloc_choices.begin());
}

std::size_t size_class(u64 size) {
  constexpr std::array<u64, 4> bounds{16, 4 * KiB, 64 * KiB, MiB};
  return static_cast<std::size_t>(std::ranges::upper_bound(bounds, size) - bounds.begin());
}

std::size_t alignment_class(u64 offset) {
  return offset % (4 * KiB) == 0 ? 3 : offset % 128 == 0 ? 2 : offset % 2 == 0 ? 1 : 0;
}

void OperationCount::note_carried_out(const Facts& facts) {
  ++carried_out;
  recorded += (facts.relations & Relation::recorded) != 0 ? 1 : 0;
  threaded += (facts.relations & Relation::threaded) != 0 ? 1 : 0;
  on_second_device += facts.on_second_device ? 1 : 0;
}

OperationCount& OperationCount::operator+=(const OperationCount& more) {
  carried_out += more.carried_out;
  undecided += more.undecided;
  recorded += more.recorded;
  threaded += more.threaded;
  on_second_device += more.on_second_device;
  return *this;
}

void count(const Case& c, const Plan& plan, std::span<u32, cell_count> cells) {
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    const Facts& facts = plan.facts[i];
    const auto kind = std::ranges::find(operations(), c.ops[i].kind);
    if (!facts.command || kind == operations().end()) continue;
    auto index = static_cast<std::size_t>(kind - operations().begin());
    index = index * alloc_count + alloc_of(facts.mem_flags);
    index = index * size_names.size() + size_class(facts.size);
    index = index * alignment_names.size() + alignment_class(facts.offset);
    ++cells[index * dependency_names.size() + static_cast<std::size_t>(facts.dependency)];
  }
}

}  // namespace clstress::reach
