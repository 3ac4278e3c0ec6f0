#include <format>

#include "reports/documents.hpp"
#include "reports/markup.hpp"

namespace clstress {

std::string junit_report(const Summary& summary) {
  const auto count = [&](CaseResult::Outcome outcome) {
    return std::ranges::count(summary.results, outcome, &CaseResult::outcome);
  };
  std::map<std::string_view, const Finding*> findings;
  for (const Finding& finding : summary.findings) findings.try_emplace(finding.signature, &finding);

  pugi::xml_document document;
  const pugi::xml_node suite =
      element(element(document, "testsuites"), "testsuite",
              {{"name", "clstress on " + driver_label(summary.device)},
               {"tests", std::to_string(summary.results.size())},
               {"failures", std::to_string(count(CaseResult::failed))},
               {"errors", "0"},
               {"skipped", std::to_string(count(CaseResult::skipped) + count(CaseResult::known) +
                                          count(CaseResult::advisory))},
               {"time", std::format("{:.3f}", summary.seconds)}});
  for (const CaseResult& result : summary.results) {
    const pugi::xml_node test = element(suite, "testcase",
                                        {{"name", result.name},
                                         {"classname", "clstress"},
                                         {"time", std::format("{:.3f}", result.seconds)}});
    if (result.outcome == CaseResult::failed) {
      const auto found = findings.find(result.note);
      element(test, "failure",
              {{"message", result.note}, {"type", result.note.substr(0, result.note.find(':'))}},
              found == findings.end()
                  ? ""
                  : fact_lines(failure_facts(found->second->failure)) + found->second->case_text);
    } else if (result.outcome == CaseResult::fixed) {
      element(test, "system-out", {}, "Listed as a known bug, but passes now: " + result.note);
    } else if (result.outcome != CaseResult::passed) {
      element(
          test, "skipped",
          {{"message", (result.outcome == CaseResult::known ? "known bug: " : "") + result.note}});
    }
  }
  return serialise(document, pugi::format_default);
}

}  // namespace clstress
