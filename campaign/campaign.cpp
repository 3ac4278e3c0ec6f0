#include "campaign/campaign.hpp"

#include <format>
#include <print>

#include "campaign/fuzzing.hpp"
#include "campaign/replay.hpp"
#include "campaign/resume.hpp"
#include "campaign/stream.hpp"
#include "core/case/text.hpp"
#include "reports/prose.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

// Narrows the recipe to the properties that the command has and the device can run.
void choose_properties(Context& context, Summary& summary) {
  const Options& options = context.options;
  std::vector<std::size_t>& chosen = context.options.recipe.properties;
  const bool named = !chosen.empty();
  for (std::size_t i = 0; !named && i < properties().size(); ++i) chosen.push_back(i);
  std::erase_if(chosen, [&](std::size_t index) {
    const Property& property = properties()[index];
    const bool offered = options.command == Options::fuzz
                             ? std::ranges::contains(fuzzed_properties(), index)
                         : options.command == Options::sweep ? property.matrix_size > 0
                                                             : true;
    if (!offered && named) {
      throw InputError(
          std::format("{} has no property '{}'", command_names[options.command], property.name));
    }
    if (!offered) return true;
    if (options.command == Options::fuzz) fuzz_target(index);
    const std::string_view why = lacking(context.device, property.needs);
    summary.properties[std::string(property.name)].skipped =
        why.empty() ? "" : std::format("the device cannot run it: {}", why);
    return !why.empty();
  });
}

KnownList read_known_list(const Options& options) {
  if (options.known.empty() || (options.update_known && !fs::exists(options.known))) return {};
  return {read_text_file(options.known), options.known.string()};
}

void update_known_list(Context& context, const Summary& summary, const Store& store) {
  KnownList::Update update{{}, {}, summary.fixed};
  std::size_t added = 0;
  for (const CaseResult& result : summary.results) {
    // These would change the meaning of the line.
    const bool nameable =
        result.name.find_first_of("#\r\n") == std::string::npos && !result.name.starts_with('|');
    if (result.outcome == CaseResult::failed)
      update.failing_cases.push_back(nameable ? result.name : result.note);
    if (result.outcome == CaseResult::fixed) update.fixed.push_back(result.note);
  }
  for (std::size_t number = 0; summary.results.empty() && number < store.bugs().size(); ++number) {
    const auto& bug = store.bugs()[number];
    const Finding* finding = store.finding_of(number);
    if (finding == nullptr || (bug->variants.empty() && bug->sites.empty())) continue;
    update.bugs.push_back(bug);
    added += summary.fails_on(*finding) ? 1 : 0;
  }
  const std::size_t left = summary.results.empty() ? summary.new_findings() - added : 0;
  write_file(context.options.known, context.known.updated(update));
  context.console.say(std::format(
      "{}: {} added, {} removed.{}", context.options.known.string(),
      added + update.failing_cases.size(), update.fixed.size(),
      left == 0
          ? ""
          : std::format(" {} cannot be listed, having neither a minimal case nor a site.", left)));
}

}  // namespace

int run_campaign(Options given) {
  Context context;
  Options& options = context.options = std::move(given);
  // The driver loads while the files are read.
  auto first = std::make_unique<Worker>(self_launch(options));
  context.known = read_known_list(options);
  std::vector<Input> inputs = gather_inputs(options.inputs);
  context.device = await_device(*first);
  context.start_up_seconds = first->start_up_seconds();
  for (const Input& input : inputs) {
    if (!input.stored) (void)input.load(context.device);
  }

  std::optional<Folder> folder;
  Summary summary;
  const bool resumes = options.resume && fs::exists(options.out / "summary.json");
  if (resumes) {
    folder = Folder::reopen(options.out);
    summary = take_up(context, *folder);
    context.known = read_known_list(options);
  }
  for (const std::string& warning : context.known.warnings())
    std::println(stderr, "clstress: {}", clean_text(warning));
  if (options.command == Options::sweep && options.recipe.elements == 0)
    options.recipe.elements = default_elements;
  const bool endless = options.command == Options::run || options.command == Options::fuzz;
  if (endless && options.time == 0 && options.cases == 0) options.time = default_seconds;
  const Json remaining = summary.resume.is_null() ? Json() : summary.resume.at("remaining");
  summary.command = command_names[options.command];
  summary.strict = options.strict;
  summary.seed = options.recipe.seed;
  summary.device = context.device;
  summary.drivers = {driver_label(context.device)};
  const Json settings = resumable_settings(options);
  if (options.command != Options::replay) choose_properties(context, summary);
  if (!folder && (options.command != Options::replay || !options.out.empty()))
    folder = Folder::create(options.out);
  const fs::path out = folder ? folder->path() : "";

  std::unique_ptr<CaseSource> source;
  if (options.command == Options::replay) {
    source = std::make_unique<Replay>(context, std::move(inputs));
  } else if (options.command == Options::fuzz) {
    source = std::make_unique<Fuzzing>(context, out);
  } else {
    source = std::make_unique<Stream>(context, remaining);
  }
  Supervisor supervisor(context, *source, std::move(summary), std::move(folder), settings);
  context.console.say(std::format(
      "clstress {} on {}{}", command_names[options.command], driver_label(context.device),
      options.command == Options::replay ? "" : std::format(", seed {}", options.recipe.seed)));
  const Summary result = supervisor.run(std::move(first));
  context.console.show_summary(result, out);
  if (!result.error.empty()) std::println(stderr, "clstress: {}", clean_text(result.error));
  if (options.update_known && result.judged > 0)
    update_known_list(context, result, supervisor.store());
  return result.exit_status();
}

}  // namespace clstress
