#include "campaign/fuzzing.hpp"

#include <fmt/format.h>

#include "campaign/stream.hpp"
#include "core/case/text.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

Launch target_launch(std::size_t property, const std::string& device) {
  // The supervisor watches for crashes, hangs and growth, and must see the real signal.
  return {{fuzz_target(property).string(), std::string(worker_flag), "-handle_segv=0",
           "-handle_bus=0", "-handle_abrt=0", "-handle_ill=0", "-handle_fpe=0", "-handle_int=0",
           "-handle_term=0", "-timeout=0", "-rss_limit_mb=0", "-malloc_limit_mb=0",
           "-detect_leaks=0", "-verbosity=0", "-report_slow_units=1000000", "-use_cmp=0",
           "-reload=30", fmt::format("-max_len={}", sizeof(InFlight))},
          device,
          &cancelled};
}

}  // namespace

std::vector<std::size_t> fuzzed_properties() {
  return {property_index("sequence"), property_index("errors")};
}

fs::path fuzz_target(std::size_t property) {
  const std::string name = fmt::format("clstress-fuzz-{}", properties()[property].name);
  const fs::path path = installed_path(name, fs::path(CLSTRESS_LIBEXEC) / name);
  if (!fs::exists(path)) {
    throw InputError(fmt::format("{} is missing: fuzzing needs a build with Clang and libFuzzer",
                                 path.string()));
  }
  return path;
}

fs::path shipped_corpus() { return installed_path("corpus", fs::path(CLSTRESS_DATA) / "corpus"); }

Fuzzing::Fuzzing(Context& context, Ledger& ledger)
    : context_(context),
      ledger_(ledger),
      corpus_(context.options.corpus.empty() ? ledger.folder_path() / "corpus"
                                             : context.options.corpus) {
  for (const std::size_t property : context.options.recipe.properties) {
    make_directories(corpus_ / properties()[property].name);
  }
}

Launch Fuzzing::launch(std::size_t property, std::size_t job, u64 restarts) const {
  const Options& options = context_.options;
  const std::string_view name = properties()[property].name;
  Launch launch = target_launch(property, options.device);
  // libFuzzer takes 0 to mean the time of day.
  const u32 seed =
      stable_hash(fmt::format("{} {} {} {} {:.0f}", options.recipe.seed, options.shard.index, job,
                              restarts, context_.earlier_seconds * 1000)) >>
          1 |
      1;
  launch.command.push_back(fmt::format("-seed={}", seed));
  launch.command.push_back(fs::absolute(corpus_ / name).string());
  const fs::path seeds = shipped_corpus() / "seeds" / name;
  if (options.seeds && fs::is_directory(seeds)) launch.command.push_back(seeds.string());
  return launch;
}

void Fuzzing::work(std::size_t job, Inquiry& inquiry, std::unique_ptr<Worker> first) {
  first.reset();
  const Options& options = context_.options;
  struct Target {
    std::size_t property;
    Lane lane;
    double seconds = 0;
  };
  std::deque<Target> targets;
  for (const std::size_t property : options.recipe.properties) {
    targets.push_back({property, Lane(context_, ledger_, inquiry, launch(property, job, 0),
                                      2 * job + targets.size() + 1)});
  }
  for (u64 restarts = 0; !context_.should_stop();) {
    const u64 done = ledger_.with_summary([](const Summary& summary) { return summary.cases; });
    if (options.cases != 0 && done >= options.cases) break;
    // Each target gets its property's share of the time.
    Target& target = *std::ranges::min_element(
        targets, {}, [](const Target& t) { return t.seconds / properties()[t.property].share; });
    Lane& lane = target.lane;
    // A new seed, or the new worker would make the same mutations again.
    if (lane.runner.is_fresh()) lane.runner.relaunch(launch(target.property, job, ++restarts));
    const Clock::time_point start = Clock::now();
    const Response response = lane.search(
        {{"most", options.cases == 0 ? max_u64 : (options.cases - done - 1) / options.jobs + 1},
         {"shard", {options.shard.index, options.shard.count}},
         {"feedback", options.feedback}});
    target.seconds += seconds_since(start);
    Worker& worker = lane.runner.worker();
    ledger_.collect(worker.page().tally);
    if (Lane::is_trouble(response)) {
      const std::string text = worker.in_flight();
      if (!text.starts_with("clcase")) {
        if (worker.verdict(response, {}).status == Verdict::failed) {
          throw std::runtime_error("the fuzz target ended before its first case:\n" + worker.log());
        }
        lane.runner.retire();
        continue;
      }
      Case c = parse_case(text, "the case in flight");
      Plan plan = lower(c);
      lane.settle(response, {{std::move(c), std::move(plan)}, {}, {}});
    }
    lane.check_growth();
  }
}

}  // namespace clstress
