// What the fronts need to know of passes that ran in the user's own compiler.
#pragma once

#include "core/protocol/requests/EventsRequest.h"
#include "core/session/Run.h"

namespace tilescope {

/// For a run that shows which patterns were tried and not why they declined: says so, and what
/// would supply the reasons. Otherwise empty.
std::string explainUnheardReasons(const Trace &trace);

/// Whether saving `trace` takes the answer to an `EventsRequest`.
bool needsEvents(const Trace &trace);
/// Puts that answer into `trace`. Where there is none, it returns a note on what will be missing.
std::string keepEvents(Trace &trace, const Reply<std::string> &reply);
/// Both of those in one, for a front that may block.
std::string awaitEvents(Run &run, Trace &trace);

} // namespace tilescope
