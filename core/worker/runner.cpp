#include "core/worker/runner.hpp"

#include <thread>

#include "core/case/text.hpp"

namespace clstress {
namespace {

// The pauses between attempts double, and add up to about 6 seconds: time for a GPU to be reset.
constexpr int start_attempts = 8;
constexpr std::chrono::milliseconds first_pause{50};

}  // namespace

Worker& Runner::worker() {
  for (int attempt = 0;; ++attempt) {
    if (!worker_) worker_ = std::make_unique<Worker>(launch_);
    try {
      worker_->device();
      return *worker_;
    } catch (const std::runtime_error& error) {
      // The device was there when the run began, so even "no such device" means that it is lost.
      if (attempt + 1 == start_attempts) {
        throw DeviceUnavailable(std::string("the device is lost: ") + error.what());
      }
      worker_.reset();
      if (*launch_.cancel) throw Cancelled{};
      std::this_thread::sleep_for(first_pause * (1 << attempt));
    }
  }
}

void Runner::retire() {
  used_ = spoiled = false;
  if (worker_ && !worker_->restart()) worker_.reset();
}

std::unique_ptr<Worker> Runner::hand_over() {
  used_ = spoiled = false;
  return std::move(worker_);
}

void Runner::refresh() {
  if (used_) retire();
}

Response Runner::ask(const Json& request, Patience patience) {
  Worker& serving = worker();
  if (!std::exchange(used_, true) && !in_flight.empty()) serving.record_in(in_flight);
  return serving.ask(request, patience);
}

Json Runner::case_request(const Case& c, u64 repeat, std::size_t property) {
  return {{"case", format_case(c)}, {"repeat", repeat}, {"property", property}};
}

Verdict Runner::run(const Case& c, const Plan& plan, u64 repeat, Patience patience) {
  const Response response = ask(case_request(c, repeat), patience);
  Verdict verdict = worker_->verdict(response, plan);
  if (verdict.status == Verdict::passed) verdict.executions = repeat;
  spoiled |= verdict.status == Verdict::failed;
  if (verdict.retire) retire();
  return verdict;
}

}  // namespace clstress
