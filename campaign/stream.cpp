#include "campaign/stream.hpp"

namespace clstress {
namespace {

constexpr std::size_t stretches_remembered = 64;

}  // namespace

Stream::Stream(Context& context, Ledger& ledger, const Json& remaining)
    : context_(context), ledger_(ledger), claimed_(context.options.jobs) {
  const Options& options = context.options;
  const u64 all = std::min(Source(options.recipe, context.device).size(),
                           options.cases == 0 ? max_u64 : options.cases);
  end_ = all == max_u64 ? all
                        : all / options.shard.count +
                              (options.shard.index < all % options.shard.count ? 1 : 0);
  // Long enough to make the round trip negligible, short enough to share the work out evenly.
  length_ = std::clamp<u64>(end_ / (16 * options.jobs), 1, 256);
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

bool Stream::claim(Stretch& stretch) {
  return ledger_.with_summary([&](Summary&) {
    if (stretch.first < stretch.end) return true;
    if (waiting_.empty() && next_ < end_) {
      const u64 first = std::exchange(next_, std::min(next_ + length_, end_));
      for (const bool risky : {false, true}) {
        const auto is_such = [&](std::size_t property) {
          return properties()[property].risky == risky;
        };
        if (std::ranges::any_of(context_.options.recipe.properties, is_such)) {
          waiting_.push_back({first, next_, risky});
        }
      }
    }
    if (waiting_.empty()) return false;
    stretch = waiting_.front();
    waiting_.pop_front();
    return true;
  });
}

std::vector<Case> Stream::history(Source& source, const std::deque<Stretch>& done,
                                  std::size_t count) {
  std::vector<Case> cases;
  for (auto stretch = done.rbegin(); stretch != done.rend(); ++stretch) {
    for (u64 position = stretch->end; position-- > stretch->first && cases.size() < count;) {
      const u64 number = case_number(context_.options.shard, position);
      if (properties()[source.property_at(number)].risky != stretch->risky) continue;
      PlannedCase earlier = source.make(number);
      if (!earlier.plan.disposable && lacking(context_.device, earlier.plan.needs).empty() &&
          !ledger_.matches_a_finding(earlier.c, earlier.plan)) {
        cases.push_back(std::move(earlier.c));
      }
    }
  }
  std::ranges::reverse(cases);
  return cases;
}

void Stream::work(std::size_t job, Inquiry& inquiry, std::unique_ptr<Worker> first) {
  const Options& options = context_.options;
  Source source(options.recipe, context_.device);
  // Risky cases get a worker of their own, so that the other lives long and keeps its kernels.
  std::array<std::optional<Lane>, 2> lanes;
  std::array<std::deque<Stretch>, 2> done;
  Stretch& stretch = claimed_[job];
  while (!context_.should_stop() && claim(stretch)) {
    const std::size_t side = stretch.risky ? 1 : 0;
    if (!lanes[side]) {
      lanes[side].emplace(context_, ledger_, inquiry, self_launch(options.device),
                          2 * job + side + 1);
      if (first) lanes[side]->runner.adopt(std::move(first));
    }
    Lane& lane = *lanes[side];
    if (lane.runner.is_fresh()) done[side].clear();
    Page& page = lane.runner.worker().page();
    page.position = stretch.first;
    const Response response =
        lane.search({{"recipe", options.recipe}, {"shard", options.shard}, {"stretch", stretch}});

    const bool trouble = Lane::is_trouble(response);
    const u64 position =
        std::clamp<u64>(page.position, stretch.first, stretch.end - (trouble ? 1 : 0));
    done[side].push_back({stretch.first, position, stretch.risky});
    if (done[side].size() > stretches_remembered) done[side].pop_front();
    ledger_.collect(page.tally, [&] { stretch.first = position + (trouble ? 1 : 0); });
    if (trouble) {
      const u64 number = case_number(options.shard, position);
      Incident incident{source.make(number), {}, {}};
      incident.token = source.token(number, incident.original.c);
      incident.history = [&](std::size_t count) { return history(source, done[side], count); };
      lane.settle(response, std::move(incident));
    }
    lane.check_growth();
  }
}

}  // namespace clstress
