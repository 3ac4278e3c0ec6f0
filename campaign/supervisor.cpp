#include "campaign/supervisor.hpp"

#include <format>

#include "campaign/lane.hpp"
#include "campaign/listed_cases.hpp"
#include "core/reduce/steering.hpp"
#include "reports/prose.hpp"

namespace clstress {
namespace {

constexpr std::chrono::milliseconds tick{50};
constexpr std::size_t max_samples = 240;

// New and known.
std::pair<u64, u64> finding_counts(const Store& store, const Summary& counts) {
  std::pair<u64, u64> found;
  for (std::size_t bug = 0; bug < store.bugs().size(); ++bug) {
    const Finding* finding = store.finding_of(bug);
    found.first += finding != nullptr && counts.fails_on(*finding) ? 1 : 0;
    found.second += finding != nullptr && finding->known ? 1 : 0;
  }
  return found;
}

}  // namespace

Supervisor::Supervisor(Context& context, CaseSource& source, Summary summary,
                       std::optional<Folder> folder, Json settings)
    : context_(context),
      source_(source),
      store_(std::move(summary), std::move(folder), context.known,
             {.now = [this] { return context_.elapsed(); },
              .on_finding =
                  [this](const Finding& finding) {
                    context_.console.show_finding(finding,
                                                  store_.folder() ? store_.folder()->path() : "");
                    next_documents_ = std::min(next_documents_, context_.elapsed() + 5);
                    if (context_.options.fail_fast && store_.counts().fails_on(finding))
                      context_.winding_down = true;
                  },
              .on_cost =
                  [this](std::size_t bug, double cost) {
                    detours_.charge(store_.bugs(), bug, cost, context_.elapsed());
                  },
              .resume_state =
                  [this, kept = std::move(settings)] {
                    return Json{{"settings", kept}, {"remaining", source_.remaining()}};
                  }}),
      tasks_([this](const std::exception_ptr& error) { end_early(error); }),
      pool_(context, store_, tasks_) {}

void Supervisor::see(const Sighting& sighting) {
  const std::optional<std::size_t> bug = store_.see(sighting);
  if (!bug) return;
  const Incident& incident = *sighting.incident;
  const Bug& known = *store_.bugs()[*bug];
  if (!sets_off(known.triggers(), incident.original) &&
      (context_.options.steers() || known.variants.empty()))
    pool_.offer_audit(*bug, sighting.incident);
}

std::vector<Trigger> Supervisor::detours() const {
  const Options& options = context_.options;
  if (options.steers()) return detours_.active(store_, context_.elapsed());
  return options.command == Options::run ? detours_.permanent() : std::vector<Trigger>();
}

void Supervisor::end_early(const std::exception_ptr& error) {
  Summary& summary = store_.counts();
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled&) {
    return;
  } catch (const WriteError& unwritable) {
    summary.error = unwritable.what();
    summary.state = "unwritable";
  } catch (const std::exception& other) {
    if (summary.error.empty()) summary.error = other.what();
  }
  cancelled = true;
}

template <typename Work>
void Supervisor::guarded(Work work) {
  try {
    work();
  } catch (...) {
    end_early(std::current_exception());
  }
}

void Supervisor::start_lanes(std::unique_ptr<Worker> first) {
  for (std::size_t number = 0; number < source_.lanes(); ++number) {
    const std::optional<Launch> own = source_.launch(number);
    auto lane = std::make_shared<Lane>(*this, own.value_or(self_launch(context_.options)), number);
    if (!own && first) lane->runner.adopt(std::move(first));
    if (store_.folder()) lane->runner.in_flight = store_.folder()->in_flight_file(number + 1);
    ++lanes_running_;
    tasks_.start([this, lane = std::move(lane)] { source_.feed(*lane); },
                 [this] { --lanes_running_; });
  }
  if (context_.options.command != Options::replay && source_.lanes() > 0)
    tasks_.start([this, bugs = store_.bugs()] { check_listed_cases(*this, bugs); }, [] {});
}

