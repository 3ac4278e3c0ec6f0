#pragma once

#include "core/exec/executor.hpp"
#include "core/worker/posix.hpp"
#include "core/worker/protocol.hpp"

namespace clstress {

// The worker's side. Constructing it opens the device and greets the supervisor, or tells the
// supervisor why not and ends the process. The process also ends when the supervisor does.
class Link {
 public:
  Link();

  // Serves requests to run one given case, and returns the first request of another kind.
  Json next_request();
  void reply(const Verdict& verdict, Json more = Json::object());

  // Whether the supervisor has given up waiting, and wants no case after the one in flight.
  [[nodiscard]] bool is_halted() const { return page_->halt; }
  // Runs a case of a search, and counts it under `property`. `text` is its token or its text.
  Verdict search(const PlannedCase& planned, std::string_view text, std::size_t property,
                 u64 position);
  // Ends the turn, and leaves the case for the supervisor to run in another worker.
  void hand_over(std::string_view text, std::size_t property, u64 position);

  [[nodiscard]] const DeviceInfo& device() const { return executor_->device(); }
  [[nodiscard]] Tally& tally() { return page_->tally; }

 private:
  // Records what is about to run, for the case that the process does not survive it.
  void announce(std::string_view text, u64 position);
  Verdict run(const Case& c, const Plan& plan, std::size_t property,
              std::chrono::microseconds hold);

  Channel channel_{channel_fd};
  Mapped<Page> page_;
  Mapped<InFlight> in_flight_;
  std::size_t announced_ = sizeof(InFlight);
  std::optional<Executor> executor_;
};

}  // namespace clstress
