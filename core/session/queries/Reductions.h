// Asks for a reduction, and puts its result into words.
#pragma once

#include "core/numerics/CheckReport.h"
#include "core/protocol/requests/ReduceRequest.h"
#include "core/session/queries/RunSettings.h"

namespace tilescope {

/// `check` is the one that made the finding, or null.
llvm::Expected<ReduceRequest> reduceRequest(const Run &run, const RunSettings &settings,
                                            Complaint complaint, const CheckReport *check);

/// "From 52 ops to 3, in 41 tries".
std::string describeProgress(const Reduction &reduction);

/// Markdown for an issue, in which the test is called `small.mlir`.
std::string bugReport(const Reduction &reduction);

/// Opens a text that was cut from `run` as a run of its own, with the same plugins and tool.
OpenOptions optionsForPart(const Run &run, std::string name, std::string text,
                           std::optional<std::string> pipeline);

} // namespace tilescope