// The search ends with its time or its cases. Judging then has a time of its own.
void Supervisor::watch_the_time() {
  // For jobs to hand in what they have.
  constexpr double grace = 0.5;
  const double now = context_.elapsed();
  if (!search_ended_ && (lanes_running_ == 0 || context_.should_stop())) {
    search_ended_ = now;
    pool_.end_audits();
  }
  if (!search_ended_) return;
  const double deadline = *search_ended_ + context_.options.seconds_to_judge();
  if (now >= deadline) pool_.stop();
  if (now >= deadline + grace && !cancelled) cancelled = overran_ = true;
}

void Supervisor::show_progress() {
  const double elapsed = context_.elapsed();
  const u64 cases = store_.counts().cases;
  const u64 total = source_.total_cases();
  const double rate = static_cast<double>(cases) / std::max(elapsed, 1e-3);
  double left = context_.options.time > 0 ? context_.options.time - elapsed : HUGE_VAL;
  if (total > 0 && cases > 0)
    left = std::min(left, static_cast<double>(total - std::min(cases, total)) / rate);
  const auto [fresh, known] = finding_counts(store_, store_.counts());
  const std::size_t pending = store_.pending().size();
  context_.console.progress(std::format(
      "{} elapsed, {}, {} cases ({:.0f}/s), findings: {} new, {} known{}", duration_text(elapsed),
      search_ended_ || left <= 0 ? "finishing"
      : left == HUGE_VAL         ? "starting"
                                 : duration_text(left) + " left",
      cases, rate, fresh, known, pending == 0 ? "" : std::format(", {} to judge", pending)));
}

// Samples progress, and writes what is due.
void Supervisor::checkpoint() {
  const double now = context_.elapsed();
  Summary& summary = store_.counts();
  std::vector<Sample>& timeline = summary.timeline;
  if (now >= (timeline.empty() ? 0 : timeline.back().seconds) + sample_interval_) {
    const auto [fresh, known] = finding_counts(store_, summary);
    timeline.push_back({now, summary.cases, fresh + known});
  }
  if (timeline.size() >= max_samples) {
    std::erase_if(timeline, [odd = false](const Sample&) mutable { return odd = !odd; });
    sample_interval_ = now / static_cast<double>(timeline.size());
  }
  if (now >= next_summary_) {
    next_summary_ = now + std::clamp(now / 20, 1.0, 10.0);
    store_.write_summary();
  }
  if (now >= next_documents_ && store_.folder()) {
    next_documents_ = now + 60;
    store_.folder()->write_documents(store_.snapshot());
  }
}

Summary Supervisor::run(std::unique_ptr<Worker> first) {
  source_.begin(store_);
  detours_.begin(store_.bugs(), context_.start_up_seconds, context_.elapsed());
  store_.write_summary();
  guarded([&] { start_lanes(std::move(first)); });
  const auto is_open = [](const auto& each) { return !each.second.given_up; };
  for (Clock::time_point last_tick = Clock::now();
       tasks_.any() || (!cancelled && std::ranges::any_of(store_.pending(), is_open));) {
    tasks_.serve(tick);
    watch_the_time();
    guarded([&] { pool_.schedule(); });
    if (Clock::now() < last_tick + 2 * tick) continue;
    last_tick = Clock::now();
    show_progress();
    guarded([&] { checkpoint(); });
  }

  Summary& summary = store_.counts();
  if (summary.state == "running") {
    summary.state = !summary.error.empty()   ? "failed"
                    : cancelled && !overran_ ? "interrupted"
                                             : "finished";
  }
  guarded([&] {
    store_.write_summary(true);
    if (!store_.folder()) return;
    store_.folder()->write_documents(store_.snapshot());
    store_.folder()->clear_in_flight();
  });
  return store_.snapshot();
}

}  // namespace clstress
