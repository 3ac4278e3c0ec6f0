#pragma once

#include "reports/summary.hpp"

// Findings and runs in words, shared by the terminal, Markdown, JUnit and HTML.
namespace clstress {

// Valid UTF-8 with no control characters but line ends and tabs.
std::string clean_text(std::string_view text);
// One word for a POSIX shell.
std::string shell_word(std::string_view text);
std::string duration_text(double seconds);
std::string bytes_text(u64 bytes);

struct Fact {
  std::string_view label;
  std::string text;
};
std::vector<Fact> failure_facts(const Failure& failure);
// `folder` is where the run's output is, as the reader would type it.
std::vector<Fact> finding_facts(const Finding& finding, const std::filesystem::path& folder);
std::vector<Fact> run_facts(const Summary& summary);
// "label: text" lines, aligned.
std::string fact_lines(std::span<const Fact> facts, std::string_view indent = "");

// For a driver's tracker.
std::string markdown(const Finding& finding);

}  // namespace clstress
