#include "campaign/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <format>

#include "core/case/text.hpp"
#include "reports/prose.hpp"

namespace clstress {
namespace {

constexpr std::string_view erase_line = "\r\033[K";
constexpr std::size_t case_lines_shown = 14;

// A closed or full standard output must not end a run whose results go to a folder.
void put(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

Console::Console() : terminal_(isatty(STDOUT_FILENO) == 1) {}

void Console::say(std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(line_open_, false)) put(erase_line);
  put(clean_text(text) + '\n');
}

void Console::progress(const std::string& line) {
  const std::lock_guard lock(mutex_);
  const double elapsed = seconds_since(start_);
  if (terminal_) {
    // A line that wraps cannot be erased.
    winsize size{};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    put(std::string(erase_line) + line.substr(0, size.ws_col > 1 ? size.ws_col - 1 : 79));
    line_open_ = true;
  } else if (elapsed >= next_log_) {
    put(line + '\n');
    next_log_ = std::min(2 * next_log_, elapsed + 60);
  }
}

void Console::show_finding(const Finding& finding, const std::filesystem::path& folder) {
  if (finding.known) {
    say("known  " + finding.signature);
    return;
  }
  std::string text =
      std::format("\n{}  {}\n", finding.is_advisory() ? "ADVISORY" : "FOUND", finding.signature);
  const std::vector<Line> lines = content_lines(finding.case_text, "");
  for (const Line& line :
       std::span(lines).subspan(1, std::min(lines.size() - 1, case_lines_shown))) {
    text += std::format("  | {}\n", printable(line.text, 400));
  }
  if (lines.size() > case_lines_shown + 1) text += "  | ...\n";
  say(text + fact_lines(finding_facts(finding, folder), "  "));
}

void Console::show_summary(const Summary& summary, const std::filesystem::path& folder) {
  for (const CaseResult& result : summary.results) {
    if (result.outcome == CaseResult::failed) say(std::format("FAILED {}", result.name));
    if (result.outcome == CaseResult::fixed)
      say(std::format("FIXED  {} passes now, but is listed as a known bug: {}", result.name,
                      result.note));
  }
  for (const std::string& name : summary.fixed)
    say(std::format("FIXED  {} is listed as a known bug, but its cases pass now", name));
  std::vector<Fact> facts = run_facts(summary);
  for (const Finding* finding : summary.by_severity()) {
    if (finding->known) continue;
    if (finding->state == Finding::unjudged) {
      const std::string& site = finding->failure.site;
      facts.push_back(
          {"unjudged",
           std::format("{} {}{}{}", finding->signature,
                       finding->folder.empty() ? "" : (folder / finding->folder).string(),
                       site.empty() ? "" : "\n  at ", site)});
      continue;
    }
    std::string text = std::format("{} (seen {})", finding->signature, finding->count);
    for (const Finding::Variant& variant : finding->variants)
      text += "\n  also as " + variant.signature;
    facts.push_back({finding->is_advisory() ? "advisory" : "new", text});
  }
  if (!folder.empty() && summary.state != "unwritable") {
    facts.push_back({"report", (folder / "report.html").string()});
  }
  say(std::format("\n{}{}.", fact_lines(facts), summary.verdict()));
}

}  // namespace clstress
