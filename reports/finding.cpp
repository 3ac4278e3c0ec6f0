#include "reports/finding.hpp"

#include <format>

#include "core/reduce/signature.hpp"
#include "reports/json_fields.hpp"
#include "reports/prose.hpp"
#include "reports/reproducer.hpp"

namespace clstress {
namespace {

// A race that a worker loses every time may be won by a C program, whose timing differs.
constexpr u64 fewest_reproducer_runs = 256;

bool is_quick_to_repeat(const Plan& plan) {
  constexpr u64 most_steps = 200;
  return plan.steps.size() <= most_steps && plan.work + plan.work_items <= MiB &&
         plan.paused == 0 && !plan.disposable && !plan.leaves_worker &&
         plan.runs_again == nullptr && std::ranges::none_of(plan.steps, [](const Step& step) {
           return step.builds || std::holds_alternative<step::Enter>(step.action);
         });
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding::Variant, signature, case_text)

namespace {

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
  visit("/site", f.failure.site, Optional());
  visit("/sites", f.sites, Optional());
  visit("/backtrace", f.failure.backtrace, Optional());
  visit("/variants", f.variants, Optional());
  visit("/step_index", f.failure.step, Optional());
  visit("/provisional", f.failure.provisional, Optional());
}

}  // namespace

std::string driver_label(const DeviceInfo& device) {
  return std::format("{} {} on {}", device.platform, device.driver_version, device.name);
}

void Finding::set_case(const PlannedCase& planned, const DeviceInfo& device) {
  operations = planned.c.ops.size();
  repeat = planned.c.repeat;
  case_text = format_case(planned.c);
  std::vector<Fact> facts = failure_facts(failure);
  facts.insert(facts.begin(), {{"signature", signature}, {"driver", driver_label(device)}});
  PlannedCase repeated = planned;
  if (is_quick_to_repeat(planned.plan))
    repeated.c.repeat = std::max(repeat, fewest_reproducer_runs);
  reproducer_text = reproducer(
      repeated, "Found by clstress " CLSTRESS_VERSION ".\n" + fact_lines(facts), device.platform);
}

bool Finding::is_same_bug(const Finding& other) const {
  if (state == unjudged || other.state == unjudged) return false;
  if (std::ranges::find_first_of(sites, other.sites) != sites.end()) return true;
  if (state == unreproduced || other.state == unreproduced)
    return signature == other.signature && sites.empty() && other.sites.empty();
  const auto names = [](const Finding& finding) {
    std::vector<std::string_view> all{finding.signature};
    for (const Variant& variant : finding.variants) all.emplace_back(variant.signature);
    return all;
  };
  const auto own = names(*this);
  return std::ranges::find_first_of(own, names(other)) != own.end();
}

Json to_json(const Finding& finding) {
  Json json{{"kind", name_of(finding.failure.symptom.kind)},
            {"state", finding_state_names[finding.state]},
            {"case", finding.folder + "/min.clcase"},
            {"original", finding.folder + "/original.clcase"},
            {"reproducer", finding.folder + "/repro.c"},
            {"markdown", finding.folder + "/report.md"}};
  finding_fields(finding, field_writer(json));
  return json;
}

Finding finding_from_json(const Json& json) {
  Finding finding;
  finding_fields(finding, field_reader(json));
  finding.failure.symptom.kind = from_name<FailureKind>(failure_kind_names, json.at("kind"));
  if (json.contains("state")) {
    finding.state = from_name<Finding::State>(finding_state_names, json.at("state"));
    return finding;
  }
  // Version 0.1.0 told these by the signature alone, and let a list excuse them by it.
  if (has_shape(finding.signature, unreproduced_shape)) finding.state = Finding::unreproduced;
  if (has_shape(finding.signature, unshrunk_shape)) finding.state = Finding::unjudged;
  finding.known &= finding.state == Finding::confirmed;
  return finding;
}

}  // namespace clstress
