#pragma once

#include <filesystem>

#include "props/source.hpp"

namespace clstress {

struct Shard {
  u64 index = 0;  // from 0
  u64 count = 1;
  bool operator==(const Shard&) const = default;
};

struct Options {
  enum Command : u8 { run, sweep, fuzz, replay };
  Command command = run;
  std::string device;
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
  double timeout = 5;
  u64 max_growth = GiB;

  std::vector<std::string> inputs;  // replay
  std::filesystem::path corpus;     // fuzz
  bool seeds = true;
  bool feedback = true;
};
inline constexpr auto command_names = words("run", "sweep", "fuzz", "replay");

inline constexpr u64 default_elements = 16384;
inline constexpr double default_seconds = 60;

// How long past --time shrinking may go on. A suspected hang then still gets its time-out.
inline constexpr double shrink_allowance = 5;

}  // namespace clstress
