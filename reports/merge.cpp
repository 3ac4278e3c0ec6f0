#include "reports/merge.hpp"

#include <fmt/format.h>

#include <set>

#include "core/case/text.hpp"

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
  std::ranges::transform(total.reached, run.reached, total.reached.begin(), std::plus());
  total.results.insert(total.results.end(), run.results.begin(), run.results.end());
  for (const std::string& driver : run.drivers) {
    if (std::ranges::count(total.drivers, driver) == 0) total.drivers.push_back(driver);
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

// The most useful example of a bug: shrunk, reliable and short.
auto usefulness(const Finding& f) { return std::tuple(f.shrunk, f.replays_failed, -f.operations); }

}  // namespace

Summary merge_runs(std::span<const fs::path> paths, const fs::path& out) {
  std::vector<Summary> runs;
  std::set<fs::path> seen;
  Summary total;
  total.command = "report";
  total.state = "finished";
  struct Merged {
    Finding finding;
    fs::path from;
  };
  std::map<std::string, Merged> findings;
  for (const fs::path& path : paths) {
    if (!seen.insert(fs::weakly_canonical(path / "summary.json")).second) continue;
    Summary& run = runs.emplace_back(read_summary(path));
    add_counts(total, run);
    if (run.state == "running" || run.state == "interrupted") total.state = "interrupted";
    if (!run.error.empty()) total.error += fmt::format("{}: {}\n", path.string(), run.error);
    for (const std::string& file : run.unjudged) total.unjudged.push_back((path / file).string());
    for (Finding& finding : run.findings) {
      const auto [place, fresh] = findings.try_emplace(finding.signature, Merged{finding, path});
      if (fresh) continue;
      Merged& merged = place->second;
      if (usefulness(finding) > usefulness(merged.finding)) {
        std::swap(finding, merged.finding);
        merged.from = path;
      }
      merged.finding.count += finding.count;
      merged.finding.known &= finding.known;
      merged.finding.found_after = std::min(merged.finding.found_after, finding.found_after);
      for (const auto& [driver, count] : finding.drivers) merged.finding.drivers[driver] += count;
    }
    run.findings.clear();
  }
  total.device = runs.front().device;
  total.seed = runs.front().seed;

  std::vector<std::string> originals;
  for (auto& [signature, merged] : findings) {
    originals.push_back(read_text_file(merged.from / merged.finding.folder / "original.clcase"));
    merged.finding.folder = Folder::place_for(signature);
    total.findings.push_back(std::move(merged.finding));
  }
  total.timeline = merged_timeline(total, runs);
  const Folder folder = Folder::create(out);
  for (std::size_t i = 0; i < originals.size(); ++i)
    folder.write_finding(total.findings[i], originals[i]);
  folder.write_summary(total);
  folder.write_documents(total);
  return total;
}

}  // namespace clstress
