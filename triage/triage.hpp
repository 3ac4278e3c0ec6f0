#pragma once

#include "triage/bug.hpp"
#include "triage/trials.hpp"

// From one failure to a named bug:
//
//   seen -> reproduced -> shrunk -> confirmed: a new bug, or a variant of one
//     |-> repeat of a bug, on evidence
//     |-> unreproduced
//     `-> passed after all: it was slow, and then gave a right answer
namespace clstress {

struct Conclusion {
  // The first three mean that time ran out there.
  enum State : u8 { seen, reproduced, shrunk, confirmed, repeat, unreproduced, passed };
  State state = seen;
  // The simplest failing case so far; for `unreproduced`, the one that was seen.
  std::optional<Specimen> specimen = {};
  std::size_t bug = 0;  // that it repeats
  // For `confirmed`: what set the bug off in the case before it was shrunk, and other sites at
  // which that case crashed.
  std::optional<Bug::Cause> wider_cause = {};
  std::vector<std::string> other_sites = {};
  // Another failure that came to light, and has a life of its own.
  std::optional<Incident> uncovered = {};
  std::string no_verdict = {};  // for `passed`: why the slow case in fact had no verdict
  double seconds = 0;
  u64 requests = 0;  // to a worker, for shrinking
};

struct Knowledge {
  Bugs bugs;
  // Whether a known-bug list names the signature.
  std::function<bool(const std::string&)> is_listed = [](const std::string&) { return false; };
  // Shrink it even if the evidence says that it is a repeat, since a second bug can hide behind
  // the first one's trigger. One that looks different from the earlier repeats is shrunk anyway.
  bool audit = false;
};

Conclusion triage(const Incident& incident, const Knowledge& knowledge, TriageSetting setting);

}  // namespace clstress
