// The worker's side of `run` and `sweep`.
#include "campaign/stream.hpp"
#include "core/case/text.hpp"
#include "core/reduce/steering.hpp"
#include "core/worker/link.hpp"
#include "core/worker/nursery.hpp"

namespace clstress {
namespace {

// Replies at the first case that does not pass, or else with the position to go on from.
void run_stretch(Link& link, Source& source, Shard shard, Stretch stretch,
                 std::span<const Trigger> detours) {
  const Clock::time_point start = Clock::now();
  u64 position = stretch.first;
  do {
    const u64 number = case_number(shard, position);
    const std::size_t property = source.property_at(number);
    if (properties()[property].risky != stretch.risky) continue;
    PlannedCase planned = source.make(number);
    const Steered steered = steer_around(detours, planned, link.device(), number);
    if (!lacking(link.device(), planned.plan.needs).empty()) {
      ++link.tally().unsupported[property];
      continue;
    }
    if (steered != Steered::untouched) ++link.tally().steered;
    if (steered == Steered::left_out) continue;
    // A token no longer stands for a case that has been changed.
    const std::string text =
        steered == Steered::changed ? format_case(planned.c) : source.token(number);
    if (text.size() >= sizeof(InFlight)) continue;
    // A worker that makes invalid calls is replaced too often to build kernels each time.
    if (planned.plan.needs_own_process() ||
        (stretch.risky && planned.plan.needs[need::kernels] != 0)) {
      link.hand_over(text, property, position);
      return;
    }
    const Verdict verdict = link.search(planned, text, property, position);
    if (verdict.status == Verdict::passed && !verdict.retire) continue;
    link.reply(verdict);
    return;
  } while (++position < stretch.end && seconds_since(start) < turn_seconds && !link.is_halted());
  link.reply({}, {{"next", position}});
}

}  // namespace

int serve() {
  run_nursery();
  Link link;
  std::optional<Source> source;
  std::vector<Trigger> detours;
  for (;;) {
    try {
      const Json request = link.next_request();
      if (!source) source.emplace(request.at("recipe"), link.device());
      if (request.contains("detours")) request.at("detours").get_to(detours);
      run_stretch(link, *source, request.at("shard"), request.at("stretch"), detours);
    } catch (const Illegal& illegal) {
      link.reply({}, {{"error", "a generator made an illegal case: " + illegal.explain()}});
    } catch (const std::exception& error) {
      link.reply({}, {{"error", error.what()}});
    }
  }
}

}  // namespace clstress
