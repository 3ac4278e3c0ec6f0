// The worker's side of `run` and `sweep`.
#include "campaign/stream.hpp"
#include "core/case/text.hpp"
#include "core/worker/link.hpp"
#include "core/worker/nursery.hpp"

namespace clstress {
namespace {

// The supervisor hears from a worker at least this often, unless one case takes longer.
constexpr double turn_seconds = 0.1;

// Leaves the page's position at the case that did not pass, or else at the next to run.
Verdict run_stretch(Link& link, Source& source, Shard shard, Stretch stretch,
                    std::span<const Detour> detours) {
  const Clock::time_point start = Clock::now();
  u64 position = stretch.first;
  for (; position < stretch.end && seconds_since(start) < turn_seconds; ++position) {
    const u64 number = case_number(shard, position);
    const std::size_t property = source.property_at(number);
    if (properties()[property].risky != stretch.risky) continue;
    link.announce(source.token(number), position);
    PlannedCase planned = source.make(number);
    const bool cut = steer_around(detours, planned, number);
    if (!lacking(link.device(), planned.plan.needs).empty()) {
      ++link.tally().unsupported[property];
      continue;
    }
    // Its token no longer stands for it.
    const std::string text = cut ? format_case(planned.c) : "";
    const bool left_out = text.size() >= sizeof(InFlight) ||
                          is_steered_away(detours, planned.c, planned.plan, number);
    if (cut || left_out) ++link.tally().steered;
    if (left_out) continue;
    if (cut) link.announce(text, position);
    Verdict verdict = link.run(planned.c, planned.plan, property);
    if (verdict.status != Verdict::passed || verdict.retire) return verdict;
  }
  link.announce("", position);
  return {};
}

}  // namespace

int serve() {
  run_nursery();
  Link link;
  std::optional<Source> source;
  std::vector<Detour> detours;
  for (;;) {
    try {
      const Json request = link.next_request();
      if (!source) source.emplace(request.at("recipe"), link.device());
      if (request.contains("detours")) request.at("detours").get_to(detours);
      link.reply(run_stretch(link, *source, request.at("shard"), request.at("stretch"), detours));
    } catch (const Illegal& illegal) {
      link.reply({}, {{"error", "a generator made an illegal case: " + illegal.explain()}});
    } catch (const std::exception& error) {
      link.reply({}, {{"error", error.what()}});
    }
  }
}

}  // namespace clstress
