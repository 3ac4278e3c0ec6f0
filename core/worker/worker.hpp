#pragma once

#include <filesystem>
#include <functional>

#include "core/worker/posix.hpp"
#include "core/worker/protocol.hpp"
#include "core/worker/watchdog.hpp"

namespace clstress {

// No worker can be had: there is no device, or it stays lost.
struct DeviceUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};
// The run is ending, and will not wait for this worker.
struct Cancelled {};

struct Launch {
  std::vector<std::string> command;
  std::string device;
  const std::atomic<bool>* cancel;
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
  const DeviceInfo& device();
  std::vector<DeviceInfo> all_devices();

  // Has the nursery replace the process with a new one. Returns false if that cannot be done.
  bool restart();

  Response ask(const Json& request, Patience patience);
  // Goes on waiting for an overdue reply. Throws Cancelled.
  Response wait(Patience patience);

  // The meaning of a response to a request that was running `plan`.
  [[nodiscard]] Verdict verdict(const Response& response, const Plan& plan) const;

  // From now on the case in flight is recorded in this file, which has the size of InFlight.
  void record_in(const std::filesystem::path& file);

  [[nodiscard]] Page& page() const { return *page_; }
  [[nodiscard]] std::string in_flight() const;
  [[nodiscard]] u64 resident_bytes() const;
  [[nodiscard]] std::string log() const;

 private:
  const Json& hello();
  int reap();

  Launch launch_;
  Descriptor socket_;
  Descriptor log_;
  Descriptor in_flight_;
  Mapped<Page> page_;
  pid_t pid_ = 0;  // of the process that we started, which may be a nursery
  pid_t serving_ = 0;
  std::optional<int> wait_status_;  // once the serving one has ended
  Channel channel_{-1};
  std::optional<Watchdog> watchdog_;
  Json hello_;
  std::optional<DeviceInfo> device_;
};

}  // namespace clstress
