#pragma once

#include <filesystem>
#include <map>

#include "reports/finding.hpp"

namespace clstress {

struct Shard {
  u64 index = 0;  // from 0
  u64 count = 1;
  bool operator==(const Shard&) const = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)

// One of the runs in a merged report.
struct MergedRun {
  std::string folder;
  std::string command;
  Shard shard;
  std::vector<std::string> gaps;  // its own, untested operations aside
};

struct PropertyCount {
  u64 cases = 0;
  u64 unsupported = 0;  // single cases that the device could not run
  std::string skipped;  // why none could
};

// One replayed case.
struct CaseResult {
  enum Outcome : u8 { passed, failed, known, fixed, skipped, advisory };
  std::string name;
  Outcome outcome = passed;
  double seconds = 0;
  std::string note;  // the signature, or why it was skipped
};
inline constexpr auto outcome_names =
    words("passed", "failed", "known", "fixed", "skipped", "advisory");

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
  std::map<std::string, reach::OperationCount> operation_kinds;
  std::vector<Finding> findings;   // advisories too
  bool strict = false;             // advisories fail the run
  std::vector<std::string> fixed;  // listed bugs whose cases pass
  std::vector<MergedRun> runs;
  std::vector<CaseResult> results;
  std::vector<Sample> timeline;
  std::vector<u64> reached = std::vector<u64>(reach::cell_count);
  u64 killed_workers = 0;  // from outside
  u64 recycled_workers = 0;
  u64 recycled_bytes = 0;
  Json resume;

  void count_inconclusive(const std::string& reason) {
    ++inconclusive;
    ++inconclusive_reasons[reason];
  }
  [[nodiscard]] bool fails_on(const Finding& finding) const {
    return !finding.known && (strict || !finding.is_advisory());
  }
  [[nodiscard]] u64 new_findings() const;
  // What should have been tested and was not. The first leaves out kinds of operation, since
  // another shard may have carried those out.
  [[nodiscard]] std::vector<std::string> missing_cases() const;
  [[nodiscard]] std::vector<std::string> gaps() const;
  [[nodiscard]] int exit_status() const;
  // One sentence.
  [[nodiscard]] std::string verdict() const;
  // New ones, advisories and known ones, each by severity.
  [[nodiscard]] std::vector<const Finding*> by_severity() const;
};

}  // namespace clstress
