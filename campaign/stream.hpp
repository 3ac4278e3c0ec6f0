#pragma once

#include <deque>

#include "campaign/lane.hpp"

// `run` and `sweep`: workers generate numbered cases themselves, a stretch at a time.
namespace clstress {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, properties, seed, elements, min_size, max_size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)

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

class Stream : public Activity {
 public:
  // `remaining` is null for a new run.
  Stream(Context& context, Ledger& ledger, const Json& remaining);

  [[nodiscard]] std::size_t threads() const override { return claimed_.size(); }
  void work(std::size_t thread, Inquiry& inquiry, std::unique_ptr<Worker> first) override;
  [[nodiscard]] u64 total_cases() const override { return end_ == max_u64 ? 0 : end_; }
  [[nodiscard]] Json remaining() const override;

 private:
  enum class Claim : u8 { granted, not_yet, exhausted };
  Claim claim(Stretch& stretch);
  struct Turn {
    Stretch stretch;
    Lane::Detours detours;
  };
  std::vector<Case> history(const std::deque<Turn>& done, std::size_t count);

  Context& context_;
  Ledger& ledger_;
  u64 end_;
  u64 length_;

  std::array<u64, 2> next_{};     // by riskiness
  std::deque<Stretch> waiting_;   // left over from an earlier run
  std::vector<Stretch> claimed_;  // by thread
};

// The main function of a worker process.
int serve();

}  // namespace clstress
