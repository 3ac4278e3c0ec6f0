#pragma once

#include <filesystem>

#include "props/source.hpp"
#include "reports/summary.hpp"

namespace clstress {

struct Options {
  enum Command : u8 { run, sweep, fuzz, replay };
  Command command = run;
  std::vector<std::string> devices;
  // No properties: all that the command has.
  Recipe recipe;
  double time = 0;  // in seconds; 0: no limit
  u64 cases = 0;    // 0: no limit
  u64 jobs = 1;
  Shard shard;
  std::filesystem::path out;
  bool resume = false;
  bool seed_given = false;
  std::filesystem::path known;
  bool update_known = false;
  bool fail_fast = false;
  bool strict = false;
  double timeout = 5;
  double triage_time = 0;  // 0: the default
  u64 max_growth = GiB;

  std::vector<std::string> inputs;  // replay
  std::filesystem::path corpus;     // fuzz
  bool seeds = true;
  bool feedback = true;

  // A fixed set of cases is run whole, so that its results do not depend on timing.
  [[nodiscard]] bool steers() const { return command == fuzz || (command == run && cases == 0); }
  // After the search. A hang needs the time-out once as it was found, and once as it was shrunk.
  [[nodiscard]] double seconds_to_judge() const {
    return triage_time > 0 ? triage_time : 60 + 2 * timeout;
  }
};
inline constexpr auto command_names = words("run", "sweep", "fuzz", "replay");

inline constexpr u64 default_elements = 16384;
inline constexpr double default_seconds = 60;

}  // namespace clstress
