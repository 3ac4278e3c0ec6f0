#pragma once

#include <filesystem>
#include <stop_token>

#include "core/worker/backtrace.hpp"
#include "core/worker/case_runner.hpp"
#include "core/worker/posix.hpp"
#include "core/worker/protocol.hpp"

namespace clstress {

// No worker can be had: there is no device, or it stays lost.
struct DeviceUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Launch {
  std::vector<std::string> command;
  std::vector<std::string> devices;
  const std::atomic<bool>* cancel;
  double start_up_seconds;  // after which a driver that has not opened the device is hung
};

// What came of a request.
struct Response {
  enum Kind : u8 { replied, died, overdue };
  Kind kind;
  Json reply = {};
  int wait_status = 0;
};

// The supervisor's handle on one worker process. It starts in the background and is killed when
// this is destroyed.
class Worker {
 public:
  explicit Worker(Launch launch);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // Waits for the greeting. Throws InputError or DeviceUnavailable.
  const DeviceInfo& device(const std::stop_token& stop = {});
  std::vector<DeviceInfo> all_devices();

  // Has the nursery replace the process with a new one. Returns false if that cannot be done.
  bool restart();

  Response ask(const Json& request, Patience patience);
  // Goes on waiting for an overdue reply. Throws Cancelled.
  Response wait(Patience patience, const std::stop_token& stop = {});

  // The meaning of a response to a request that was running `plan`.
  [[nodiscard]] Verdict verdict(const Response& response, const Plan& plan) const;
  // The same, but an overdue worker is given up on: it is stopped, and its threads are unwound.
  Verdict final_verdict(const Response& response, const Plan& plan);
  // Stops the process for good.
  [[nodiscard]] std::vector<std::string> stop_for_thread_sites() const;

  // From now on the case in flight is recorded in this file, which has the size of InFlight.
  void record_in(const std::filesystem::path& file);

  [[nodiscard]] Page& page() const { return *page_; }
  // How long it took to open the device.
  [[nodiscard]] double start_up_seconds() const { return start_up_seconds_; }
  [[nodiscard]] u64 resident_bytes() const;
  // The end of what it has printed since the last request.
  [[nodiscard]] std::string log() const;

 private:
  const Json& hello(const std::stop_token& stop = {});
  void take_crash();
  [[nodiscard]] std::string output_from(off_t start, u64 most) const;
  int reap();

  Launch launch_;
  Descriptor socket_;
  Descriptor log_;
  Descriptor in_flight_;
  Mapped<Page> page_;
  pid_t pid_ = 0;  // of the process that we started, which may be a nursery
  pid_t serving_ = 0;
  std::optional<int> wait_status_;   // once the serving one has ended
  std::optional<int> crash_status_;  // once it has crashed, though it may not have ended yet
  std::vector<Stack> stacks_;        // from its crash or hang
  off_t request_start_ = 0;          // in the log
  Channel channel_{-1};
  std::optional<Watchdog> watchdog_;
  Json hello_;
  Clock::time_point started_ = Clock::now();
  double start_up_seconds_ = 0;
  std::optional<DeviceInfo> device_;
};

}  // namespace clstress
