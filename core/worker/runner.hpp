#pragma once

#include "core/worker/worker.hpp"

namespace clstress {

// Keeps a live worker: starts one when needed, and replaces one that is dead, stuck or spoiled.
class Runner {
 public:
  explicit Runner(Launch launch) : launch_(std::move(launch)) {}

  // Throws DeviceUnavailable if several workers in a row cannot open the device.
  Worker& worker();
  // After either of these, the next request gets a new worker.
  void retire();
  std::unique_ptr<Worker> hand_over();
  // Makes sure that the next request is some worker's first.
  void refresh();
  [[nodiscard]] bool is_fresh() const { return !used_; }
  // Takes over a worker that has done nothing yet.
  void adopt(std::unique_ptr<Worker> worker) { worker_ = std::move(worker); }

  // The caller retires the worker if the verdict says so.
  Response ask(const Json& request, Patience patience);
  static Json case_request(const Case& c, u64 repeat, std::size_t property = 0);
  Verdict run(const Case& c, const Plan& plan, u64 repeat, Patience patience);

  // If set, each worker records its case in flight there.
  std::filesystem::path in_flight;
  // Set once a case has failed in this worker. Whatever fails there later may be an after-effect.
  bool spoiled = false;

 private:
  Launch launch_;

  bool used_ = false;

  std::unique_ptr<Worker> worker_;
};

}  // namespace clstress
