#include "reports/prose.hpp"

#include <bit>
#include <cmath>
#include <format>

#include "core/schema/joined.hpp"
#include "reports/reach_map.hpp"

namespace clstress {
namespace {

std::string reproduces(const Finding& finding) {
  if (finding.replays_tried == 0) return "not replayed";
  std::string text = std::format("{} of {} replays", finding.replays_failed, finding.replays_tried);
  if (finding.repeat > 1 && finding.state == Finding::confirmed) {
    text += std::format("; flaky or history-dependent, so the saved case repeats up to {} times",
                        finding.repeat);
  }
  return text;
}

std::string_view caveat(const Finding& finding) {
  if (finding.state == Finding::unreproduced)
    return "it did not fail again; the cases before it, if any, are in history.clcase";
  if (finding.state == Finding::unjudged) {
    return finding.failure.provisional
               ? "unjudged: there was no time to tell a hang from slowness; --resume does that"
               : "unjudged: there was no time to tell whether it is a known bug; --resume does "
                 "that";
  }
  return finding.shrunk ? "" : "the case is not fully shrunk";
}

// A fence longer than any run of backticks inside keeps the text from ending it.
std::string fenced(std::string_view text, std::string_view language) {
  std::string fence = "```";
  while (text.contains(fence)) fence += '`';
  return std::format("{0}{1}\n{2}{3}{0}\n", fence, language, clean_text(text),
                     text.ends_with('\n') ? "" : "\n");
}

}  // namespace

std::string clean_text(std::string_view text) {
  std::string clean = Json::parse(dump(text));
  std::erase_if(clean, [](char c) {
    return (static_cast<u8>(c) < ' ' && c != '\n' && c != '\t') || c == '\x7f';
  });
  return clean;
}

std::string shell_word(std::string_view text) {
  const auto plain = [](char c) {
    return std::isalnum(static_cast<u8>(c)) != 0 || std::string_view("-_./:@=+").contains(c);
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string duration_text(double seconds) {
  const auto whole = static_cast<u64>(seconds);
  if (whole < 60) return std::format("{:.1f}s", seconds);
  if (whole < 3600) return std::format("{}m{:02}s", whole / 60, whole % 60);
  return std::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

std::string bytes_text(u64 bytes) {
  constexpr auto units = words("bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");
  const int unit = (std::bit_width(bytes | 1) - 1) / 10;
  const double amount = std::ldexp(static_cast<double>(bytes), -10 * unit);
  return std::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, units[unit]);
}

std::vector<Fact> failure_facts(const Failure& failure) {
  std::vector<Fact> facts{{"where", failure.where},
                          {"expected", failure.expected},
                          {"actual", failure.actual},
                          {"rule", failure.rule}};
  if (!failure.site.empty()) facts.push_back({"site", failure.site});
  if (!failure.backtrace.empty()) facts.push_back({"backtrace", failure.backtrace});
  if (!failure.log.empty()) facts.push_back({"driver said", failure.log});
  return facts;
}

std::vector<Fact> finding_facts(const Finding& finding, const std::filesystem::path& folder) {
  std::vector<Fact> facts = failure_facts(finding.failure);
  facts.push_back({"reproduces", reproduces(finding)});
  if (const std::string_view note = caveat(finding); !note.empty())
    facts.push_back({"note", std::string(note)});
  for (const Finding::Variant& variant : finding.variants)
    facts.push_back({"variant", variant.signature});
  if (!finding.token.empty()) facts.push_back({"token", finding.token});
  if (!finding.folder.empty()) {
    const std::filesystem::path place = folder / finding.folder;
    facts.push_back({"replay", "clstress replay " + shell_word((place / "min.clcase").string())});
    facts.push_back({"reproducer", std::format("cc {} -lOpenCL && ./a.out",
                                               shell_word((place / "repro.c").string()))});
  }
  return facts;
}

std::vector<Fact> run_facts(const Summary& summary) {
  std::vector<Fact> facts;
  facts.reserve(summary.drivers.size());
  for (const std::string& driver : summary.drivers) facts.push_back({"driver", driver});
  facts.push_back({"command", summary.command == "replay" || summary.command == "report"
                                  ? summary.command
                                  : std::format("{}, seed {}", summary.command, summary.seed)});
  facts.push_back(
      {"tested", std::format("{} cases in {} ({:.0f} a second), {} operations, {} compared",
                             summary.cases, duration_text(summary.seconds),
                             static_cast<double>(summary.cases) / std::max(summary.seconds, 1e-3),
                             summary.operations, bytes_text(summary.bytes_checked))});
  std::vector<std::string> counts;
  for (const auto& [name, count] : summary.properties) {
    if (count.skipped.empty()) counts.push_back(std::format("{} {}", name, count.cases));
  }
  if (!counts.empty()) facts.push_back({"properties", joined(counts, ", ")});
  for (const auto& [name, count] : summary.properties) {
    if (!count.skipped.empty())
      facts.push_back({"skipped", std::format("{}: {}", name, count.skipped)});
    if (count.unsupported != 0) {
      facts.push_back({"skipped", std::format("{}: {} cases need what the device lacks", name,
                                              count.unsupported)});
    }
  }
  for (const auto& [reason, count] : summary.inconclusive_reasons) {
    facts.push_back({"inconclusive", std::format("{} cases: {}", count, reason)});
  }
  if (summary.steered != 0) {
    facts.push_back(
        {"steered",
         std::format("{} cases changed or left out, as they would repeat a bug", summary.steered)});
  }
  for (std::string& gap : summary.gaps()) facts.push_back({"untested", std::move(gap)});
  for (const std::string& name : summary.fixed) facts.push_back({"fixed", name});
  if (summary.killed_workers != 0) {
    facts.push_back({"killed", std::format("{} workers, from outside; their cases were run again",
                                           summary.killed_workers)});
  }
  if (summary.recycled_workers != 0) {
    facts.push_back(
        {"leak", std::format("{} workers were replaced after growing by {} in all",
                             summary.recycled_workers, bytes_text(summary.recycled_bytes))});
  }
  if (summary.command == "run" || summary.command == "fuzz" || summary.command == "report") {
    constexpr std::size_t holes_shown = 4;
    const Coverage coverage = total_coverage(summary.reached);
    const std::vector<std::string> holes = never_reached(summary.reached);
    std::string text =
        std::format("{} of {} mixes of operation, flags, size, alignment and dependency",
                    coverage.reached, coverage.possible);
    const auto shown = std::span(holes).first(std::min(holes.size(), holes_shown));
    if (!holes.empty()) text += std::format("\nnever: {}", joined(shown, ", "));
    if (holes.size() > holes_shown)
      text += std::format(", and {} more", holes.size() - holes_shown);
    facts.push_back({"reached", text});
  }
  if (!summary.error.empty()) facts.push_back({"error", summary.error});
  return facts;
}

std::string fact_lines(std::span<const Fact> facts, std::string_view indent) {
  constexpr int label_width = 14;
  std::string out;
  for (const Fact& fact : facts) {
    out += std::format("{}{:<{}}", indent, std::string(fact.label) + ':', label_width);
    std::string text = clean_text(fact.text);
    while (text.ends_with('\n')) text.pop_back();
    for (const char c : text) {
      out += c;
      if (c == '\n') out += std::format("{}{:{}}", indent, "", label_width);
    }
    out += '\n';
  }
  return out;
}

std::string markdown(const Finding& finding) {
  std::vector<Fact> facts{{"signature", finding.signature}};
  for (const auto& [driver, count] : finding.drivers) facts.push_back({"driver", driver});
  for (Fact& fact : failure_facts(finding.failure)) facts.push_back(std::move(fact));
  facts.push_back({"reproduces", reproduces(finding)});
  std::string cases = fenced(finding.case_text, "text");
  for (const Finding::Variant& variant : finding.variants)
    cases += "\nA variant:\n\n" +
             fenced(std::format("# {}\n{}", variant.signature, variant.case_text), "text");
  return std::format(
      "## {} found by clstress {}\n\n{}\nThe minimal case:\n\n{}\n"
      "<details><summary>C reproducer: <code>cc repro.c -lOpenCL &amp;&amp; "
      "./a.out</code></summary>\n\n"
      "{}\n</details>\n",
      name_of(finding.failure.symptom.kind), CLSTRESS_VERSION, fenced(fact_lines(facts), "text"),
      cases, fenced(finding.reproducer_text, "c"));
}

}  // namespace clstress
