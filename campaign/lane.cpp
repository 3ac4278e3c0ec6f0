#include "campaign/lane.hpp"

#include <format>

#include "core/case/text.hpp"
#include "reports/prose.hpp"

namespace clstress {
namespace {

constexpr double search_patience = 0.1;
// About what it costs to report a failure, and to start a worker.
constexpr double report_cost = 0.001;
constexpr double least_restart_cost = 0.05;
constexpr u64 inconclusive_per_worker = 20;
constexpr u64 inconclusive_when_lost = 200;
constexpr std::size_t longest_history = 1024;
// Stored cases belong to no property.
constexpr std::size_t no_property = max_properties - 1;

bool is_text(std::string_view entry) { return entry.starts_with("clcase"); }

PlannedCase case_of(const std::string& entry, const DeviceInfo& device) {
  return is_text(entry) ? parse_planned(entry, "the case in flight") : case_of_token(entry, device);
}

// Killed from outside, or while it cleared up after an earlier case.
bool lost_its_case(const Response& response, const Verdict& verdict) {
  return response.kind != Response::replied && verdict.status == Verdict::inconclusive;
}

}  // namespace

Lane::Lane(Supervisor& owner, Launch launch, std::size_t lane_number)
    : supervisor(owner),
      number(lane_number),
      runner(std::move(launch)),
      context_(owner.context()) {}

std::function<std::vector<Case>(std::size_t)> Lane::history(
    std::vector<std::string> entries) const {
  std::erase_if(entries,
                [&](const auto& entry) { return entry.empty() || not_history_.contains(entry); });
  return [kept = std::make_shared<const std::vector<std::string>>(std::move(entries)),
          device = context_.device](std::size_t count) {
    std::vector<Case> cases;
    for (const std::string& entry : std::span(*kept).last(std::min(count, kept->size())))
      cases.push_back(case_of(entry, device).c);
    return cases;
  };
}

Incident Lane::latest_case(u64 journal_length) {
  std::vector<std::string> entries =
      runner.worker().page().journal.entries(journal_length, longest_history + 1);
  const std::string last = std::move(entries.back());
  entries.pop_back();
  Incident incident{case_of(last, context_.device)};
  if (!is_text(last)) incident.token = checked_token(last, incident.original.c);
  not_history_.insert(last);
  incident.history = history(std::move(entries));
  return incident;
}

Verdict Lane::run_alone(const PlannedCase& planned) {
  workers_killed_ += runner.worker().page().pulse.phase == Pulse::clearing_up ? 0 : 1;
  Verdict verdict =
      Runner(self_launch(context_.options))
          .run(planned.c, planned.plan, planned.c.repeat, Patience::full(context_.options.timeout));
  verdict.retire = true;
  return verdict;
}

// The search moves on with another worker. The stalled one gets the whole time-out, for as long as
// anyone wants its verdict.
void Lane::watch(Incident& incident, u64 journal_length) {
  auto promise = std::make_shared<std::promise<std::optional<Verdict>>>();
  incident.late_verdict = promise->get_future().share();
  incident.watcher = std::make_shared<std::jthread>(
      [promise, journal_length, worker = runner.hand_over(), plan = incident.original.plan,
       slowness = slowness_,
       timeout = context_.options.timeout](const std::stop_token& stop) mutable {
        std::optional<Verdict> verdict;
        try {
          const Response response = worker->wait(Patience::full(timeout), stop);
          // It may have passed and begun the next case just before it was told to halt.
          const bool moved_on = worker->page().journal.length() != journal_length;
          verdict = moved_on ? Verdict() : worker->final_verdict(response, plan);
          if (!verdict->is_hang()) *slowness = *slowness * 2;
        } catch (const Cancelled&) {
          verdict.reset();
        }
        promise->set_value(std::move(verdict));
        worker.reset();
      });
}

void Lane::run_apart(const std::string& entry, std::size_t property, const Advance& advance) {
  not_history_.insert(entry);
  const PlannedCase planned = case_of(entry, context_.device);
  const bool alone = planned.plan.needs_own_process();
  std::unique_ptr<Lane>& lane = alone ? for_single_cases_ : for_kernels_;
  if (!lane) lane = std::make_unique<Lane>(supervisor, self_launch(context_.options), number);
  Json request = Runner::case_request(planned.c, 1, property);
  request["token"] = entry;
  lane->search(std::move(request), advance);
  if (alone) lane->runner.refresh();
  detours_ = lane->detours_;
}

void Lane::search(Json request, const Advance& advance) {
  const bool fresh = runner.is_fresh();
  const Clock::time_point start = Clock::now();
  if (fresh) {
    baseline_bytes_ = 0;
    sent_detours_.clear();
    not_history_.clear();
  }
  if (!std::exchange(started_, true))
    detours_ = supervisor.call([&] { return supervisor.detours(); });
  if (detours_ != sent_detours_) request["detours"] = sent_detours_ = detours_;
  Worker& worker = runner.worker();
  Page& page = worker.page();
  const u64 length_before = page.journal.length();
  // Giving up on a worker is worth it only after as long as a new one takes.
  const double timeout = context_.options.timeout;
  const Patience patience =
      Patience::up_to(std::max(search_patience, restart_cost_) * *slowness_, timeout);
  const Response response = runner.ask(request, patience);
  if (fresh) restart_cost_ = std::max(least_restart_cost, seconds_since(start) - turn_seconds);

  const bool provisional = response.kind == Response::overdue && patience.seconds < timeout;
  page.halt = provisional;
  const u64 length = page.journal.length();
  std::optional<u64> next;
  if (length != length_before) next = page.position + 1;
  if (response.reply.contains("next")) next = response.reply.at("next");
  Tally tally = provisional ? page.tally : std::exchange(page.tally, {});

  if (response.reply.contains("run_apart")) {
    supervisor.call([&] { count(tally, {}); });
    run_apart(page.journal.entries(length, 1).back(), response.reply.at("run_apart"),
              [&](auto) { advance(next); });
    return;
  }

  std::optional<Incident> incident;
  Verdict verdict = worker.verdict(response, {});
  if (verdict.status == Verdict::failed && length == 0) {
    throw std::runtime_error(std::format("a worker failed before its first case: {}\n{}{}",
                                         verdict.failure.actual, verdict.failure.backtrace,
                                         verdict.failure.log));
  }
  if (lost_its_case(response, verdict) && next) {
    incident = latest_case(length);
    incident->history = {};
    verdict = run_alone(incident->original);
    tally.passed += verdict.status == Verdict::passed ? 1 : 0;
  } else if (lost_its_case(response, verdict)) {
    ++workers_killed_;
    verdict = {};
    verdict.retire = true;
  } else if (verdict.status == Verdict::failed) {
    incident = latest_case(length);
    const Plan& plan = incident->original.plan;
    verdict = provisional ? worker.verdict(response, plan) : worker.final_verdict(response, plan);
    verdict.failure.provisional = provisional;
    verdict.retire |= may_damage_process(incident->original, verdict.failure);
  }

  // A case that is repeated until it fails takes up far more than its turn.
  const double waited = response.kind == Response::overdue ? patience.seconds
                        : incident && incident->original.plan.runs_again != nullptr
                            ? seconds_since(start)
                            : 0;
  Sighting sighting{nullptr, (verdict.retire ? restart_cost_ : report_cost) + waited};
  if (verdict.failure.provisional) {
    watch(*incident, length);
  } else if (verdict.retire) {
    runner.retire();
  }
  if (verdict.status == Verdict::failed) {
    incident->failure = verdict.failure;
    sighting.incident = std::make_shared<const Incident>(std::move(*incident));
  }
  supervisor.call([&] {
    if (sighting.incident) supervisor.see(sighting);
    count(tally, verdict);
    advance(next);
    detours_ = supervisor.detours();
  });
  check_health(verdict);
  if (verdict.status == Verdict::failed) keep_pace(verdict.failure);
  // Slowness is often a passing load.
  if (*slowness_ > 1)
    *slowness_ = std::max(1.0, *slowness_ * std::exp2(-seconds_since(start) / 20));
  if (seconds_since(context_.start) > 1) runner.keep_spare();
}

std::variant<Incident, Verdict> Lane::run(PlannedCase planned, u64 least_runs) {
  // A case that repeats or exits may depend on what the process has done before.
  if (planned.c.repeat > 1 || planned.plan.leaves_worker) runner.refresh();
  if (runner.is_fresh()) baseline_bytes_ = 0;
  Worker& worker = runner.worker();
  const u64 length = worker.page().journal.length();
  const Response response = runner.ask(
      Runner::case_request(planned.c, std::max(planned.c.repeat, least_runs), no_property),
      Patience::full(context_.options.timeout));
  Verdict verdict = worker.final_verdict(response, planned.plan);
  Tally tally = std::exchange(worker.page().tally, {});
  if (lost_its_case(response, verdict)) {
    verdict = run_alone(planned);
    tally.passed = verdict.status == Verdict::passed ? 1 : 0;
  }
  const bool failed = verdict.status == Verdict::failed;
  const auto earlier = history(worker.page().journal.entries(length, failed ? longest_history : 0));
  // A failure must be its own case's, and not the after-effect of an earlier one.
  if (verdict.retire || failed || planned.plan.disposable) runner.retire();
  supervisor.call([&] { count(tally, verdict); });
  check_health(verdict);
  if (!failed) return verdict;
  return Incident{std::move(planned), std::move(verdict.failure), {}, earlier};
}

void Lane::count(const Tally& tally, const Verdict& verdict) {
  Summary& summary = supervisor.store().counts();
  for (std::size_t i = 0; i < max_properties; ++i) {
    summary.cases += tally.cases[i];
    if (i >= properties().size() || tally.cases[i] + tally.unsupported[i] == 0) continue;
    PropertyCount& count = summary.properties[std::string(properties()[i].name)];
    count.cases += tally.cases[i];
    count.unsupported += tally.unsupported[i];
  }
  for (std::size_t i = 0; i < op_kinds().size(); ++i) {
    const reach::OperationCount& count = tally.operation_kinds.at(i);
    if (count.carried_out + count.undecided != 0)
      summary.operation_kinds[std::string(op_kinds()[i]->name)] += count;
  }
  summary.judged += tally.passed + (verdict.status == Verdict::failed ? 1 : 0);
  summary.operations += tally.operations;
  summary.bytes_checked += tally.bytes_checked;
  summary.steered += tally.steered;
  summary.killed_workers += std::exchange(workers_killed_, 0);
  std::ranges::transform(summary.reached, tally.reached, summary.reached.begin(), std::plus());
  if (tally.passed > 0) inconclusive_in_a_row_ = 0;
  if (verdict.status == Verdict::inconclusive) summary.count_inconclusive(verdict.reason);
}

void Lane::keep_pace(const Failure& latest) {
  // Triage of the first may explain those like it, and all must be judged in the end. So the search
  // pauses for longer the more there are, but does not stand still.
  constexpr std::size_t many_alike = 4;
  constexpr std::size_t many = 16;
  constexpr double pause_for_each = 0.125;
  constexpr double longest_pause = 4;
  // Each of these holds a stuck process, or a case and its history.
  constexpr std::size_t most_stalls = 16;
  constexpr std::size_t most_pending = 128;
  const Clock::time_point start = Clock::now();
  const auto is_behind = [&] {
    detours_ = supervisor.detours();
    std::size_t all = 0, alike = 0, stalls = 0;
    for (const auto& [ticket, pending] : supervisor.store().pending()) {
      if (pending.given_up) continue;
      ++all;
      alike += are_alike(pending.incident->failure, latest) ? 1 : 0;
      stalls += pending.incident->failure.provisional ? 1 : 0;
    }
    const double pause = std::min(pause_for_each * static_cast<double>(all), longest_pause);
    return all >= most_pending || stalls >= most_stalls ||
           ((alike >= many_alike || all >= many) && seconds_since(start) < pause);
  };
  while (!context_.should_stop() && supervisor.call(is_behind))
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

void Lane::check_health(const Verdict& verdict) {
  if (verdict.status == Verdict::inconclusive) {
    if (++inconclusive_in_a_row_ == inconclusive_when_lost &&
        context_.options.command != Options::replay) {
      throw DeviceUnavailable(
          std::format("the device is lost: {} cases in a row had no verdict; the last: {}",
                      inconclusive_when_lost, verdict.reason));
    }
    if (inconclusive_in_a_row_ % inconclusive_per_worker == 0) runner.refresh();
  }
  if (runner.is_fresh() || seconds_since(last_measured_) < 0.1) return;
  last_measured_ = Clock::now();
  const u64 resident = runner.worker().resident_bytes();
  if (baseline_bytes_ == 0) baseline_bytes_ = resident;
  if (resident <= baseline_bytes_ + context_.options.max_growth) return;
  const u64 growth = resident - baseline_bytes_;
  runner.retire();
  const u64 count = supervisor.call([&] {
    Summary& summary = supervisor.store().counts();
    summary.recycled_bytes += growth;
    return ++summary.recycled_workers;
  });
  if (count == 1) {
    context_.console.say(std::format("A worker grew by {} and was replaced: the driver may leak.",
                                     bytes_text(growth)));
  }
}

}  // namespace clstress
