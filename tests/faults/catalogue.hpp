#pragma once

#include <span>
#include <string_view>

namespace clstress::faults {

// The failure a harness is expected to see.
enum class Kind { WrongData, WrongStatus, WrongOrder, WrongTime, Crash, Hang, Leak };

struct Fault {
  std::string_view name;
  Kind kind;
  // Independent conditions that must hold at once, not counting the choice of entry point.
  int conditions;
  std::string_view description;
  // Written without sight of the generators, and scored before any tuning for it.
  bool held_out = false;
};

std::span<const Fault> catalogue();

// "wrong-data", "wrong-status", "wrong-order", "wrong-time", "crash", "hang" or "leak".
std::string_view to_string(Kind kind);

}  // namespace clstress::faults
