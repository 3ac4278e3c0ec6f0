#pragma once

#include <deque>
#include <future>

#include "core/worker/worker.hpp"

namespace clstress {

// Keeps a live worker, and replaces one that is dead, stuck or spoiled. Replacements start in the
// background and ahead of need, since some drivers take a second to open a device.
class Runner : public CaseRunner {
 public:
  explicit Runner(Launch launch) : launch_(std::move(launch)) {}
  ~Runner() override { closing_.request_stop(); }

  // Throws DeviceUnavailable if several workers in a row cannot open the device.
  Worker& worker();
  // After either of these, the next request gets a new worker.
  void retire();
  std::unique_ptr<Worker> hand_over();
  // Starts a replacement now, if there is none.
  void keep_spare();
  [[nodiscard]] bool is_fresh() const { return !used_; }
  // Takes over a worker that has done nothing yet.
  void adopt(std::unique_ptr<Worker> worker) { worker_ = std::move(worker); }

  // The caller retires the worker if the verdict says so.
  Response ask(const Json& request, Patience patience);
  static Json case_request(const Case& c, u64 repeat, std::size_t property = 0);

  Verdict run(const Case& c, const Plan& plan, u64 repeat, Patience patience) override;
  void refresh() override;
  [[nodiscard]] bool is_spoiled() const override { return spoiled_; }
  std::vector<std::string> idle_thread_sites() override;

  // If set, each worker records its case in flight there.
  std::filesystem::path in_flight;

 private:
  // `old` is a worker whose nursery can be used again, or null.
  void start_spare(std::unique_ptr<Worker> old);
  void replace(std::unique_ptr<Worker> old);

  Launch launch_;
  bool used_ = false;
  bool spoiled_ = false;
  std::unique_ptr<Worker> worker_;
  std::stop_source closing_;
  std::deque<std::future<std::unique_ptr<Worker>>> spares_;
};

}  // namespace clstress
