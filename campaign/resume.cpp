#include "campaign/resume.hpp"

#include <format>

#include "campaign/stream.hpp"
#include "core/case/text.hpp"
#include "reports/prose.hpp"
#include "reports/summary_json.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

// Keeps a record of what was running, since the new workers will overwrite it.
void name_cases_in_flight(Context& context, const Folder& folder) {
  std::error_code none;
  for (const fs::directory_entry& file :
       fs::directory_iterator(folder.path() / "in-flight", none)) {
    if (!file.path().filename().string().starts_with("worker-")) continue;
    std::string text = read_text_file(file.path());
    text.erase(text.find_last_not_of('\n') + 1);
    if (text.empty()) continue;
    if (text.starts_with("clcase")) {
      const fs::path kept =
          file.path().parent_path() / std::format("killed-{:08x}.clcase", stable_hash(text));
      write_file(kept, text + '\n');
      text = kept.string();
    }
    context.console.say("In flight when the run was killed: " + printable(text, 400));
  }
}

}  // namespace

Json resumable_settings(const Options& options) {
  return {{"recipe", options.recipe},
          {"shard", options.shard},
          {"time", options.time},
          {"cases", options.cases},
          {"corpus", options.corpus.empty() ? "" : fs::absolute(options.corpus).string()},
          {"known", options.known.empty() ? "" : fs::absolute(options.known).string()}};
}

Summary take_up(Context& context, const Folder& folder) {
  Options& options = context.options;
  Summary summary = read_summary(folder.path());
  const auto require = [&](bool holds, std::string_view what) {
    if (holds) return;
    throw InputError(
        std::format("{}: cannot resume: that run had another {}", folder.path().string(), what));
  };
  require(summary.command == command_names[options.command], "command");
  require(driver_label(summary.device) == driver_label(context.device), "device or driver");
  try {
    const Json& settings = summary.resume.at("settings");
    const Recipe recipe = settings.at("recipe");
    const Shard shard = settings.at("shard");
    const Recipe& asked = options.recipe;
    require(!options.seed_given || asked.seed == recipe.seed, "--seed");
    require(asked.properties.empty() || asked.properties == recipe.properties, "--only");
    require(asked.elements == 0 || asked.elements == recipe.elements, "--elements");
    require(asked.max_size == 0 || std::tie(asked.min_size, asked.max_size) ==
                                       std::tie(recipe.min_size, recipe.max_size),
            "--min-size or --max-size");
    require(options.shard == Shard() || options.shard == shard, "--shard");
    options.recipe = recipe;
    options.shard = shard;
    if (options.time == 0 && options.cases == 0) {
      options.time = settings.at("time");
      options.cases = settings.at("cases");
    }
    if (options.corpus.empty()) options.corpus = settings.at("corpus").get<std::string>();
    if (options.known.empty()) options.known = settings.at("known").get<std::string>();
  } catch (const Json::exception& error) {
    throw InputError(std::format("{}/summary.json: {}", folder.path().string(), error.what()));
  }
  if (summary.state == "running") name_cases_in_flight(context, folder);
  context.earlier_seconds = summary.seconds;
  context.console.say(std::format("Resuming after {} and {} cases.", duration_text(summary.seconds),
                                  summary.cases));
  summary.state = "running";
  summary.error.clear();
  options.strict |= summary.strict;
  return summary;
}

Incident stored_incident(const Finding& finding, const Folder& folder) {
  const auto read = [&](const char* name) {
    const fs::path file = folder.path() / finding.folder / name;
    return parse_planned(read_text_file(file), file.string());
  };
  Incident incident{read("original.clcase"), finding.failure, finding.token};
  if (fs::exists(folder.path() / finding.folder / "history.clcase")) {
    Case earlier = read("history.clcase").c;
    // The file ends with the case itself, after a checkpoint.
    const std::size_t own = std::min(incident.original.c.ops.size() + 1, earlier.ops.size());
    earlier.ops.erase(earlier.ops.end() - static_cast<std::ptrdiff_t>(own), earlier.ops.end());
    incident.history = [earlier](std::size_t) { return std::vector{earlier}; };
  }
  return incident;
}

Bug stored_bug(const Finding& finding) {
  Bug bug{.name = finding.signature,
          .sites = finding.sites,
          .flaky = finding.state == Finding::unreproduced};
  if (finding.state == Finding::confirmed && finding.shrunk)
    bug.add_variant(finding.signature, parse_planned(finding.case_text, finding.folder));
  for (const Finding::Variant& variant : finding.variants)
    bug.add_variant(variant.signature, parse_planned(variant.case_text, finding.folder));
  return bug;
}

}  // namespace clstress
