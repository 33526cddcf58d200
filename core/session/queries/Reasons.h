// What to ask about a pipeline that has ended: why ops stayed, what broke it, and what it left.
#pragma once

#include "core/protocol/requests/LineageRequest.h"
#include "core/protocol/requests/WhyRequest.h"
#include "core/session/Run.h"

namespace tilescope {

/// `step`, or the earlier one at which the pipeline stopped.
uint32_t stepReached(const Trace &trace, uint32_t step);

/// Whether a line of the IR at `step` names an op that Why and lineage can be asked about.
bool canNameOps(const Trace &trace, const StepRef &step);

/// Asks about the ops that stayed up to `step`. A pass that crashed or hung cannot be replayed to
/// its end, so the step before it stands in. For the input, it asks what will be tried on its ops.
WhyRequest whyRequest(const Trace &trace, uint32_t step);

/// For the pass that broke, where a replay can say more than its diagnostics do.
std::optional<FaultRequest> faultRequest(const Run &run);

/// For the last step of a pipeline that ran to its end. It searches that step's text.
std::optional<UnloweredRequest> unloweredRequest(const Run &run);
/// Blocks for its answer. Empty where there is none.
std::vector<OpOrigin> awaitUnlowered(Run &run);
std::string describeUnlowered(const OpOrigin &op);

/// The contractions that have missed the preset's unit by `step`, whether or not it was traced.
llvm::Expected<std::vector<Diagnostic>> awaitMisses(Run &run, uint32_t step);

} // namespace tilescope
