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

// The mean logarithm of how often its features have been seen.
float Rarity::familiarity(const Traits& traits) const {
  float sum = 0;
  float features = 0;
  each_feature(traits, [&](Feature feature) {
    sum += logarithms_[feature];
    ++features;
  });
  return sum / features;
}

float Rarity::appeal(const Candidate& candidate) const {
  const Traits traits(candidate);
  // Large operations are rare for a reason: they take long.
  const float cost = static_cast<float>(traits.bytes()) / static_cast<float>(64 * KiB);
  return -familiarity(traits) - std::log1p(cost);
}

float Rarity::promise(const OpKind& kind) const {
  return std::exp(overall_ - by_kind_[op_index(kind)]);
}

void Rarity::note(const Candidate& candidate) {
  const Traits traits(candidate);
  const float now = familiarity(traits);
  float& of_kind = by_kind_[op_index(*candidate.op.kind)];
  of_kind += (now - of_kind) / 8;
  overall_ += (now - overall_) / 128;
  each_feature(traits, [&](Feature feature) {
    logarithms_[feature] = std::log1p(static_cast<float>(++counts_[feature]));
  });
}

}  // namespace clstress
