#pragma once

#include "triage/bug.hpp"
#include "triage/trials.hpp"

namespace clstress {

struct Evidence {
  // The bug without whose trigger the failure goes away.
  std::optional<std::size_t> bug;
  // A different failure that was behind it, and that no bug explains.
  std::optional<Incident> uncovered;
};

// Cuts each suspect's trigger out of the specimen in turn, and runs what is left. If the failure
// outlasts them all, the specimen is left without those triggers, so that shrinking cannot slide
// into their bugs.
Evidence cut_out_suspects(Trials& trials, Specimen& specimen, const Bugs& bugs);

enum class Trace : u8 { nothing, trigger_cut, race_found };

// Replaces the specimen with the command that runs too soon and so causes its failure, if there is
// one. A bug on record can be provoked like that in cases which failed for another reason, so a
// failure that outlasts such a bug's trigger is left as it is, without the trigger.
Trace trace_to_race(Trials& trials, Specimen& specimen, const Bugs& bugs);

}  // namespace clstress
