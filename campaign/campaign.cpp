#include "campaign/campaign.hpp"

#include <fmt/format.h>

#include <thread>

#include "campaign/fuzzing.hpp"
#include "campaign/replay.hpp"
#include "campaign/resume.hpp"
#include "campaign/stream.hpp"
#include "core/case/text.hpp"
#include "reports/prose.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::milliseconds tick_interval{100};

// Narrows the recipe to the properties that the command has and the device can run.
void choose_properties(Context& context, Summary& summary) {
  const Options& options = context.options;
  std::vector<std::size_t>& chosen = context.options.recipe.properties;
  const bool named = !chosen.empty();
  for (std::size_t i = 0; !named && i < properties().size(); ++i) chosen.push_back(i);
  std::erase_if(chosen, [&](std::size_t index) {
    const Property& property = properties()[index];
    const bool offered = options.command == Options::fuzz
                             ? std::ranges::count(fuzzed_properties(), index) > 0
                         : options.command == Options::sweep ? property.matrix_size > 0
                                                             : true;
    if (!offered && named) {
      throw InputError(
          fmt::format("{} has no property '{}'", command_names[options.command], property.name));
    }
    if (!offered) return true;
    if (options.command == Options::fuzz) fuzz_target(index);
    const std::string_view why = lacking(context.device, property.needs);
    summary.properties[std::string(property.name)].skipped =
        why.empty() ? "" : fmt::format("the device cannot run it: {}", why);
    return !why.empty();
  });
}

std::string progress_line(const Context& context, Ledger& ledger, u64 total) {
  const double elapsed = context.elapsed();
  const u64 cases = ledger.with_summary([](const Summary& summary) { return summary.cases; });
  const double rate = static_cast<double>(cases) / std::max(elapsed, 1e-3);
  double left = context.options.time > 0 ? context.options.time - elapsed : HUGE_VAL;
  if (total > 0 && cases > 0)
    left = std::min(left, static_cast<double>(total - std::min(cases, total)) / rate);
  const auto [fresh, known] = ledger.finding_counts();
  return fmt::format("{} elapsed, {}, {} cases ({:.0f}/s), findings: {} new, {} known",
                     duration_text(elapsed),
                     left == HUGE_VAL ? "starting"
                     : left > 0       ? duration_text(left) + " left"
                                      : "finishing",
                     cases, rate, fresh, known);
}

// Runs `task`, and turns whatever ends it early into the end of the run.
template <typename Task>
void guarded(Ledger& ledger, Task task) {
  const auto end_run = [&](const char* cause, bool unwritable) {
    ledger.with_summary([&](Summary& summary) {
      if (summary.error.empty() || unwritable) summary.error = cause;
      if (unwritable) summary.state = "unwritable";
    });
    cancelled = true;
  };
  try {
    task();
  } catch (const Cancelled&) {
    return;
  } catch (const WriteError& error) {
    end_run(error.what(), true);
  } catch (const std::exception& error) {
    end_run(error.what(), false);
  }
}

void supervise(Context& context, Ledger& ledger, Activity& activity, std::unique_ptr<Worker> first,
               const std::vector<Unfinished>& unfinished) {
  std::vector<std::future<void>> jobs;
  jobs.reserve(activity.threads());
  for (std::size_t job = 0; job < activity.threads(); ++job) {
    jobs.push_back(
        std::async(std::launch::async, [&, job, worker = std::exchange(first, nullptr)]() mutable {
          Inquiry inquiry(context, ledger);
          guarded(ledger, [&] {
            for (std::size_t i = job; i < unfinished.size(); i += activity.threads()) {
              inquiry.take_up(unfinished[i].incident, unfinished[i].place);
            }
            activity.work(job, inquiry, std::move(worker));
          });
          guarded(ledger, [&] { inquiry.finish(); });
        }));
  }
  bool overran = false;
  for (const std::future<void>& job : jobs) {
    while (job.wait_for(tick_interval) != std::future_status::ready) {
      context.console.progress(progress_line(context, ledger, activity.total_cases()));
      guarded(ledger, [&] { ledger.tick(); });
      if (!cancelled && context.is_past(shrink_allowance + context.options.timeout + 1))
        cancelled = overran = true;
    }
  }
  ledger.with_summary([&](Summary& summary) {
    if (summary.state != "running") return;
    summary.state = !summary.error.empty()  ? "failed"
                    : cancelled && !overran ? "interrupted"
                                            : "finished";
  });
}

