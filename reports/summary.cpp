#include "reports/summary.hpp"

#include <format>
#include <set>

#include "core/schema/joined.hpp"

namespace clstress {
namespace {

std::vector<std::string> missing_shards(std::span<const MergedRun> runs) {
  constexpr std::size_t most_shown = 8;
  std::map<std::pair<std::string, u64>, std::set<u64>> present;
  for (const MergedRun& run : runs) present[{run.command, run.shard.count}].insert(run.shard.index);
  std::vector<std::string> gaps;
  for (const auto& [whole, indices] : present) {
    const auto& [command, count] = whole;
    if (indices.size() == count) continue;
    std::vector<std::string> missing;
    for (u64 i = 0; i < count && missing.size() < most_shown; ++i) {
      if (!indices.contains(i)) missing.push_back(std::format("{}/{}", i + 1, count));
    }
    gaps.push_back(std::format("the {} lacks {} of its {} shards: {}{}", command,
                               count - indices.size(), count, joined(missing, ", "),
                               count - indices.size() > most_shown ? ", ..." : ""));
  }
  return gaps;
}

}  // namespace

u64 Summary::new_findings() const {
  return static_cast<u64>(
      std::ranges::count_if(findings, [&](const Finding& finding) { return fails_on(finding); }));
}

std::vector<std::string> Summary::missing_cases() const {
  std::vector<std::string> found = missing_shards(runs);
  for (const MergedRun& run : runs) {
    for (const std::string& gap : run.gaps) found.push_back(std::format("{}: {}", run.folder, gap));
  }
  // Part of a search is still a search; part of a fixed set of cases is no pass.
  if (state != "finished" && (command == "sweep" || command == "replay"))
    found.push_back(std::format("the {} did not reach its end", command));
  return found;
}

std::vector<std::string> Summary::gaps() const {
  std::vector<std::string> found = missing_cases();
  for (const auto& [name, count] : operation_kinds) {
    if (count.carried_out > 0 || count.undecided == 0) continue;
    found.push_back(std::format("{} was tried {} times, and never in a case that had a verdict",
                                name, count.undecided));
  }
  return found;
}

int Summary::exit_status() const {
  if (state == "unwritable") return 3;
  if (new_findings() > 0) return 1;
  return judged == 0 || !gaps().empty() || !error.empty() ? 3 : 0;
}

std::string Summary::verdict() const {
  const auto unjudged =
      static_cast<u64>(std::ranges::count_if(findings, [&](const Finding& finding) {
        return fails_on(finding) && finding.state == Finding::unjudged;
      }));
  const u64 fresh = new_findings() - unjudged;
  const auto known = static_cast<u64>(std::ranges::count(findings, true, &Finding::known));
  const u64 advisories = findings.size() - fresh - unjudged - known;
  const auto counted = [](u64 count, const char* what) {
    return std::format("{} {}{}", count, what, count == 1 ? "" : "s");
  };
  std::string text = fresh > 0      ? counted(fresh, "new finding")
                     : unjudged > 0 ? ""
                     : judged > 0   ? "Nothing new found"
                                    : "Nothing was tested";
  if (unjudged > 0) (text += fresh > 0 ? ", " : "") += counted(unjudged, "unjudged failure");
  if (known > 0) text += std::format(", {} known", known);
  if (advisories > 0)
    text += std::format(", {} advisor{}", advisories, advisories == 1 ? "y" : "ies");
  if (state == "interrupted") text += " (the run was interrupted)";
  if (state == "running") text += " (the run has not finished)";
  if (!error.empty()) text += " (the run ended early)";
  if (state == "finished" && judged > 0 && !gaps().empty()) text += " (not everything was tested)";
  return text;
}

std::vector<const Finding*> Summary::by_severity() const {
  std::vector<const Finding*> sorted;
  sorted.reserve(findings.size());
  for (const Finding& finding : findings) sorted.push_back(&finding);
  std::ranges::sort(sorted, {}, [](const Finding* f) {
    return std::tuple(f->known, f->is_advisory(), f->state, f->failure.symptom.kind,
                      std::string_view(f->signature));
  });
  return sorted;
}

}  // namespace clstress
