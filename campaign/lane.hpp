#pragma once

#include "campaign/inquiry.hpp"

namespace clstress {

// One way of getting cases to the workers. Each thread runs work().
class Activity {
 public:
  virtual ~Activity() = default;
  // A job has a second thread for risky cases, so that their many failures do not hold up the rest.
  [[nodiscard]] virtual std::size_t threads() const = 0;
  // `first` is the worker that found the device, for one thread to use.
  virtual void work(std::size_t thread, Inquiry& inquiry, std::unique_ptr<Worker> first) = 0;
  // The number of cases there will be, if that is known.
  [[nodiscard]] virtual u64 total_cases() const = 0;
  // Once all jobs are done.
  virtual void conclude() {}
  // What is left to do. Called under the ledger's lock.
  [[nodiscard]] virtual Json remaining() const { return {}; }
};

// A series of workers that search on their own and stop to report each case that does not pass.
class Lane {
 public:
  Lane(Context& context, Ledger& ledger, Inquiry& inquiry, Launch launch, std::size_t number);

  // Asks for a turn of searching, and returns with the worker idle, dead or stuck.
  Response search(Json request);
  // Whether the response is about a case.
  static bool is_trouble(const Response& response) {
    return response.kind != Response::replied || response.reply.contains("verdict");
  }
  // Deals with the case that the response is about, and replaces the worker if need be.
  void settle(const Response& response, Incident incident);
  // Replaces a worker that has grown too much.
  void check_growth();

  Runner runner;
  // Those that the worker has.
  using Detours = std::shared_ptr<const std::vector<Detour>>;
  Detours detours = std::make_shared<std::vector<Detour>>();

 private:
  void count_inconclusive(const std::string& reason);

  Context& context_;
  Ledger& ledger_;
  Inquiry& inquiry_;
  u64 detour_version_ = 0;
  u64 baseline_bytes_ = 0;
  bool damaged_ = false;  // the worker's memory may be
  double restart_cost_ = 0;
  Clock::time_point last_measured_;
  u64 inconclusive_in_a_row_ = 0;
};

}  // namespace clstress
