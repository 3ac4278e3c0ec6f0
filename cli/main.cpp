#include <CLI/CLI.hpp>
#include <csignal>
#include <print>
#include <random>

#include "campaign/campaign.hpp"
#include "campaign/fuzzing.hpp"
#include "campaign/minimise.hpp"
#include "campaign/stream.hpp"
#include "cli/tools.hpp"
#include "cli/values.hpp"
#include "core/case/text.hpp"
#include "props/sweep.hpp"
#include "reports/prose.hpp"

namespace clstress {
namespace {

constexpr int usage_status = 2;
constexpr int untested_status = 3;

class CommandLine {
 public:
  CommandLine() {
    options_.recipe.seed = std::random_device()();
    app_.set_version_flag("--version", "clstress " CLSTRESS_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 nothing new found; 1 findings; 2 wrong usage or a bad file;\n"
        "3 not everything could be tested, or results could not be written.");
    add_campaigns();
    add_tools();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : usage_status;
    }
    if (action_) return action_();
    std::print(stderr, "{}", app_.help());
    return usage_status;
  }

 private:
  CLI::App& command(CLI::App& parent, std::string_view name, const char* help,
                    const std::function<int()>& action) {
    return *parent.add_subcommand(std::string(name), help)->callback([this, action] {
      action_ = action;
    });
  }

  template <typename Set>
  CLI::Option* value(CLI::App& app, const char* name, const char* type, const char* help, Set set) {
    return app
        .add_option_function<std::string>(
            name, [=](const std::string& text) { set(name, text); }, help)
        ->type_name(type);
  }

  void add_device(CLI::App& app) {
    value(app, "--device", "TEXT",
          "Index or part of a name (default: the first); given twice, a pair of like devices",
          [this](const char* name, const std::string& text) {
            if (options_.devices.size() == 2)
              throw CLI::ValidationError(name, "at most two devices can be named");
            options_.devices.push_back(text);
          })
        ->trigger_on_parse();
  }

  void add_strict(CLI::App& app) {
    app.add_flag("--strict", options_.strict, "Let advisories fail the run");
  }

  void add_timeout(CLI::App& app) {
    value(app, "--timeout", "T",
          "How long a small case may stall before it is a hang (default: 5s)",
          [this](auto name, std::string_view text) {
            options_.timeout = parse_duration(name, text);
          });
  }

  CLI::App& campaign(Options::Command which, const char* help) {
    Options& o = options_;
    CLI::App& app = command(app_, command_names[which], help, [&o, which] {
      o.command = which;
      if (o.recipe.max_size == 0 && o.recipe.min_size > 1) o.recipe.max_size = o.recipe.min_size;
      if (o.recipe.max_size != 0 && o.recipe.min_size > o.recipe.max_size) {
        throw InputError("--min-size is larger than --max-size");
      }
      return run_campaign(o);
    });
    add_device(app);
    value(app, "--jobs,-j", "N", "Workers side by side (default: 1)",
          [&o](auto, std::string_view text) { o.jobs = parse_count("--jobs", text, 1, 256); });
    value(app, "--shard", "I/N", "Do only part I of N, counted from 1",
          [&o](auto, std::string_view text) { o.shard = parse_shard(text); });
    CLI::Option* out =
        app.add_option("--out", o.out,
                       which == Options::replay
                           ? "A new folder for the results, junit.xml among them"
                           : "A new folder for the results (default: clstress-out/N)")
            ->type_name("DIR");
    CLI::Option* known = app.add_option("--known", o.known, "Known bugs, which do not fail the run")
                             ->type_name("FILE");
    app.add_flag("--update-known", o.update_known, "Write this run's results to the --known file")
        ->needs(known);
    app.add_flag("--fail-fast", o.fail_fast, "Stop at the first new finding");
    add_strict(app);
    add_timeout(app);
    value(app, "--triage-time", "T",
          "How long failures may be judged after the search; any left fail the run "
          "(default: 1m and twice --timeout)",
          [&o](auto name, std::string_view text) { o.triage_time = parse_duration(name, text); });
    value(app, "--max-growth", "SIZE", "Replace a worker that has grown by this much (default: 1G)",
          [&o](auto name, std::string_view text) {
            o.max_growth = parse_size(name, text, 1024 * GiB);
          });
    if (which == Options::replay) return app;

    app.add_option_function<std::vector<std::string>>(
           "--only", [&o](const auto& names) { o.recipe.properties = parse_properties(names); },
           "Properties to test (default: all that the device supports)")
        ->delimiter(',')
        ->type_name("P,...");
    value(app, "--seed", "N", "Decides the cases (default: random)",
          [&o](auto name, std::string_view text) {
            o.recipe.seed = parse_count(name, text, 0, max_u64);
            o.seed_given = true;
          });
    app.add_flag("--resume", o.resume, "Carry on the run in --out, or start it if there is none")
        ->needs(out);
    if (which == Options::sweep) return app;

    value(app, "--time", "T", "How long to search, as in 30s, 10m, 8h (default: 1m)",
          [&o](auto name, std::string_view text) { o.time = parse_duration(name, text); });
    value(app, "--cases", "N", "How many cases to run", [&o](auto name, std::string_view text) {
      o.cases = parse_count(name, text, 1, max_u64 / 2);
    });
    return app;
  }

