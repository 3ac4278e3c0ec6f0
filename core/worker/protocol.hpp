#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "core/exec/pulse.hpp"
#include "core/exec/verdict.hpp"
#include "core/model/reach.hpp"
#include "core/reduce/trigger.hpp"
#include "core/schema/capability.hpp"
#include "core/worker/journal.hpp"

// What passes between the supervisor and a worker: one JSON request and one reply at a time over a
// socket, and in between a page of shared memory that the worker writes and the supervisor reads.
namespace clstress {

using Json = nlohmann::json;

// Where a worker finds them.
inline constexpr int channel_fd = 3;
inline constexpr int page_fd = 4;
inline constexpr int binaries_fd = 5;
// The argument that makes clstress or a fuzz target a worker.
inline constexpr std::string_view worker_flag = "--worker";

// The supervisor hears from a searching worker this often, unless one case takes longer.
inline constexpr double turn_seconds = 0.1;

inline constexpr std::size_t max_properties = 24;

// What a worker has done since the supervisor last collected.
struct Tally {
  std::array<u64, max_properties> cases;
  std::array<u64, max_properties> unsupported;
  u64 passed;
  u64 operations;
  u64 bytes_checked;
  u64 steered;
  std::array<reach::OperationCount, max_op_kinds> operation_kinds;
  std::array<u32, reach::cell_count> reached;
};

// Filled in by a worker that has crashed, before it stops itself.
struct Crash {
  std::atomic<int> wait_status = 0;  // that it would have ended with
  std::atomic<int> thread = 0;
};

struct Page {
  Pulse pulse;
  Crash crash;
  std::atomic<u64> position;  // of the case in flight, in its stream
  std::atomic<bool> halt;     // set by the supervisor: the case in flight is to be the last
  Tally tally;
  Journal journal;

  // For a new worker. It leaves the journal's many pages untouched.
  void reset() {
    std::construct_at(&pulse);
    std::construct_at(&crash);
    position = 0;
    halt = false;
    tally = {};
    journal.clear();
  }
};

// The case in flight as a token or as text, padded with blank lines. It is a file in the output
// folder, so that it survives whatever kills the run.
using InFlight = std::array<char, 32 * KiB>;

// Driver strings are not always UTF-8.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

class Channel {
 public:
  explicit Channel(int fd) : fd_(fd) {}
  // If the other side is gone, the next receive says so.
  void send(const Json& message) const;
  // Waits up to that long, or for ever if negative. Returns nothing on a time-out or once closed.
  std::optional<Json> receive(int milliseconds);
  [[nodiscard]] bool closed() const { return closed_; }

 private:
  int fd_;
  std::string pending_;
  bool closed_ = false;
};

void to_json(Json& json, const DeviceInfo& device);
void from_json(const Json& json, DeviceInfo& device);
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trigger::Condition, field, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trigger::Part, kind, relations, conditions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trigger, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Symptom, kind, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, symptom, where, expected, actual, rule, op, look, log)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, status, failure, reason, executions, retire)

}  // namespace clstress
