#include "reports/summary_json.hpp"

#include <format>
#include <fstream>
#include <set>

#include "core/reduce/signature.hpp"
#include "reports/folder.hpp"
#include "reports/json_fields.hpp"
#include "reports/reach_map.hpp"

namespace clstress {
namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, seconds, cases, findings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MergedRun, folder, command, shard, gaps)

namespace reach {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OperationCount, carried_out, undecided, recorded,
                                                threaded, on_second_device)
}

namespace {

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
  visit("/timeline", s.timeline);
  visit("/killed_workers", s.killed_workers);
  visit("/recycled/workers", s.recycled_workers);
  visit("/recycled/bytes_grown", s.recycled_bytes);
  visit("/resume", s.resume);
  visit("/operation_kinds", s.operation_kinds, Optional());
  visit("/strict", s.strict, Optional());
  visit("/fixed", s.fixed, Optional());
  visit("/runs", s.runs, Optional());
}

Finding read_finding(const Json& json, const fs::path& folder) {
  Finding finding = finding_from_json(json);
  const fs::path place = finding.folder;
  if (place.parent_path() != "findings" || place.filename().string().starts_with('.')) {
    throw std::runtime_error("a finding's folder is not in findings/");
  }
  finding.case_text = read_text_file(folder / place / "min.clcase");
  finding.reproducer_text = read_text_file(folder / place / "repro.c");
  return finding;
}

// Version 0.1.0 kept the symptom of such a failure only in its report.md.
Finding draft_without_json(const fs::path& place) {
  Finding finding;
  finding.failure.symptom.kind = FailureKind::crash;
  finding.signature = signature({FailureKind::crash, "unknown"}, unshrunk_shape);
  std::ifstream report(place / "report.md");
  for (std::string word; report >> word;) {
    if (word != "signature:" || !(report >> word) || !symptom_in(word)) continue;
    finding.signature = word;
    finding.failure.symptom = *symptom_in(word);
    break;
  }
  finding.failure.provisional = finding.failure.symptom.is_stall();
  return finding;
}

void add_unlisted_drafts(Summary& summary, const fs::path& folder) {
  std::set<fs::path> drafts;
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / "findings", none))
    drafts.insert(entry.path());
  for (const fs::path& draft : drafts) {
    const std::string place = "findings/" + draft.filename().string();
    const fs::path file = draft / "original.clcase";
    // A run that was killed may also have written a finding, and not yet the summary that lists it.
    const bool wanted =
        place.starts_with(Folder::draft_prefix) || fs::exists(draft / "finding.json");
    if (!wanted || !fs::exists(file) ||
        std::ranges::contains(summary.findings, place, &Finding::folder))
      continue;
    Finding finding = fs::exists(draft / "finding.json")
                          ? finding_from_json(Json::parse(read_text_file(draft / "finding.json")))
                          : draft_without_json(draft);
    if (finding.known) continue;
    finding.state = Finding::unjudged;
    finding.folder = place;
    finding.set_case(parse_planned(read_text_file(file), file.string()), summary.device);
    summary.findings.push_back(std::move(finding));
  }
}

// A report that version 0.1.0 merged only points at the unjudged failures of its runs.
void note_unjudged_elsewhere(Summary& summary, const Json& paths, const fs::path& folder) {
  for (const std::string path : paths) {
    const std::string place = fs::path(path).parent_path();
    if (std::ranges::contains(summary.findings, place, &Finding::folder)) continue;
    summary.runs.push_back(
        {folder.string(), summary.command, {}, {path + " failed, and was never judged"}});
  }
}

}  // namespace

Json to_json(const Summary& summary) {
  Json json{{"format", 1},
            {"clstress", CLSTRESS_VERSION},
            {"properties", Json::object()},
            {"findings", Json::array()},
            {"advisories", Json::array()},
            {"unjudged", Json::array()},
            {"untested", summary.gaps()},
            {"results", Json::array()},
            {"reach", reach_to_json(summary.reached)}};
  summary_fields(summary, field_writer(json));
  for (const auto& [name, count] : summary.properties) {
    Json& entry = json["properties"][name] = {{"cases", count.cases}};
    if (count.unsupported != 0) entry["unsupported"] = count.unsupported;
    if (!count.skipped.empty()) entry["skipped"] = count.skipped;
  }
  for (const Finding* finding : summary.by_severity()) {
    json[finding->is_advisory() ? "advisories" : "findings"].push_back(to_json(*finding));
    if (finding->state == Finding::unjudged)
      json["unjudged"].push_back(finding->folder + "/original.clcase");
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
    throw InputError(std::format("{}: not the folder of a run: no summary.json", folder.string()));
  try {
    const Json json = Json::parse(in);
    if (json.at("format") != 1) throw std::runtime_error("this clstress reads format 1 only");
    Summary summary;
    summary_fields(summary, field_reader(json));
    for (const auto& [name, entry] : json.at("properties").items()) {
      summary.properties[name] = {entry.at("cases"), entry.value("unsupported", u64{0}),
                                  entry.value("skipped", "")};
    }
    for (const char* list : {"findings", "advisories"}) {
      for (const Json& entry : json.value(list, Json::array()))
        summary.findings.push_back(read_finding(entry, folder));
    }
    add_unlisted_drafts(summary, folder);
    note_unjudged_elsewhere(summary, json.at("unjudged"), folder);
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
    throw InputError(std::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace clstress
