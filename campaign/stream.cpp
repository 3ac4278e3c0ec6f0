#include "campaign/stream.hpp"

#include <thread>

namespace clstress {

Stream::Stream(const Context& context, const Json& remaining) : context_(context) {
  const Options& options = context.options;
  const u64 all = std::min(Source(options.recipe, context.device).size(),
                           options.cases == 0 ? max_u64 : options.cases);
  end_ = all == max_u64 ? all
                        : all / options.shard.count +
                              (options.shard.index < all % options.shard.count ? 1 : 0);
  // Long enough to make the round trip negligible, short enough to share the work out evenly.
  length_ = std::clamp<u64>(end_ / (16 * options.jobs), 1, 256);
  // On the usual mix of sizes a worker mostly waits for the driver to wake, and another fills the
  // gaps.
  const u64 lanes = all == max_u64 && options.recipe.max_size == 0 ? 2 : 1;
  for (const bool risky : {false, true}) {
    const auto is_such = [&](std::size_t property) {
      return properties()[property].risky == risky;
    };
    if (std::ranges::none_of(options.recipe.properties, is_such)) {
      next_[risky ? 1 : 0] = end_;
    } else {
      claimed_.insert(claimed_.end(), options.jobs * (risky ? 1 : lanes), {0, 0, risky});
    }
  }
  if (remaining.is_null()) return;
  next_ = remaining.at("next");
  waiting_ = remaining.at("stretches").get<std::deque<Stretch>>();
}

Json Stream::remaining() const {
  std::deque<Stretch> left = waiting_;
  std::ranges::copy_if(claimed_, std::front_inserter(left),
                       [](const Stretch& s) { return s.first < s.end; });
  return {{"next", next_}, {"stretches", left}};
}

Stream::Claim Stream::claim(Stretch& stretch) {
  if (stretch.first < stretch.end) return Claim::granted;
  if (const auto left = std::ranges::find(waiting_, stretch.risky, &Stretch::risky);
      left != waiting_.end()) {
    stretch = *left;
    waiting_.erase(left);
    return Claim::granted;
  }
  u64& next = next_[stretch.risky ? 1 : 0];
  if (next >= end_) return Claim::exhausted;
  // Risky cases may fall behind, but get no more than their share.
  if (stretch.risky && next > length_ && next - length_ > next_[0]) return Claim::not_yet;
  stretch.first = next;
  stretch.end = next = std::min(next + length_, end_);
  return Claim::granted;
}

void Stream::feed(Lane& lane) {
  const Options& options = context_.options;
  Stretch& stretch = claimed_[lane.number];
  for (Claim claimed = Claim::not_yet; claimed != Claim::exhausted && !context_.should_stop();) {
    if (claimed == Claim::not_yet) {
      claimed = lane.supervisor.call([&] { return claim(stretch); });
      if (claimed == Claim::not_yet) std::this_thread::sleep_for(Watchdog::tick);
      continue;
    }
    lane.search({{"recipe", options.recipe}, {"shard", options.shard}, {"stretch", stretch}},
                [&](std::optional<u64> next) {
                  // A driver that runs wild may have written over the position.
                  if (next) stretch.first = std::clamp(*next, stretch.first + 1, stretch.end);
                  claimed = claim(stretch);
                });
  }
}

}  // namespace clstress
