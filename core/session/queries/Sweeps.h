// What a run's sweep can vary, and how one of its candidates gets into the user's file.
#pragma once

#include "core/numerics/Sweep.h"
#include "core/session/queries/Patches.h"
#include "core/session/queries/RunSettings.h"

namespace tilescope {

/// It reads the transform libraries that the pipeline loads.
SweepSpace sweepSpaceOf(const Run &run);

llvm::Expected<SweepRequest> sweepRequest(const Run &run, const RunSettings &settings,
                                          const SweepSpace &space, const SweepChoice &choice);

/// The scripts that `candidate` of `swept` has otherwise than `now`, as it has them.
std::vector<Source> scriptsToChange(const SweepSpace &swept,
                                    const SweepRequest::Candidate &candidate,
                                    const SweepSpace &now);
/// Gives the run's script the numbers of `candidate`, and reopens with its pipeline.
llvm::Expected<FilePatch> candidatePatch(const Run &run, const SweepSpace &swept,
                                         const SweepRequest::Candidate &candidate);

} // namespace tilescope
