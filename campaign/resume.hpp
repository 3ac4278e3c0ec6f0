#pragma once

#include "campaign/triage.hpp"
#include "reports/folder.hpp"

namespace clstress {

// The options that a resumed run takes from its folder.
Json resumable_settings(const Options& options);

// Reads the folder's summary, and sets the context to carry on from it. Throws InputError if the
// command line or the device contradicts the run.
Summary take_up(Context& context, const Folder& folder);

// A failure that the earlier run saw but did not get to the end of.
struct Unfinished {
  Incident incident;
  std::string place;
};
// Takes them out of the summary.
std::vector<Unfinished> unfinished_business(Summary& summary, const Folder& folder);

}  // namespace clstress
