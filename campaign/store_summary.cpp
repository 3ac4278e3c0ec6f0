// The store as a summary, and on disk.
#include <set>

#include "campaign/store.hpp"
#include "core/case/text.hpp"

namespace clstress {
namespace {

constexpr std::size_t short_history = 64;

// A listed bug is not fixed while some other case still fails with it.
void withdraw_false_fixes(std::vector<CaseResult>& results) {
  std::set<std::string> failing;
  for (const CaseResult& result : results) {
    if (result.outcome == CaseResult::known) failing.insert(lower_case(result.note));
  }
  for (CaseResult& result : results) {
    if (result.outcome == CaseResult::fixed && failing.contains(lower_case(result.note)))
      result = {result.name, CaseResult::passed, result.seconds, ""};
  }
}

}  // namespace

void Store::write_history(const std::string& place, const Incident& incident,
                          std::size_t count) const {
  // Fewer, if so many cases are more than one file may hold.
  for (; count > 0; count /= 4) {
    const std::optional<PlannedCase> joined = incident.with_history(count);
    if (!joined) continue;
    folder_->write_history(place, format_case(joined->c));
    return;
  }
}

Summary Store::snapshot() const {
  Summary summary = summary_;
  summary.seconds = listeners_.now();
  summary.resume = listeners_.resume_state();
  summary.fixed.clear();
  for (std::size_t bug = 0; bug < bugs_.size(); ++bug) {
    if (records_[bug].finding) summary.findings.push_back(*records_[bug].finding);
    if (!records_[bug].finding && records_[bug].fixed) summary.fixed.push_back(bugs_[bug]->name);
  }
  // A replayed case fails if any of its failures fails the run.
  const auto blame = [&](std::size_t index, const Finding& finding) {
    CaseResult& result = summary.results.at(index);
    if (result.outcome == CaseResult::failed) return;
    result.outcome = summary.fails_on(finding) ? CaseResult::failed
                     : finding.known           ? CaseResult::known
                                               : CaseResult::advisory;
    result.note = finding.signature;
  };
  for (const auto& [result, bug] : result_bugs_) blame(result, *finding_of(bug));
  for (const auto& [ticket, pending] : pending_) {
    if (pending.result) blame(*pending.result, pending.finding);
    if (pending.listed || !folder_) summary.findings.push_back(pending.finding);
  }
  withdraw_false_fixes(summary.results);
  summary.timeline.push_back({summary.seconds, summary.cases, summary.findings.size()});
  return summary;
}

void Store::write_summary(bool final) {
  // Most failures are closed sooner, and a reader of the folder finds their drafts anyway.
  constexpr double seconds_unlisted = 1;
  for (auto& [ticket, pending] : pending_) {
    Finding& finding = pending.finding;
    // Only a stall that has been waited out has a backtrace.
    const Verdict* late = pending.incident->verdict_by_now();
    if (finding.failure.provisional && late != nullptr && late->is_hang()) {
      finding.failure = late->failure;
    } else if (pending.listed ||
               (!final && listeners_.now() < finding.found_after + seconds_unlisted)) {
      continue;
    }
    if (finding.case_text.empty()) finding.set_case(pending.incident->original, summary_.device);
    if (!folder_) continue;
    folder_->write_draft(finding, format_case(pending.incident->original.c), true);
    folder_->write_finding(finding);
    if (!std::exchange(pending.listed, true))
      write_history(finding.folder, *pending.incident, short_history);
  }
  if (!folder_) return;
  folder_->write_summary(snapshot());
  for (const std::string& place : std::exchange(obsolete_, {})) folder_->remove(place);
}

}  // namespace clstress