void update_known_list(Context& context, const Summary& summary) {
  std::vector<std::string> add;
  std::vector<std::string> remove;
  for (const CaseResult& result : summary.results) {
    // These would change the meaning of the line.
    const bool nameable = result.name.find_first_of("#\r\n") == std::string::npos;
    if (result.outcome == CaseResult::failed) add.push_back(nameable ? result.name : result.note);
    if (result.outcome == CaseResult::fixed) remove.push_back(result.note);
  }
  for (const Finding& finding : summary.findings) {
    if (summary.results.empty() && !finding.known) add.push_back(finding.signature);
  }
  write_file(context.options.known, context.known.updated(add, remove));
  context.console.say(fmt::format("{}: {} added, {} removed.", context.options.known.string(),
                                  add.size(), remove.size()));
}

}  // namespace

int run_campaign(Options given) {
  Context context;
  Options& options = context.options = std::move(given);
  // The driver loads while the files are read.
  auto first = std::make_unique<Worker>(self_launch(options.device));
  const auto read_known = [&] {
    if (options.known.empty() || (options.update_known && !fs::exists(options.known))) return;
    context.known = KnownList(options.known);
  };
  read_known();
  std::vector<Input> inputs = gather_inputs(options.inputs);
  context.device = first->device();
  for (const Input& input : inputs) {
    if (!input.stored) (void)input.load(context.device);
  }

  std::optional<Folder> folder;
  Summary summary;
  const bool resumes = options.resume && fs::exists(options.out / "summary.json");
  if (resumes) {
    folder = Folder::reopen(options.out);
    summary = take_up(context, *folder);
    read_known();
  }
  if (options.command == Options::sweep && options.recipe.elements == 0)
    options.recipe.elements = default_elements;
  const bool endless = options.command == Options::run || options.command == Options::fuzz;
  if (endless && options.time == 0 && options.cases == 0) options.time = default_seconds;
  const Json remaining = summary.resume.is_null() ? Json() : summary.resume.at("remaining");
  summary.command = command_names[options.command];
  summary.seed = options.recipe.seed;
  summary.device = context.device;
  summary.drivers = {driver_label(context.device)};
  const Json settings = resumable_settings(options);
  if (options.command != Options::replay) choose_properties(context, summary);
  if (!folder && (options.command != Options::replay || !options.out.empty()))
    folder = Folder::create(options.out);
  const auto unfinished =
      resumes ? unfinished_business(summary, *folder) : std::vector<Unfinished>();

  Ledger ledger(context, std::move(summary), std::move(folder));
  std::unique_ptr<Activity> activity;
  if (options.command == Options::replay) {
    activity = std::make_unique<Replay>(context, ledger, std::move(inputs));
  } else if (options.command == Options::fuzz) {
    activity = std::make_unique<Fuzzing>(context, ledger);
  } else {
    activity = std::make_unique<Stream>(context, ledger, remaining);
  }
  ledger.resume_state = [&] {
    return Json{{"settings", settings}, {"remaining", activity->remaining()}};
  };
  context.console.say(fmt::format(
      "clstress {} on {}{}", command_names[options.command], driver_label(context.device),
      options.command == Options::replay ? "" : fmt::format(", seed {}", options.recipe.seed)));
  if (!resumes) ledger.write_summary();
  context.winding_down = options.command != Options::replay && options.recipe.properties.empty();
  supervise(context, ledger, *activity, std::move(first), unfinished);
  activity->conclude();

  guarded(ledger, [&] { ledger.write_everything(); });
  const Summary result = ledger.snapshot();
  context.console.show_summary(result, ledger.folder_path());
  if (!result.error.empty()) fmt::print(stderr, "clstress: {}\n", clean_text(result.error));
  if (options.update_known && result.judged > 0) update_known_list(context, result);
  return result.exit_status();
}

}  // namespace clstress
