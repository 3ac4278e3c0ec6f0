#pragma once

#include <filesystem>
#include <map>

#include "core/worker/protocol.hpp"

namespace clstress {

struct Finding {
  std::string signature;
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
  std::map<std::string, u64> drivers;  // counts, by driver_label
};

struct PropertyCount {
  u64 cases = 0;
  u64 unsupported = 0;  // single cases that the device could not run
  std::string skipped;  // why none could
};

// One replayed case.
struct CaseResult {
  enum Outcome : u8 { passed, failed, known, fixed, skipped };
  std::string name;
  Outcome outcome = passed;
  double seconds = 0;
  std::string note;  // the signature, or why it was skipped
};
inline constexpr auto outcome_names = words("passed", "failed", "known", "fixed", "skipped");

struct Sample {
  double seconds;
  u64 cases;
  u64 findings;
};

struct Summary {
  std::string command;
  u64 seed = 0;
  DeviceInfo device;
  std::vector<std::string> drivers;  // several, if merged from different ones
  // "running" in the folder of a run that is under way or was killed.
  std::string state = "running";
  std::string error;
  double seconds = 0;
  u64 cases = 0;
  u64 judged = 0;  // cases that passed or failed
  u64 operations = 0;
  u64 bytes_checked = 0;
  u64 inconclusive = 0;
  u64 steered = 0;
  std::map<std::string, u64> inconclusive_reasons;
  std::map<std::string, PropertyCount> properties;
  std::vector<Finding> findings;
  // Case files of failures that the run had no time to tell apart from known ones.
  std::vector<std::string> unjudged;
  std::vector<CaseResult> results;
  std::vector<Sample> timeline;
  std::vector<u64> reached = std::vector<u64>(reach::cell_count);
  u64 killed_workers = 0;  // from outside
  u64 recycled_workers = 0;
  u64 recycled_bytes = 0;
  Json resume;

  [[nodiscard]] u64 new_findings() const;
  [[nodiscard]] int exit_status() const;
  // One sentence.
  [[nodiscard]] std::string verdict() const;
  // New ones first, then by severity.
  [[nodiscard]] std::vector<const Finding*> by_severity() const;
};

std::string driver_label(const DeviceInfo& device);

Json to_json(const Summary& summary);
// Reads `folder`/summary.json and the files of its findings. Throws InputError.
Summary read_summary(const std::filesystem::path& folder);

}  // namespace clstress
