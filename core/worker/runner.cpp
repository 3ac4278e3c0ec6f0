#include "core/worker/runner.hpp"

#include <thread>

#include "core/case/text.hpp"

namespace clstress {
namespace {

// The pauses between attempts double, for this long in all: time for a GPU to be reset.
constexpr std::chrono::milliseconds first_pause{50};
constexpr double seconds_to_recover = 6;

// A start takes a processor for most of its time, so more spares help only with more of those.
std::size_t most_spares() { return std::clamp(std::thread::hardware_concurrency() / 4, 1U, 4U); }

std::unique_ptr<Worker> started(const Launch& launch, std::unique_ptr<Worker> worker,
                                const std::stop_token& stop) {
  if (worker && !worker->restart()) worker.reset();
  const Clock::time_point start = Clock::now();
  for (int attempt = 0;; ++attempt) {
    if (*launch.cancel || stop.stop_requested()) throw Cancelled{};
    if (!worker) worker = std::make_unique<Worker>(launch);
    try {
      worker->device(stop);
      return worker;
    } catch (const std::runtime_error& error) {
      // The device was there when the run began, so even "no such device" means that it is lost.
      if (attempt > 0 && seconds_since(start) > seconds_to_recover)
        throw DeviceUnavailable(std::string("the device is lost: ") + error.what());
      worker.reset();
      std::this_thread::sleep_for(first_pause * (1 << std::min(attempt, 4)));
    }
  }
}

}  // namespace

void Runner::start_spare(std::unique_ptr<Worker> old) {
  spares_.push_back(
      std::async(std::launch::async, started, launch_, std::move(old), closing_.get_token()));
}

void Runner::keep_spare() {
  if (spares_.empty()) start_spare(nullptr);
}

Worker& Runner::worker() {
  if (!worker_) {
    keep_spare();
    auto next = std::move(spares_.front());
    spares_.pop_front();
    worker_ = next.get();
  }
  return *worker_;
}

// The stock of spares grows by one each time that a worker is needed before any is ready.
void Runner::replace(std::unique_ptr<Worker> old) {
  used_ = spoiled_ = false;
  const bool ready =
      !spares_.empty() && spares_.front().wait_for(Seconds(0)) == std::future_status::ready;
  start_spare(std::move(old));
  if (!ready && spares_.size() <= most_spares()) start_spare(nullptr);
}

void Runner::retire() {
  if (worker_) replace(std::move(worker_));
}

std::unique_ptr<Worker> Runner::hand_over() {
  replace(nullptr);
  return std::move(worker_);
}

void Runner::refresh() {
  if (used_) retire();
}

std::vector<std::string> Runner::idle_thread_sites() {
  // A thread pool spins for a while before it sleeps.
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  std::vector<std::string> sites = worker().stop_for_thread_sites();
  retire();
  return sites;
}

Response Runner::ask(const Json& request, Patience patience) {
  Worker& serving = worker();
  if (!std::exchange(used_, true) && !in_flight.empty()) serving.record_in(in_flight);
  Response response = serving.ask(request, patience);
  if (response.reply.contains("error"))
    throw std::runtime_error("internal error: " + response.reply.at("error").get<std::string>());
  return response;
}

Json Runner::case_request(const Case& c, u64 repeat, std::size_t property) {
  return {{"case", format_case(c)}, {"repeat", repeat}, {"property", property}};
}

Verdict Runner::run(const Case& c, const Plan& plan, u64 repeat, Patience patience) {
  // A process exits only once.
  for (u64 earlier = 0; plan.exits && repeat > 1; ++earlier) {
    Verdict verdict = run(c, plan, 1, patience);
    verdict.executions = earlier + 1;
    if (verdict.status != Verdict::passed || verdict.executions == repeat) return verdict;
  }
  // What such a case finds depends on all that its process has done.
  if (plan.leaves_worker) refresh();
  const Response response = ask(case_request(c, repeat), patience);
  Verdict verdict = worker_->final_verdict(response, plan);
  if (verdict.status == Verdict::passed) verdict.executions = repeat;
  spoiled_ |= verdict.status == Verdict::failed || plan.disposable;
  if (verdict.retire) retire();
  return verdict;
}

}  // namespace clstress
