#pragma once

#include <algorithm>
#include <vector>

#include "core/schema/field.hpp"

// What happens before what, as vector clocks. Commands that are ordered one after another share a
// chain, so an in-order queue costs one entry however long it is.
namespace clstress {

struct Stamp {
  u32 chain = 0;
  u32 position = 0;
};

// Everything known to come before some point.
struct Past {
  std::vector<u32> clock;
  // One bit per unset user event that holds this point back.
  u64 gates = 0;
  // Those that do so through wait lists, markers and barriers alone. An in-order queue need only
  // appear ordered, so only these say anything about an event's status.
  u64 explicit_gates = 0;

  [[nodiscard]] bool includes(Stamp stamp) const {
    return stamp.position <= (stamp.chain < clock.size() ? clock[stamp.chain] : 0);
  }
  [[nodiscard]] bool includes(const Past& other) const {
    for (u32 chain = 0; chain < other.clock.size(); ++chain) {
      if (!includes(Stamp{chain, other.clock[chain]})) return false;
    }
    return true;
  }
  void add(Stamp stamp) {
    if (clock.size() <= stamp.chain) clock.resize(stamp.chain + 1);
    clock[stamp.chain] = stamp.position;
  }
  void follow_in_order(const Past& other) {
    if (clock.size() < other.clock.size()) clock.resize(other.clock.size());
    for (std::size_t i = 0; i < other.clock.size(); ++i) {
      clock[i] = std::max(clock[i], other.clock[i]);
    }
    gates |= other.gates;
  }
  void follow(const Past& other) {
    follow_in_order(other);
    explicit_gates |= other.explicit_gates;
  }
  void open(u64 gate) {
    gates &= ~gate;
    explicit_gates &= ~gate;
  }
};

}  // namespace clstress
