#include "reports/summary.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/case/text.hpp"
#include "reports/reach_map.hpp"

namespace clstress {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, seconds, cases, findings)

namespace {

template <typename Enum>
Enum from_name(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::runtime_error("unknown value '" + printable(name) + "'");
  return static_cast<Enum>(found - names.begin());
}

// Each of these lists its fields once, for writing and for reading.
template <typename F, typename Visit>
void finding_fields(F& f, Visit visit) {
  visit("/signature", f.signature);
  visit("/detail", f.failure.symptom.detail);
  visit("/known", f.known);
  visit("/count", f.count);
  visit("/operations", f.operations);
  visit("/repeat", f.repeat);
  visit("/token", f.token);
  visit("/replays/failed", f.replays_failed);
  visit("/replays/tried", f.replays_tried);
  visit("/where", f.failure.where);
  visit("/expected", f.failure.expected);
  visit("/actual", f.failure.actual);
  visit("/rule", f.failure.rule);
  visit("/operation_index", f.failure.op);
  visit("/driver_output", f.failure.log);
  visit("/found_after/seconds", f.found_after);

  visit("/found_after/cases", f.found_after_cases);
  visit("/shrinking/finished", f.shrunk);
  visit("/shrinking/seconds", f.shrink_seconds);
  visit("/shrinking/executions", f.shrink_executions);
  visit("/folder", f.folder);
  visit("/drivers", f.drivers);
}

template <typename S, typename Visit>
void summary_fields(S& s, Visit visit) {
  visit("/command", s.command);
  visit("/seed", s.seed);
  visit("/device", s.device);
  visit("/drivers", s.drivers);
  visit("/state", s.state);
  visit("/error", s.error);
  visit("/seconds", s.seconds);
  visit("/cases", s.cases);
  visit("/judged", s.judged);
  visit("/operations", s.operations);
  visit("/bytes_checked", s.bytes_checked);
  visit("/inconclusive", s.inconclusive);
  visit("/inconclusive_reasons", s.inconclusive_reasons);
  visit("/steered", s.steered);
  visit("/unjudged", s.unjudged);
  visit("/timeline", s.timeline);
  visit("/killed_workers", s.killed_workers);
  visit("/recycled/workers", s.recycled_workers);
  visit("/recycled/bytes_grown", s.recycled_bytes);
  visit("/resume", s.resume);
}

auto writer(Json& json) {
  return [&json](const char* path, const auto& value) { json[Json::json_pointer(path)] = value; };
}
auto reader(const Json& json) {
  return
      [&json](const char* path, auto& value) { json.at(Json::json_pointer(path)).get_to(value); };
}

Finding read_finding(const Json& json, const std::filesystem::path& folder) {
  Finding finding;
  finding_fields(finding, reader(json));
  finding.failure.symptom.kind = from_name<FailureKind>(failure_kind_names, json.at("kind"));
  const std::filesystem::path place = finding.folder;
  if (place.parent_path() != "findings" || place.filename().string().starts_with('.')) {
    throw std::runtime_error("a finding's folder is not in findings/");
  }
  finding.case_text = read_text_file(folder / place / "min.clcase");
  finding.reproducer_text = read_text_file(folder / place / "repro.c");
  return finding;
}

}  // namespace

std::string driver_label(const DeviceInfo& device) {
  return fmt::format("{} {} on {}", device.platform, device.driver_version, device.name);
}

u64 Summary::new_findings() const {
  return static_cast<u64>(std::ranges::count(findings, false, &Finding::known));
}

int Summary::exit_status() const {
  if (state == "unwritable") return 3;
  if (new_findings() > 0) return 1;
  // Part of a search is still a search; part of a fixed set of cases is no pass.
  const bool partial = state == "interrupted" && (command == "sweep" || command == "replay");
  return judged == 0 || partial || !error.empty() ? 3 : 0;
}

std::string Summary::verdict() const {
  const u64 fresh = new_findings();
  const u64 known = findings.size() - fresh;
  std::string text = fresh > 0    ? fmt::format("{} new finding{}", fresh, fresh == 1 ? "" : "s")
                     : judged > 0 ? "Nothing new found"
                                  : "Nothing was tested";
  if (known > 0) text += fmt::format(", {} known", known);
  if (state == "interrupted") text += " (the run was interrupted)";
  if (state == "running") text += " (the run has not finished)";
  if (!error.empty()) text += " (the run ended early)";
  return text;
}

std::vector<const Finding*> Summary::by_severity() const {
  std::vector<const Finding*> sorted;
  sorted.reserve(findings.size());
  for (const Finding& finding : findings) sorted.push_back(&finding);
  std::ranges::sort(sorted, {}, [](const Finding* f) {
    return std::tie(f->known, f->failure.symptom.kind, f->signature);
  });
  return sorted;
}

Json to_json(const Summary& summary) {
  Json json{{"format", 1},
            {"clstress", CLSTRESS_VERSION},
            {"properties", Json::object()},
            {"findings", Json::array()},
            {"results", Json::array()},
            {"reach", reach_to_json(summary.reached)}};
  summary_fields(summary, writer(json));
  for (const auto& [name, count] : summary.properties) {
    Json& entry = json["properties"][name] = {{"cases", count.cases}};
    if (count.unsupported != 0) entry["unsupported"] = count.unsupported;
    if (!count.skipped.empty()) entry["skipped"] = count.skipped;
  }
  for (const Finding* finding : summary.by_severity()) {
    Json entry{{"kind", name_of(finding->failure.symptom.kind)},
               {"case", finding->folder + "/min.clcase"},
               {"original", finding->folder + "/original.clcase"},
               {"reproducer", finding->folder + "/repro.c"},
               {"markdown", finding->folder + "/report.md"}};
    finding_fields(*finding, writer(entry));
    json["findings"].push_back(std::move(entry));
  }
  for (const CaseResult& result : summary.results) {
    json["results"].push_back({{"name", result.name},
                               {"outcome", outcome_names[result.outcome]},
                               {"seconds", result.seconds},
                               {"note", result.note}});
  }
  return json;
}

Summary read_summary(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "summary.json";
  std::ifstream in(path);
  if (!in)
    throw InputError(fmt::format("{}: not the folder of a run: no summary.json", folder.string()));
  try {
    const Json json = Json::parse(in);
    if (json.at("format") != 1) throw std::runtime_error("this clstress reads format 1 only");
    Summary summary;
    summary_fields(summary, reader(json));
    for (const auto& [name, entry] : json.at("properties").items()) {
      summary.properties[name] = {entry.at("cases"), entry.value("unsupported", u64{0}),
                                  entry.value("skipped", "")};
    }
    for (const Json& entry : json.at("findings"))
      summary.findings.push_back(read_finding(entry, folder));
    for (const Json& entry : json.at("results")) {
      summary.results.push_back({entry.at("name"),
                                 from_name<CaseResult::Outcome>(outcome_names, entry.at("outcome")),
                                 entry.at("seconds"), entry.at("note")});
    }
    summary.reached = reach_from_json(json.at("reach"));
    return summary;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace clstress
