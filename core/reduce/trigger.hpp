#pragma once

#include "core/case/edits.hpp"
#include "core/model/model.hpp"

namespace clstress {

// What a case must contain to set off a bug that has been found, as far as its minimal case tells.
// It lets a repeat be told without shrinking it, and lets the search steer around it.
struct Trigger {
  struct Condition {
    u32 field;  // its position in the operation
    u64 value;  // a choice or a unit must equal it; anything else must reach it
    bool operator==(const Condition&) const = default;
  };
  struct Part {
    u32 kind;
    u8 relations;
    std::vector<Condition> conditions;
    bool operator==(const Part&) const = default;
    [[nodiscard]] bool matches(const Op& op, const Facts& facts) const;
    [[nodiscard]] bool is_invalid_call() const;
  };
  // The most particular first. Each needs an operation of its own.
  std::vector<Part> parts;

  bool operator==(const Trigger&) const = default;
  // A trigger with no parts matches nothing.
  // With `as_valid_as_itself`, a part for a valid call does not match an invalid one.
  [[nodiscard]] bool matches(const Case& c, const Plan& plan,
                             bool as_valid_as_itself = false) const;
  [[nodiscard]] bool is_invalid_call() const;

  // How many things it asks of a case.
  [[nodiscard]] std::size_t demands() const;
  // Without what this case lacks, so that it matches the case unless nothing is left.
  [[nodiscard]] Trigger widened_to(const PlannedCase& planned) const;

  static Trigger of(const PlannedCase& minimal);
  // The same, but widened so that it matches the case that `minimal` was shrunk from. Each
  // operation's `origin` must be its place in that case, counted from 1.
  static Trigger of(const PlannedCase& minimal, const PlannedCase& original);
  // A first guess, before any shrinking: calls like the one at which the case stopped.
  static Trigger of_call(const PlannedCase& original, std::size_t op);
};

// A case that is saved with this many repeats needs a long history or a rare chance. Its numbers
// stopped shrinking where the failure became too rare to see, and so describe no bug.
inline constexpr u64 rare_repeat = 1024;
inline bool fails_rarely(const Case& c) { return c.repeat >= rare_repeat; }

// See Mistake::told_apart_by.
bool tells_invalid_calls_apart(const Op& op, const Field& field);

}  // namespace clstress
