#include "props/draw.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace clstress {

u64 Draw::below(u64 bound) {
  constexpr u64 small = u64{1} << 22;
  if (bound > small) return random_.next() % bound;
  has_spare_ = !has_spare_;
  spare_ = has_spare_ ? random_.next() : spare_ >> 32;
  return static_cast<u32>(spare_) * bound >> 32;
}

std::size_t Draw::weighted(std::span<const u32> weights) {
  u64 left = below(std::accumulate(weights.begin(), weights.end(), u64{0}));
  std::size_t index = 0;
  while (left >= weights[index]) left -= weights[index++];
  return index;
}

u64 Draw::edge(u64 low, u64 high) {
  if (low >= high) return low;
  const auto top = static_cast<u64>(std::bit_width(high) - 1);
  const u64 bottom = std::min<u64>(std::bit_width(low | 1) - 1, top);
  const u64 exponent = between(one_in(2) ? bottom : std::max(bottom + 1, top) - 1, top);
  const u64 power = u64{1} << exponent;
  const u64 nearby = power + below(std::min(power, high - power + 1));
  const auto beside = [&](u64 value) { return value + pick({0, 0, 0, 1, max_u64}); };
  constexpr std::array<u64, 14> primes{3,   5,   7,    13,   31,    61,    127,
                                       251, 509, 1021, 4093, 16381, 65521, 1048573};
  u64 value = nearby;
  switch (weighted({1, 2, 5, 5, 1, 5})) {
    case 0:
      value = low + below(2);
      break;
    case 1:
      value = high - pick({0, 0, 1});
      break;
    case 2:
      value = beside(power);
      break;
    case 3:
      value = beside(nearby & max_u64 << between(exponent / 2, exponent));
      break;
    case 4:
      value = pick(primes);
      break;
    default:
      break;
  }
  return std::clamp(value < low || value > high ? nearby : value, low, high);
}

Extent Draw::extent(u64 limit, u64 unit) {
  const u64 units = limit / unit;
  u64 offset = 0;
  u64 size = units;
  switch (weighted({3, 3, 2, 4, 4})) {
    case 0:
      break;
    case 1:
      size = edge(1, units);
      break;
    case 2:
      size = edge(1, units);
      offset = units - size;
      break;
    case 3:
      size = edge(1, units);
      offset = edge(0, units - size);
      break;
    default:
      offset = edge(0, units - 1);
      size = edge(1, units - offset);
  }
  return {offset * unit, size * unit};
}

std::pair<u64, u64> Draw::apart(u64 limit, u64 size) {
  const u64 low = edge(0, limit - 2 * size);
  const u64 high = low + size + (one_in(3) ? 0 : edge(0, limit - 2 * size - low));
  return one_in(2) ? std::pair(low, high) : std::pair(high, low);
}

u64 Draw::skew(u64 alignment) {
  const u64 slots = 4 * KiB / alignment;
  return alignment * (one_in(3) ? 0 : one_in(4) ? slots - edge(1, slots / 8) : edge(0, slots / 8));
}

}  // namespace clstress
