#include "campaign/lane.hpp"

#include <fmt/format.h>

#include "reports/prose.hpp"

namespace clstress {
namespace {

constexpr double search_patience = 0.1;
// About what it costs to report a failure, and to start a worker.
constexpr double report_cost = 0.0005;
constexpr double least_restart_cost = 0.04;
constexpr u64 inconclusive_per_worker = 20;
constexpr u64 inconclusive_when_lost = 200;

bool wrote_astray(const Failure& failure, const PlannedCase& planned) {
  const bool of_bytes = failure.symptom.kind == FailureKind::wrong_data &&
                        !failure.symptom.detail.starts_with("get_");
  return of_bytes || has_invalid_call(planned.c);
}

}  // namespace

Lane::Lane(Context& context, Ledger& ledger, Inquiry& inquiry, Launch launch, std::size_t number)
    : runner(std::move(launch)), context_(context), ledger_(ledger), inquiry_(inquiry) {
  if (ledger.folder()) runner.in_flight = ledger.folder()->in_flight_file(number);
}

Response Lane::search(Json request) {
  const bool fresh = runner.is_fresh();
  const Clock::time_point start = Clock::now();
  if (fresh) {
    detour_version_ = baseline_bytes_ = 0;
    damaged_ = false;
  }
  // A fixed set of cases is run whole, so that its results do not depend on timing.
  const Options& options = context_.options;
  if (options.command == Options::fuzz || (options.command == Options::run && options.cases == 0)) {
    if (auto changed = ledger_.detours(detour_version_)) {
      detours = std::make_shared<std::vector<Detour>>(std::move(*changed));
      request["detours"] = *detours;
    }
  }
  Response response = runner.ask(request, context_.brief_patience(search_patience));
  if (fresh) restart_cost_ = std::max(least_restart_cost, seconds_since(start) / 2);
  if (response.reply.contains("error")) {
    throw std::runtime_error("internal error: " + response.reply.at("error").get<std::string>());
  }
  if (runner.worker().page().tally.passed > 0) inconclusive_in_a_row_ = 0;
  inquiry_.tend();
  return response;
}

void Lane::count_inconclusive(const std::string& reason) {
  ledger_.count_inconclusive(reason);
  if (++inconclusive_in_a_row_ == inconclusive_when_lost) {
    throw DeviceUnavailable(
        fmt::format("the device is lost: {} cases in a row had no verdict; the last: {}",
                    inconclusive_when_lost, reason));
  }
  if (inconclusive_in_a_row_ % inconclusive_per_worker == 0) runner.retire();
}

void Lane::settle(const Response& response, Incident incident) {
  Verdict verdict = runner.worker().verdict(response, incident.original.plan);
  // Clearing up after any failure may upset a driver, but only some can leave wrong answers behind.
  incident.spoiled =
      damaged_ ||
      (runner.worker().page().pulse.terminations > (incident.original.plan.disposable ? 1 : 0)) ||
      (runner.spoiled && response.kind != Response::replied);
  runner.spoiled |= verdict.status == Verdict::failed;
  damaged_ |= verdict.status == Verdict::failed && wrote_astray(verdict.failure, incident.original);
  const bool overdue = response.kind == Response::overdue;
  const double cost =
      (verdict.retire ? restart_cost_ : report_cost) + (overdue ? search_patience : 0);
  std::unique_ptr<Worker> stuck = overdue ? runner.hand_over() : nullptr;
  if (verdict.retire) runner.retire();

  if (response.kind == Response::died && verdict.status == Verdict::inconclusive) {
    // Killed from outside, which says nothing about the case.
    ledger_.with_summary([](Summary& summary) { ++summary.killed_workers; });
    verdict = Triage(context_).run_patiently(incident.original, 1);
    incident.spoiled = false;
    if (verdict.status == Verdict::passed)
      ledger_.with_summary([](Summary& summary) { ++summary.judged; });
  }
  if (verdict.status == Verdict::inconclusive) count_inconclusive(verdict.reason);
  if (verdict.status != Verdict::failed) return;
  incident.failure = std::move(verdict.failure);
  inquiry_.submit(std::move(incident), cost, std::move(stuck));
}

void Lane::check_growth() {
  if (runner.is_fresh() || seconds_since(last_measured_) < 0.1) return;
  last_measured_ = Clock::now();
  const u64 resident = runner.worker().resident_bytes();
  if (baseline_bytes_ == 0) baseline_bytes_ = resident;
  if (resident <= baseline_bytes_ + context_.options.max_growth) return;
  const u64 growth = resident - baseline_bytes_;
  runner.retire();
  const u64 count = ledger_.with_summary([&](Summary& summary) {
    summary.recycled_bytes += growth;
    return ++summary.recycled_workers;
  });
  if (count == 1) {
    context_.console.say(fmt::format("A worker grew by {} and was replaced: the driver may leak.",
                                     bytes_text(growth)));
  }
}

}  // namespace clstress
