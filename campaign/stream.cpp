#include "campaign/stream.hpp"

#include <ranges>
#include <thread>

namespace clstress {
namespace {

constexpr std::size_t stretches_remembered = 64;

}  // namespace

Stream::Stream(Context& context, Ledger& ledger, const Json& remaining)
    : context_(context), ledger_(ledger) {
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
  return ledger_.with_summary([&](Summary&) {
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
    if (stretch.risky && next > next_[0] + length_) return Claim::not_yet;
    stretch.first = next;
    stretch.end = next = std::min(next + length_, end_);
    return Claim::granted;
  });
}

std::vector<Case> Stream::history(const std::deque<Turn>& done, std::size_t count) {
  Source source(context_.options.recipe, context_.device);
  std::vector<Case> cases;
  for (const auto& [past, detours] : std::views::reverse(done)) {
    for (u64 position = past.end; position-- > past.first && cases.size() < count;) {
      const u64 number = case_number(context_.options.shard, position);
      if (properties()[source.property_at(number)].risky != past.risky) continue;
      PlannedCase earlier = source.make(number);
      steer_around(*detours, earlier, number);
      if (!earlier.plan.disposable && lacking(context_.device, earlier.plan.needs).empty() &&
          !ledger_.matches_a_finding(earlier.c, earlier.plan)) {
        cases.push_back(std::move(earlier.c));
      }
    }
  }
  std::ranges::reverse(cases);
  return cases;
}

void Stream::work(std::size_t thread, Inquiry& inquiry, std::unique_ptr<Worker> first) {
  const Options& options = context_.options;
  Source source(options.recipe, context_.device);
  Lane lane(context_, ledger_, inquiry, self_launch(options.device), thread + 1);
  lane.runner.adopt(std::move(first));
  std::deque<Turn> done;
  Stretch& stretch = claimed_[thread];
  while (!context_.should_stop()) {
    const Claim claimed = claim(stretch);
    if (claimed == Claim::exhausted) break;
    if (claimed == Claim::not_yet) {
      std::this_thread::sleep_for(Watchdog::tick);
      continue;
    }
    if (lane.runner.is_fresh()) done.clear();
    Page& page = lane.runner.worker().page();
    page.position = stretch.first;
    const Response response =
        lane.search({{"recipe", options.recipe}, {"shard", options.shard}, {"stretch", stretch}});

    const bool trouble = Lane::is_trouble(response);
    const u64 position =
        std::clamp<u64>(page.position, stretch.first, stretch.end - (trouble ? 1 : 0));
    done.push_back({{stretch.first, position, stretch.risky}, lane.detours});
    if (done.size() > stretches_remembered) done.pop_front();
    Tally tally = std::exchange(page.tally, {});
    if (trouble) {
      const u64 number = case_number(options.shard, position);
      Incident incident{source.make(number), {}, {}};
      if (!steer_around(*lane.detours, incident.original, number))
        incident.token = source.token(number, incident.original.c);
      incident.history = [this, done](std::size_t count) { return history(done, count); };
      lane.settle(response, std::move(incident));
    }
    // Only now, so that a checkpoint never passes a failure that is not on disk.
    ledger_.collect(tally, [&] { stretch.first = position + (trouble ? 1 : 0); });
    lane.check_growth();
  }
}

}  // namespace clstress