  void add_campaigns() {
    Options& o = options_;
    CLI::App& run = campaign(Options::run, "Run random cases from the properties");
    value(run, "--min-size", "SIZE", "The smallest buffer to make",
          [&o](auto name, std::string_view text) {
            o.recipe.min_size = parse_size(name, text, max_generated_size);
          });
    value(run, "--max-size", "SIZE",
          "The largest buffer to make (default: a mix, up to several GiB)",
          [&o](auto name, std::string_view text) {
            o.recipe.max_size = parse_size(name, text, max_generated_size);
          });

    value(campaign(Options::sweep, "Run the whole fixed matrix once"), "--elements", "N",
          "Elements per buffer (default: 16384)", [&o](auto name, std::string_view text) {
            o.recipe.elements = parse_count(name, text, 1, max_sweep_elements);
          });

    CLI::App& fuzz = campaign(Options::fuzz, "Search operation sequences with libFuzzer");
    fuzz.add_option("--corpus", o.corpus, "Where inputs are kept between runs (default: in --out)")
        ->type_name("DIR");
    fuzz.add_flag("!--no-seeds", o.seeds, "Start without the shipped seed corpus");
    fuzz.add_flag("!--no-feedback", o.feedback,
                  "Mutate blindly, to measure what feedback is worth");

    campaign(Options::replay, "Run stored cases again")
        .add_option("what", o.inputs,
                    ".clcase files, folders of them, or tokens such as fill:42:1093")
        ->required();
  }

  CLI::App& one_case(const char* name, const char* help, const std::function<int()>& action) {
    CLI::App& app = command(app_, name, help, action);
    app.add_option("what", what_, "A .clcase file or a token")->required();
    app.add_option("-o,--output", output_, "Where to write it (default: standard output)")
        ->type_name("FILE");
    add_device(app);
    return app;
  }

  void add_tools() {
    CLI::App& devices = command(app_, "devices", "List the devices, and what each can run",
                                [this] { return tools::devices(options_, json_); });
    devices.add_flag("--json", json_, "As JSON");
    add_timeout(devices);
    add_timeout(one_case("shrink", "Reduce one failing case",
                         [this] { return tools::shrink(options_, what_, output_); }));
    one_case("export", "Write a case as a C program",
             [this] { return tools::export_c(options_, what_, output_); });

    CLI::App& report = command(app_, "report", "Merge the folders of runs and shards",
                               [this] { return tools::report(runs_, output_, options_.strict); });
    add_strict(report);
    report.add_option("runs", runs_, "Output folders")->required()->type_name("DIR");
    report.add_option("--out", output_, "A new folder for the result")
        ->required()
        ->type_name("DIR");

    CLI::App& corpus = *app_.add_subcommand("corpus", "Look after a corpus")->require_subcommand(1);
    CLI::App& add = command(corpus, "add", "Add a finding to a regression corpus",
                            [this] { return tools::corpus_add(what_, output_, name_); });
    add.add_option("finding", what_, "A folder under findings/, or a .clcase file")->required();
    add.add_option("corpus", output_, "The corpus folder")->required();
    add.add_option("--name", name_, "The new file's name (default: the finding's)");
    CLI::App& minimise =
        command(corpus, "minimise", "Drop the fuzzing inputs that add no feature", [this] {
          const auto [before, after] = minimise_corpus(options_);
          std::println("Kept {} of {} inputs.", after, before);
          return 0;
        });
    minimise.alias("minimize")
        ->add_option("corpus", options_.corpus, "A folder given to fuzz --corpus")
        ->required();
    add_device(minimise);
    command(corpus, "path", "Print the folder of the shipped corpus", [] {
      std::println("{}", shipped_corpus().string());
      return 0;
    });
  }

  CLI::App app_{"Finds bugs in OpenCL drivers, and shrinks each to a few lines.", "clstress"};
  std::function<int()> action_;
  Options options_;
  bool json_ = false;
  std::string what_;
  std::string name_;
  std::filesystem::path output_;
  std::vector<std::filesystem::path> runs_;
};

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, SIGHUP is ignored and must stay so.
    if (std::signal(number, [](int) { cancelled = true; }) == SIG_IGN && number == SIGHUP)
      std::signal(number, SIG_IGN);
  }
  // These become errors of the call that caused them. Unlike SIG_IGN, workers do not inherit this.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int) {});
}

}  // namespace
}  // namespace clstress

int main(int argc, char** argv) {
  using namespace clstress;
  if (argc == 2 && argv[1] == worker_flag) return serve();
  handle_signals();
  const auto complain = [](std::string_view cause, int status) {
    std::fputs(("clstress: " + clean_text(cause) + '\n').c_str(), stderr);
    return status;
  };
  try {
    return CommandLine().run(argc, argv);
  } catch (const InputError& error) {
    return complain(error.what(), usage_status);
  } catch (const Cancelled&) {
    return complain("interrupted", untested_status);
  } catch (const std::exception& error) {
    return complain(error.what(), untested_status);
  }
}
