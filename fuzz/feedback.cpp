#include "fuzz/feedback.hpp"

#include <bit>
#include <cmath>

namespace clstress {
namespace {

template <typename Visit>
void each_feature(const Traits& traits, Visit visit) {
  const std::span<const u64> all = traits.all();
  for (std::size_t a = 0; a < all.size(); ++a) {
    for (std::size_t b = a; b < all.size(); ++b) {
      const u64 hash = all[a] + std::rotl(all[b], 23);
      visit(static_cast<Feature>(hash >> (64 - std::countr_zero(feature_count))));
    }
  }
}

}  // namespace

std::vector<Feature> features_of(const Case& c) {
  std::vector<Feature> features;
  Model model;
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    const Traits traits({model, std::span(c.ops).first(i), c.ops[i]});
    each_feature(traits, [&](Feature feature) { features.push_back(feature); });
    model.apply(c.ops[i]);
  }
  return features;
}

// The logarithm of how many combinations of three traits it has, over how often the typical one of
// its features has been seen.
float Rarity::appeal(const Candidate& candidate) const {
  const Traits traits(candidate);
  float familiarity = 0;
  float features = 0;
  each_feature(traits, [&](Feature feature) {
    familiarity += logarithms_[feature];
    ++features;
  });
  // Large operations are rare for a reason: they take long.
  const float cost = static_cast<float>(traits.bytes()) / static_cast<float>(64 * KiB);
  return 3 * std::log(static_cast<float>(traits.all().size())) - familiarity / features -
         std::log1p(cost);
}

void Rarity::note(const Candidate& candidate) {
  constexpr u32 stride = 16;  // past this count, one more hardly moves its logarithm
  each_feature(Traits(candidate), [&](Feature feature) {
    const u32 count = ++counts_[feature];
    if (count < stride || count % stride == 0)
      logarithms_[feature] = std::log1p(static_cast<float>(count));
  });
}

}  // namespace clstress
