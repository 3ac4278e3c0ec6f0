#pragma once

#include "fuzz/traits.hpp"

// Most drivers are closed, so the coverage that guides the search is of the cases themselves. A
// feature is a pair of traits that one operation has together.
namespace clstress {

using Feature = u32;
inline constexpr std::size_t feature_count = 1 << 18;

// For libFuzzer to choose its corpus by. A feature may be listed more than once.
std::vector<Feature> features_of(const Case& c);

// Unlike a driver's coverage, an operation's features are known before it runs. This counts them,
// and prefers the proposal that has many, and those that have been seen least.
class Rarity : public Guide {
 public:
  [[nodiscard]] float appeal(const Candidate& candidate) const override;
  void note(const Candidate& candidate) override;

 private:
  std::vector<u32> counts_ = std::vector<u32>(feature_count);
  std::vector<float> logarithms_ = std::vector<float>(feature_count);  // of each count plus 1
};

}  // namespace clstress
