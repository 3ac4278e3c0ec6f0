#pragma once

#include <deque>

#include "campaign/lane.hpp"

// `run` and `sweep`: workers generate numbered cases themselves, a stretch at a time.
namespace clstress {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, properties, seed, elements, min_size, max_size)

// The positions first to end of this shard's cases, and of those only the risky or the safe ones.
struct Stretch {
  u64 first = 0;
  u64 end = 0;
  bool risky = false;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stretch, first, end, risky)

constexpr u64 case_number(Shard shard, u64 position) {
  return position * shard.count + shard.index;
}

// Risky cases have lanes of their own, so that their many failures do not hold up the rest.
class Stream : public CaseSource {
 public:
  // `remaining` is null for a new run.
  Stream(const Context& context, const Json& remaining);

  [[nodiscard]] std::size_t lanes() const override { return claimed_.size(); }
  void feed(Lane& lane) override;
  [[nodiscard]] u64 total_cases() const override { return end_ == max_u64 ? 0 : end_; }
  [[nodiscard]] Json remaining() const override;

 private:
  enum class Claim : u8 { granted, not_yet, exhausted };
  Claim claim(Stretch& stretch);

  const Context& context_;
  u64 end_;
  u64 length_;

  // These change only on the store's thread.
  std::array<u64, 2> next_{};     // by riskiness
  std::deque<Stretch> waiting_;   // left over from an earlier run
  std::vector<Stretch> claimed_;  // by lane
};

// The main function of a worker process.
int serve();

}  // namespace clstress
