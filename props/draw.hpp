#pragma once

#include <rapidcheck/Random.h>

#include <initializer_list>

#include "core/schema/field.hpp"

namespace clstress {

struct Extent {
  u64 offset;
  u64 size;
};

// Random choices that lean to the edges where drivers go wrong.
class Draw {
 public:
  explicit Draw(const rc::Random& random) : random_(random) {}

  // From 0 to bound - 1, evenly.
  u64 below(u64 bound);
  u64 between(u64 low, u64 high) { return low + below(high - low + 1); }
  bool percent(u64 chance) { return below(100) < chance; }
  bool one_in(u64 count) { return below(count) == 0; }
  u64 seed() { return below(1'000'000); }
  // An index into `weights`.
  std::size_t weighted(std::span<const u32> weights);
  std::size_t weighted(std::initializer_list<u32> weights) { return weighted(std::span(weights)); }
  template <typename Items>
  auto pick(const Items& items) {
    return items[below(std::size(items))];
  }
  u64 pick(std::initializer_list<u64> items) { return pick(std::span(items)); }

  // From low to high: the ends, primes, and the neighbours of powers of two and of their multiples.
  // Every order of magnitude is about as likely, and the highest more so.
  u64 edge(u64 low, u64 high);
  // A stretch of [0, limit) whose offset and size are multiples of `unit`; limit >= unit.
  Extent extent(u64 limit, u64 unit = 1);
  // The offsets of two stretches of `size` in [0, limit) that share nothing; limit >= 2 * size.
  std::pair<u64, u64> apart(u64 limit, u64 size);
  // A distance from a page boundary that is a multiple of `alignment`.
  u64 skew(u64 alignment = 1);

 private:
  rc::Random random_;
  u64 spare_ = 0;  // half of the last number, kept because each one costs a hash
  bool has_spare_ = false;
};

}  // namespace clstress
