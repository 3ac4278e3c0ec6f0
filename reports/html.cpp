#include <format>

#include "core/schema/joined.hpp"
#include "embedded/report.css.hpp"
#include "reports/documents.hpp"
#include "reports/markup.hpp"
#include "reports/reach_map.hpp"

namespace clstress {
namespace {

using Node = pugi::xml_node;
using Point = std::pair<double, double>;

void add_text(Node parent, const std::string& text) {
  parent.append_child(pugi::node_pcdata).set_value(clean_text(text).c_str());
}

// Marks the bytes of a hex dump that differ from those in `other`.
void add_bytes(Node cell, const std::string& bytes, const std::string& other) {
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    if (bytes.compare(at, 2, other, at, 2) != 0) {
      element(cell, "mark", {}, bytes.substr(at, 3));
    } else {
      add_text(cell, bytes.substr(at, 3));
    }
  }
}

void add_facts(Node parent, std::span<const Fact> facts, const Failure* failure = nullptr) {
  const bool is_dump = failure != nullptr && failure->symptom.kind == FailureKind::wrong_data &&
                       failure->expected.size() == failure->actual.size() &&
                       failure->actual.size() % 3 == 2;
  const Node list = element(parent, "dl");
  for (const Fact& fact : facts) {
    element(list, "dt", {}, fact.label);
    if (is_dump && fact.label == "actual") {
      add_bytes(element(list, "dd"), fact.text, failure->expected);
    } else {
      element(list, "dd", {}, fact.text);
    }
  }
}

void add_listing(Node parent, std::string_view title, const std::string& text) {
  const Node details = element(parent, "details");
  element(details, "summary", {}, title);
  element(details, "pre", {}, text);
}

void add_findings(Node body, const Summary& summary) {
  constexpr std::size_t most_shown_open = 3;
  std::size_t number = 0;
  std::string_view section;
  for (const Finding* finding : summary.by_severity()) {
    const std::string_view heading = finding->known ? "Known findings"
                                     : finding->is_advisory()
                                         ? "Advisories: the specification leaves these open"
                                         : "New findings, most severe first";
    if (std::exchange(section, heading) != heading) element(body, "h2", {}, heading);
    Node details =
        element(body, "details", {{"class", "finding"}, {"id", std::format("f{}", ++number)}});
    if (summary.fails_on(*finding) && summary.new_findings() <= most_shown_open)
      details.append_attribute("open");
    const Node title = element(details, "summary");
    element(title, "span", {{"class", "count soft"}}, std::format("seen {}×", finding->count));
    element(title, "span", {{"class", summary.fails_on(*finding) ? "tag bad" : "tag soft"}},
            name_of(finding->failure.symptom.kind));
    element(title, "code", {}, finding->signature.substr(finding->signature.find(':') + 1));
    const Node content = element(details, "div", {{"class", "body"}});
    std::vector<Fact> facts = finding_facts(*finding, "");
    facts.push_back({"signature", finding->signature});
    add_facts(content, facts, &finding->failure);
    element(content, "h3", {}, "Minimal case");
    element(content, "pre", {}, finding->case_text);
    for (const Finding::Variant& variant : finding->variants)
      add_listing(content, "Variant " + variant.signature, variant.case_text);
    add_listing(content, "C reproducer", finding->reproducer_text);
    add_listing(content, "Markdown for a bug report", markdown(*finding));
  }
}

Node add_table(Node body, const char* style) {
  return element(element(body, "div", {{"class", "scroll"}}), "table", {{"class", style}});
}

void add_driver_columns(Node body, const Summary& summary) {
  element(body, "h2", {}, "Findings by driver");
  const Node table = add_table(body, "drivers");
  const Node head = element(element(table, "thead"), "tr");
  element(head, "th", {}, "signature");
  for (const std::string& driver : summary.drivers) element(head, "th", {}, driver);
  const Node rows = element(table, "tbody");
  std::size_t number = 0;
  for (const Finding* finding : summary.by_severity()) {
    const Node row = element(rows, "tr");
    element(element(row, "th"), "a", {{"href", std::format("#f{}", ++number)}}, finding->signature);
    for (const std::string& driver : summary.drivers) {
      const auto seen = finding->drivers.find(driver);
      const bool there = seen != finding->drivers.end();
      element(row, "td", {{"class", there ? "none" : ""}},
              there ? std::to_string(seen->second) : "–");
    }
  }
}

void add_chart(Node parent, const char* title, const std::vector<Point>& points) {
  constexpr double left = 56, right = 490, top = 10, bottom = 130;
  const double last = std::max(points.back().first, 1e-3);
  const double highest = std::max(std::ranges::max(points, {}, &Point::second).second, 1.0);
  std::string path;
  for (const auto& [x, y] : points) {
    path += std::format("{:.1f},{:.1f} ", left + (right - left) * x / last,
                        bottom - (bottom - top) * y / highest);
  }
  const Node figure = element(parent, "figure");
  element(figure, "figcaption", {}, title);
  const Node svg =
      element(figure, "svg", {{"viewBox", "0 0 500 150"}, {"role", "img"}, {"aria-label", title}});
  element(svg, "path",
          {{"class", "axis"}, {"d", std::format("M{} {}V{}H{}", left, top, bottom, right)}});
  element(svg, "polyline", {{"class", "curve"}, {"points", path}});
  const auto label = [&](double x, double y, const std::string& text) {
    element(svg, "text",
            {{"x", std::format("{}", x)}, {"y", std::format("{}", y)}, {"text-anchor", "end"}},
            text);
  };
  label(left - 6, top + 6, std::format("{:.0f}", highest));
  label(left - 6, bottom, "0");
  label(right, bottom + 16, duration_text(last));
}

void add_timeline(Node body, const Summary& summary) {
  std::vector<Point> rate;
  std::vector<Point> findings{{0, 0}};
  Sample before{};
  for (const Sample& sample : summary.timeline) {
    if (sample.seconds <= before.seconds) continue;
    const double speed =
        static_cast<double>(sample.cases - before.cases) / (sample.seconds - before.seconds);
    rate.insert(rate.end(), {{before.seconds, speed}, {sample.seconds, speed}});
    findings.emplace_back(sample.seconds, static_cast<double>(sample.findings));
    before = sample;
  }
  if (rate.empty()) return;
  element(body, "h2", {}, "Over time");
  const Node charts = element(body, "div", {{"class", "charts"}});
  add_chart(charts, "Cases a second", rate);
  add_chart(charts, "Findings", findings);
}

void add_families(Node body, const Summary& summary) {
  const Node table = add_table(body, "families");
  const Node head = element(element(table, "thead"), "tr");
  for (const char* title : {"family", "operations", "recorded", "in host threads",
                            "on a second device", "never carried out"})
    element(head, "th", {}, title);
  const Node rows = element(table, "tbody");
  for (const auto& [name, total, never] : reach_by_family(summary.operation_kinds)) {
    const Node row = element(rows, "tr");
    element(row, "th", {}, name);
    for (const u64 count :
         {total.carried_out, total.recorded, total.threaded, total.on_second_device})
      element(row, "td", {}, std::to_string(count));
    element(row, "td", {}, joined(never, ", "));
  }
}

void add_reach(Node body, const Summary& summary) {
  element(body, "h2", {}, "What was reached");
  // Runs of 0.1.0 did not count these.
  if (!summary.operation_kinds.empty()) add_families(body, summary);
  element(body, "p", {{"class", "soft"}},
          "For each operation and condition: the percentage of the mixes of the other three "
          "conditions that were tried with it. A red cell was never tried at all.");
  const Node table = add_table(body, "reach");
  const Node head = element(table, "thead");
  const Node groups = element(head, "tr");
  const Node values = element(head, "tr");
  element(groups, "th", {{"rowspan", "2"}});
  for (const ReachAxis& axis : reach_axes()) {
    element(groups, "th", {{"colspan", std::to_string(axis.values.size())}}, axis.name);
    for (const std::string_view value : axis.values) element(values, "th", {}, value);
  }
  const Node rows = element(table, "tbody");
  for (std::size_t op = 0; op < reach::operations().size(); ++op) {
    const Node row = element(rows, "tr");
    element(row, "th", {}, reach::operations()[op]->name);
    for (const ReachAxis& axis : reach_axes()) {
      for (std::size_t value = 0; value < axis.values.size(); ++value) {
        const Coverage c = coverage_of(summary.reached, op, axis, value);
        if (c.possible == 0) {
          element(row, "td", {{"title", "cannot occur"}}, "–");
          continue;
        }
        const u64 percent = c.reached == 0 ? 0 : std::max<u64>(100 * c.reached / c.possible, 1);
        element(row, "td",
                {{"class", percent == 0   ? "none"
                           : percent < 75 ? "some"
                                          : "most"},
                 {"title", std::format("{} commands", c.commands)}},
                std::to_string(percent));
      }
    }
  }
}

void add_results(Node body, const Summary& summary) {
  std::vector<Fact> facts;
  for (const CaseResult& result : summary.results) {
    if (result.outcome == CaseResult::passed) continue;
    facts.push_back({outcome_names[result.outcome], result.name + "  " + result.note});
  }
  if (facts.empty()) return;
  element(body, "h2", {}, "Replayed cases that did not simply pass");
  add_facts(body, facts);
}

}  // namespace

std::string html_report(const Summary& summary) {
  pugi::xml_document document;
  const Node html = element(document, "html", {{"lang", "en"}});
  const Node head = element(html, "head");
  element(head, "meta", {{"charset", "utf-8"}});
  element(head, "meta", {{"name", "viewport"}, {"content", "width=device-width, initial-scale=1"}});
  element(head, "title", {}, "clstress: " + summary.verdict());
  element(head, "style", {}, embedded::report_css);
  const Node body = element(html, "body");
  element(body, "h1", {{"class", summary.exit_status() == 0 ? "good" : "bad"}}, summary.verdict());
  add_facts(body, run_facts(summary));
  add_timeline(body, summary);
  if (summary.drivers.size() > 1 && !summary.findings.empty()) add_driver_columns(body, summary);
  add_findings(body, summary);
  add_results(body, summary);
  add_reach(body, summary);
  element(body, "p", {{"class", "soft"}},
          "clstress " CLSTRESS_VERSION ". Commands are relative to the folder of this page.");
  return "<!DOCTYPE html>\n" + serialise(document, pugi::format_raw | pugi::format_no_declaration |
                                                       pugi::format_no_empty_element_tags);
}

}  // namespace clstress
