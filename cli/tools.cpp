#include "cli/tools.hpp"

#include <format>
#include <print>

#include "campaign/context.hpp"
#include "campaign/inputs.hpp"
#include "core/api/event/event.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/case/text.hpp"
#include "core/reduce/signature.hpp"
#include "core/schema/joined.hpp"
#include "reports/merge.hpp"
#include "reports/prose.hpp"
#include "reports/reproducer.hpp"
#include "reports/summary_json.hpp"
#include "triage/triage.hpp"

namespace clstress::tools {
namespace fs = std::filesystem;
namespace {

void deliver(const fs::path& output, std::string_view text) {
  if (!output.empty()) {
    write_file(output, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    throw WriteError("cannot write to standard output");
  }
}

std::string comment(std::string_view text) {
  std::string out;
  while (!text.empty()) out += std::format("# {}\n", clean_text(take_line(text)));
  return out;
}

}  // namespace

int devices(const Options& options, bool as_json) {
  Json list = Json::array();
  std::string text;
  for (const DeviceInfo& device : Worker(self_launch(options)).all_devices()) {
    Json& entry = list.emplace_back(device);
    std::vector<Fact> facts{{"platform", device.platform},
                            {"version", device.version},
                            {"driver", device.driver_version}};
    std::vector<std::string_view> runnable;
    for (const Property& property : properties()) {
      const std::string_view why = lacking(device, property.needs);
      Json& status = entry["properties"][std::string(property.name)] = {{"supported", why.empty()}};
      if (why.empty()) {
        runnable.push_back(property.name);
      } else {
        status["skipped"] = why;
        facts.push_back({"cannot run", std::format("{}: {}", property.name, why)});
      }
    }
    facts.insert(facts.begin() + 3, {"can run", joined(runnable, ", ")});
    if (!device.has(capability::doubles))
      facts.push_back({"lacks", "double precision, so those types are left out"});
    if (!device.has(capability::non_uniform)) facts.push_back({"lacks", "non-uniform work-groups"});
    if (!device.has(capability::out_of_order)) facts.push_back({"lacks", "out-of-order queues"});
    text +=
        std::format("{}: {}\n{}", device.index, clean_text(device.name), fact_lines(facts, "   "));
  }
  deliver({}, as_json ? dump(list, 1) + '\n' : text);
  return 0;
}

int shrink(const Options& options, const std::string& what, const fs::path& output) {
  const Input input = single_input(what);
  auto first = std::make_unique<Worker>(self_launch(options));
  const DeviceInfo device = await_device(*first);
  const Incident incident{input.load(device)};
  if (const std::string_view why = lacking(device, incident.original.plan.needs); !why.empty())
    throw DeviceUnavailable(std::format("{}: the device cannot run it: {}", what, why));

  Runner runner(self_launch(options));
  runner.adopt(std::move(first));
  const Clock::time_point start = Clock::now();
  const Conclusion conclusion =
      triage(incident, {},
             {runner, device, options.timeout, [&] { return seconds_since(start); },
              [] { return cancelled.load(); }});
  if (conclusion.state == Conclusion::seen) throw Cancelled{};
  if (conclusion.state == Conclusion::unreproduced || conclusion.state == Conclusion::passed) {
    std::println(stderr, "{} does not fail on {}, so there is nothing to shrink.", what,
                 clean_text(driver_label(device)));
    return 0;
  }

  const Specimen& specimen = *conclusion.specimen;
  Finding finding;
  finding.failure = specimen.failure;
  finding.shrunk = conclusion.state != Conclusion::reproduced;
  finding.repeat = specimen.attempts;
  finding.replays_failed = specimen.replays_failed;
  finding.replays_tried = specimen.replays_tried;
  deliver(output, format_case(specimen.planned.c));
  std::println(stderr, "{}\n{}Shrunk from {} to {} operations in {} executions.",
               signature(finding.failure.symptom, specimen.planned),
               fact_lines(finding_facts(finding, ""), "  "), incident.original.c.ops.size(),
               specimen.planned.c.ops.size(), conclusion.requests);
  return 1;
}

int export_c(const Options& options, const std::string& what, const fs::path& output) {
  const Input input = single_input(what);
  // A file can be exported on a machine with no driver.
  const bool needs_device = !input.stored || !options.devices.empty();
  const DeviceInfo device = needs_device ? Worker(self_launch(options)).device() : DeviceInfo();
  deliver(output,
          reproducer(input.load(device), "Exported by clstress " CLSTRESS_VERSION " from " + what,
                     device.platform));
  return 0;
}

int report(const std::vector<fs::path>& runs, const fs::path& out, bool strict) {
  const Summary summary = merge_runs(runs, out, strict);
  Console().show_summary(summary, out);
  return summary.exit_status();
}

int corpus_add(const fs::path& finding, const fs::path& corpus, std::string name) {
  const fs::path file = fs::is_directory(finding) ? finding / "min.clcase" : finding;
  single_input(file.string());
  const fs::path place = fs::weakly_canonical(file).parent_path();
  const bool of_finding = place.parent_path().filename() == "findings";
  if (name.empty()) name = of_finding ? place.filename().string() : file.stem().string();
  if (name.contains('/')) throw InputError("--name must be a file name, not a path");

  std::string text = read_text_file(file);
  const fs::path run = place.parent_path().parent_path();
  if (of_finding && fs::exists(run / "summary.json")) {
    for (const Finding& found : read_summary(run).findings) {
      if (fs::path(found.folder).filename() != place.filename()) continue;
      std::vector<Fact> facts{{"signature", found.signature}};
      for (const auto& [driver, count] : found.drivers) facts.push_back({"driver", driver});
      for (const Fact& fact : failure_facts(found.failure)) facts.push_back(fact);
      text.insert(text.find('\n') + 1, comment(fact_lines(facts)));
    }
  }
  const fs::path target = corpus / (name.ends_with(".clcase") ? name : name + ".clcase");
  const auto same_case = [&] {
    return format_case(*single_input(target.string()).stored) ==
           format_case(parse_case(text, file.string()));
  };
  if (fs::exists(target) && !same_case()) {
    throw InputError(
        std::format("{}: another case has this name; choose one with --name", target.string()));
  }
  make_directories(corpus);
  if (!fs::exists(target)) write_file(target, text);
  deliver({}, target.string() + '\n');
  return 0;
}

}  // namespace clstress::tools
