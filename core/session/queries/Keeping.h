// The JSON that features keep in a trace, each under a key of its own.
#pragma once

#include "core/session/queries/Place.h"
#include "core/session/queries/SavedCheck.h"

namespace tilescope {

/// The keys that the command line writes as well as the window.
inline constexpr const char *checkKey = "check", *placeKey = "place", *panesKey = "panes";

/// Null takes the key away.
void keep(Trace &trace, const std::string &key, const llvm::json::Value &value);
/// Null where the trace has no JSON under `key`.
llvm::json::Value keptIn(const Trace &trace, const std::string &key);

/// The trace that `check -o` saves: with the inputs, the verdicts and the data that failed, and so
/// that the window opens it at the finding.
Trace withCheck(Run &run, const RunSettings &settings, const CheckReport &report,
                const Reply<CheckRequest::Answer> &reply, const Provenance &provenance);

} // namespace tilescope
