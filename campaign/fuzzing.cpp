#include "campaign/fuzzing.hpp"

#include <format>
#include <thread>

#include "core/case/text.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

Launch target_launch(std::size_t property, const Options& options) {
  // The supervisor watches for crashes, hangs and growth, and must see the real signal.
  // With this many features the entropic schedule would take most of the time.
  return worker_launch({fuzz_target(property).string(),
                        std::string(worker_flag),
                        "-handle_segv=0",
                        "-handle_bus=0",
                        "-handle_abrt=0",
                        "-handle_ill=0",
                        "-handle_fpe=0",
                        "-handle_int=0",
                        "-handle_term=0",
                        "-timeout=0",
                        "-rss_limit_mb=0",
                        "-malloc_limit_mb=0",
                        "-detect_leaks=0",
                        "-verbosity=0",
                        "-report_slow_units=1000000",
                        "-use_cmp=0",
                        "-entropic=0",
                        "-reload=30",
                        "-exact_artifact_path=/dev/null",
                        std::format("-max_len={}", sizeof(InFlight))},
                       options);
}

}  // namespace

std::vector<std::size_t> fuzzed_properties() {
  return {property_index("sequence"), property_index("errors")};
}

fs::path fuzz_target(std::size_t property) {
  const std::string name = std::format("clstress-fuzz-{}", properties()[property].name);
  const fs::path path = installed_path(name, fs::path(CLSTRESS_LIBEXEC) / name);
  if (!fs::exists(path)) {
    throw InputError(
        std::format("{} is missing: fuzzing needs a build with libFuzzer", path.string()));
  }
  return path;
}

fs::path shipped_corpus() { return installed_path("corpus", fs::path(CLSTRESS_DATA) / "corpus"); }

Fuzzing::Fuzzing(const Context& context, const fs::path& out)
    : context_(context),
      corpus_(context.options.corpus.empty() ? out / "corpus" : context.options.corpus) {
  for (const std::size_t property : context.options.recipe.properties) {
    make_directories(corpus_ / properties()[property].name);
  }
}

std::optional<Launch> Fuzzing::launch(std::size_t lane) const {
  const std::size_t property = property_of(lane);
  const Options& options = context_.options;
  const std::string_view name = properties()[property].name;
  Launch launch = target_launch(property, options);
  // libFuzzer takes 0 to mean the time of day.
  const u32 seed =
      stable_hash(std::format("{} {} {} {:.0f}", options.recipe.seed, options.shard.index, lane,
                              context_.earlier_seconds * 1000)) >>
          1 |
      1;
  launch.command.push_back(std::format("-seed={}", seed));
  launch.command.push_back(fs::absolute(corpus_ / name).string());
  const fs::path seeds = shipped_corpus() / "seeds" / name;
  if (options.seeds && fs::is_directory(seeds)) launch.command.push_back(seeds.string());
  return launch;
}

std::optional<u64> Fuzzing::allowance(std::size_t property, Summary& summary) {
  constexpr u64 longest_turn = 1000;
  const Options& options = context_.options;
  const u64 limit = options.cases == 0 ? max_u64 : options.cases;
  if (summary.cases >= limit) return std::nullopt;
  const auto progress = [&](std::size_t index) {
    return summary.properties[std::string(properties()[index].name)].cases /
           properties()[index].share;
  };
  // Risky cases may fall behind, but get no more than their share.
  const bool ahead = progress(property) > progress(options.recipe.properties.front());
  const u64 most = ahead ? 0 : std::min(longest_turn, limit - summary.cases - promised_);
  promised_ += most;
  return most;
}

void Fuzzing::feed(Lane& lane) {
  const Options& options = context_.options;
  for (u64 starts = 0; !context_.should_stop();) {
    const std::optional<u64> most = lane.supervisor.call(
        [&] { return allowance(property_of(lane.number), lane.supervisor.store().counts()); });
    if (!most) break;
    if (*most == 0) {
      std::this_thread::sleep_for(Watchdog::tick);
      continue;
    }
    if (lane.runner.is_fresh()) ++starts;
    lane.search({{"most", *most},
                 {"shard", {options.shard.index, options.shard.count}},
                 {"restarts", starts - 1},
                 {"feedback", options.feedback}},
                [&](std::optional<u64>) { promised_ -= *most; });
  }
}

}  // namespace clstress
