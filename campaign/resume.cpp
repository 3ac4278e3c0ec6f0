#include "campaign/resume.hpp"

#include <fmt/format.h>

#include "campaign/stream.hpp"
#include "core/case/text.hpp"
#include "reports/prose.hpp"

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
          file.path().parent_path() / fmt::format("killed-{:08x}.clcase", stable_hash(text));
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
        fmt::format("{}: cannot resume: that run had another {}", folder.path().string(), what));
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
    throw InputError(fmt::format("{}/summary.json: {}", folder.path().string(), error.what()));
  }
  if (summary.state == "running") name_cases_in_flight(context, folder);
  context.earlier_seconds = summary.seconds;
  context.console.say(fmt::format("Resuming after {} and {} cases.", duration_text(summary.seconds),
                                  summary.cases));
  summary.state = "running";
  summary.error.clear();
  return summary;
}

std::vector<Unfinished> unfinished_business(Summary& summary, const Folder& folder) {
  // The folders say more than the summary, which may be a few seconds older.
  std::vector<Unfinished> unfinished;
  std::error_code none;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder.path() / "findings", none)) {
    const std::string place = "findings/" + entry.path().filename().string();
    const auto listed = std::ranges::find(summary.findings, place, &Finding::folder);
    const bool draft = place.starts_with("findings/unshrunk-");
    const fs::path file = entry.path() / "original.clcase";
    if ((listed != summary.findings.end() && !draft) || !fs::exists(file)) continue;
    Case c = parse_case(read_text_file(file), file.string());
    Plan plan = lower_input(c, file.string());
    Incident incident{{std::move(c), std::move(plan)}, {}, {}, true};
    if (listed != summary.findings.end()) {
      incident.failure = listed->failure;
      incident.token = listed->token;
      incident.spoiled = false;
      summary.findings.erase(listed);
    }
    unfinished.push_back({std::move(incident), place});
  }
  summary.unjudged.clear();
  return unfinished;
}

}  // namespace clstress
