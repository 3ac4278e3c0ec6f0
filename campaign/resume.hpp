#pragma once

#include "campaign/context.hpp"
#include "reports/folder.hpp"

namespace clstress {

// The options that a resumed run takes from its folder.
Json resumable_settings(const Options& options);

// Reads the folder's summary, and sets the context to carry on from it. Throws InputError if the
// command line or the device contradicts the run.
Summary take_up(Context& context, const Folder& folder);

// A failure that the earlier run saw and did not judge.
Incident stored_incident(const Finding& finding, const Folder& folder);
// What the earlier run had learnt of a bug.
Bug stored_bug(const Finding& finding);

}  // namespace clstress
