#pragma once

#include <map>

#include "core/model/model.hpp"
#include "core/worker/protocol.hpp"

namespace clstress {

// A bug as it is reported, or a failure that could not be traced to one.
struct Finding {
  // Unjudged: the run ended before it could tell whether this is a known bug.
  enum State : u8 { confirmed, unreproduced, unjudged };
  // Another minimal case of the same bug.
  struct Variant {
    std::string signature;
    std::string case_text;
  };

  std::string signature;
  State state = confirmed;
  Failure failure;
  bool known = false;
  u64 count = 1;
  u64 operations = 0;
  u64 repeat = 1;
  std::string token;
  u64 replays_failed = 0;
  u64 replays_tried = 0;
  bool shrunk = false;
  double found_after = 0;  // seconds into the run
  u64 found_after_cases = 0;
  double shrink_seconds = 0;
  u64 shrink_executions = 0;
  std::string folder;  // relative to the output folder
  std::string case_text;
  std::string reproducer_text;
  std::vector<std::string> sites;  // all at which the bug is known to crash
  std::vector<Variant> variants;
  std::map<std::string, u64> drivers;  // counts, by driver_label

  [[nodiscard]] bool is_advisory() const { return failure.symptom.kind == FailureKind::advisory; }
  // Sets the case, and the reproducer that goes with it and with the failure.
  void set_case(const PlannedCase& planned, const DeviceInfo& device);
  // Whether they have a site or a minimal case in common, or would be reported as one by one run.
  [[nodiscard]] bool is_same_bug(const Finding& other) const;
};
inline constexpr auto finding_state_names = words("confirmed", "unreproduced", "unjudged");

std::string driver_label(const DeviceInfo& device);

Json to_json(const Finding& finding);
// Without its case and reproducer, which are files of their own. Throws std::exception.
Finding finding_from_json(const Json& json);

}  // namespace clstress
