#pragma once

#include <memory>

#include "core/reduce/trigger.hpp"
#include "triage/incident.hpp"

// What is known of each bug, and what counts as evidence that a failure is one of them without
// running anything.
namespace clstress {

// A trigger with fewer would be all calls of one kind.
inline constexpr std::size_t fewest_demands = 2;

// One minimal case of a bug.
struct Variant {
  std::string signature;
  Case minimal;
};

struct Bug {
  // What a case must hold for the bug to show with this symptom.
  struct Cause {
    Symptom symptom;
    Trigger trigger;
    bool operator==(const Cause&) const = default;
  };

  std::string name;
  std::vector<Variant> variants = {};
  std::vector<std::string> sites = {};
  // One for each variant, and wider ones from the cases that were shrunk to them.
  std::vector<Cause> causes = {};
  // Triggers that were widened to repeats which no cause accounts for. They are steered
  // around. Only for a flaky bug, whose cases show little of what it needs, are they evidence too.
  std::vector<Trigger> avoided = {};
  // Those of the failures that have been shrunk to it: see Failure::look.
  std::vector<u32> looks = {};
  bool flaky = false;
  bool listed = false;
  bool skipped = false;  // listed as too harmful to run

  void add_variant(const std::string& signature, const PlannedCase& minimal);
  void add_cause(Cause cause);
  void add_site(const std::string& site);
  // Widens whichever trigger loses least by it, so that it matches this repeat too.
  void avoid(const PlannedCase& repeat);
  [[nodiscard]] std::vector<Trigger> triggers() const;  // of the causes, and those avoided
  [[nodiscard]] bool has_variant(std::string_view signature) const;
  [[nodiscard]] bool has_site(std::string_view site) const;
};

// A bug's place here is its number for the whole run. A bug is replaced and never changed, so that
// other threads can work from a copy of the list.
using Bugs = std::vector<std::shared_ptr<const Bug>>;

// A bug that a failure may be, since the case holds its trigger and the symptom fits.
struct Suspect {
  std::size_t bug;
  const Trigger* trigger;
};
std::vector<Suspect> suspects(const Bugs& bugs, const PlannedCase& planned, const Symptom& symptom);

std::optional<std::size_t> bug_at_site(const Bugs& bugs, std::string_view site);
// The bug that a failure repeats on its face: it has that bug's site, stopped in its invalid call,
// or is one of its minimal cases.
std::optional<std::size_t> recognise(const Bugs& bugs, const PlannedCase& planned,
                                     const Failure& failure);
// The bug of which a minimal case is a variant.
std::optional<std::size_t> identify(const Bugs& bugs, const Specimen& minimal);

}  // namespace clstress
