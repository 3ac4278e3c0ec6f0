#include "reports/merge.hpp"

#include <format>
#include <list>
#include <set>

#include "reports/summary_json.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

void add_counts(Summary& total, const Summary& run) {
  for (const auto member :
       {&Summary::cases, &Summary::judged, &Summary::operations, &Summary::bytes_checked,
        &Summary::inconclusive, &Summary::steered, &Summary::killed_workers,
        &Summary::recycled_workers, &Summary::recycled_bytes}) {
    total.*member += run.*member;
  }
  // Shards run side by side.
  total.seconds = std::max(total.seconds, run.seconds);
  for (const auto& [reason, count] : run.inconclusive_reasons)
    total.inconclusive_reasons[reason] += count;
  for (const auto& [name, count] : run.properties) {
    PropertyCount& sum = total.properties[name];
    sum.cases += count.cases;
    sum.unsupported += count.unsupported;
    sum.skipped = sum.cases == 0 ? count.skipped : "";
  }
  for (const auto& [name, count] : run.operation_kinds) total.operation_kinds[name] += count;
  std::ranges::transform(total.reached, run.reached, total.reached.begin(), std::plus());
  total.results.append_range(run.results);
  for (const std::string& driver : run.drivers) {
    if (!std::ranges::contains(total.drivers, driver)) total.drivers.push_back(driver);
  }
}

u64 cases_by(const Summary& run, double seconds) {
  Sample before{};
  for (const Sample& sample : run.timeline) {
    if (sample.seconds > seconds) {
      const double part = (seconds - before.seconds) / (sample.seconds - before.seconds);
      return before.cases +
             static_cast<u64>(part * static_cast<double>(sample.cases - before.cases));
    }
    before = sample;
  }
  return before.cases;
}

std::vector<Sample> merged_timeline(const Summary& total, std::span<const Summary> runs) {
  constexpr int samples = 100;
  std::vector<Sample> timeline;
  for (int i = 1; i <= samples; ++i) {
    Sample sample{total.seconds * i / samples, 0, 0};
    for (const Summary& run : runs) sample.cases += cases_by(run, sample.seconds);
    for (const Finding& finding : total.findings) {
      sample.findings += finding.found_after <= sample.seconds ? 1 : 0;
    }
    timeline.push_back(sample);
  }
  return timeline;
}

// The most useful example of a bug: confirmed, shrunk, reliable and short.
auto usefulness(const Finding& f) {
  return std::tuple(-f.state, f.shrunk, f.replays_failed, -static_cast<double>(f.operations));
}

struct Merged {
  Finding finding;
  fs::path from;
  std::vector<fs::path> unreproduced = {};  // the folders of further such failures

  void absorb(Merged other) {
    if (usefulness(other.finding) > usefulness(finding)) std::swap(*this, other);
    Finding& lesser = other.finding;
    finding.count += lesser.count;
    finding.known &= lesser.known;
    finding.found_after = std::min(finding.found_after, lesser.found_after);
    for (const auto& [driver, count] : lesser.drivers) finding.drivers[driver] += count;
    for (const std::string& site : lesser.sites) {
      if (!std::ranges::contains(finding.sites, site)) finding.sites.push_back(site);
    }
    if (lesser.state == Finding::unreproduced) other.unreproduced.push_back(other.from);
    unreproduced.append_range(other.unreproduced);
    if (lesser.shrunk) lesser.variants.push_back({lesser.signature, lesser.case_text});
    for (Finding::Variant& variant : lesser.variants) {
      if (variant.signature != finding.signature &&
          !std::ranges::contains(finding.variants, variant.signature, &Finding::Variant::signature))
        finding.variants.push_back(std::move(variant));
    }
  }
};

// One finding may show two earlier ones to be the same bug.
void add_finding(std::list<Merged>& all, Merged added) {
  std::erase_if(all, [&](Merged& earlier) {
    if (!earlier.finding.is_same_bug(added.finding)) return false;
    earlier.absorb(std::move(added));
    added = std::move(earlier);
    return true;
  });
  all.push_back(std::move(added));
}

std::vector<MergedRun> runs_in(const Summary& run, const fs::path& path) {
  if (run.command == "report") return run.runs;
  const Json::json_pointer shard("/settings/shard");
  MergedRun part{path.string(), run.command,
                 run.resume.contains(shard) ? run.resume.at(shard).get<Shard>() : Shard(),
                 run.missing_cases()};
  if (run.judged == 0 && run.cases > 0) part.gaps.emplace_back("no case had a verdict");
  return {part};
}

}  // namespace

Summary merge_runs(std::span<const fs::path> paths, const fs::path& out, bool strict) {
  std::vector<Summary> runs;
  std::set<fs::path> seen;
  Summary total;
  total.command = "report";
  total.state = "finished";
  total.strict = strict;
  std::list<Merged> findings;
  for (const fs::path& path : paths) {
    if (!seen.insert(fs::weakly_canonical(path / "summary.json")).second) continue;
    Summary& run = runs.emplace_back(read_summary(path));
    add_counts(total, run);
    total.strict |= run.strict;
    if (run.state == "running" || run.state == "interrupted") total.state = "interrupted";
    if (!run.error.empty()) total.error += std::format("{}: {}\n", path.string(), run.error);
    total.runs.append_range(runs_in(run, path));
    for (Finding& finding : std::exchange(run.findings, {})) {
      const fs::path from = path / finding.folder;
      add_finding(findings, {std::move(finding), from});
    }
  }
  total.device = runs.front().device;
  total.seed = runs.front().seed;
  total.fixed = runs.front().fixed;
  std::erase_if(total.fixed, [&](const std::string& name) {
    return std::ranges::any_of(
        runs, [&](const Summary& run) { return !std::ranges::contains(run.fixed, name); });
  });

  const Folder folder = Folder::create(out);
  for (auto& [finding, from, unreproduced] : findings) {
    finding.folder = folder.free_place(finding.signature);
    folder.copy(from, finding.folder);
    folder.write_finding(finding);
    for (const fs::path& other : unreproduced)
      folder.copy(other, folder.place_under(finding.folder));
    total.findings.push_back(std::move(finding));
  }
  total.timeline = merged_timeline(total, runs);
  folder.write_summary(total);
  folder.write_documents(total);
  return total;
}

}  // namespace clstress
