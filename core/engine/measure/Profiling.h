// Times a step, samples it, and says why it is as slow as it is.
#pragma once

#include "core/engine/execute/StepExecution.h"
#include "core/protocol/requests/ProfileRequest.h"

namespace tilescope {

struct ProfiledRun {
  Execution execution;
  /// It has samples only where the code ran natively on the CPU.
  Profile profile;
};

/// As `StepExecution::finish`, with `mode.bench` set. `extraWork` is the step's arithmetic over the
/// input's, for a step in which that can no longer be counted.
ProfiledRun runProfiled(mlir::ModuleOp module, const Setup &setup, ExecutionMode mode,
                        llvm::StringRef activity, StepExecution::Prepare prepare = {},
                        double extraWork = 0);

/// The arithmetic of `module` over the input's, or 0 where the two cannot be compared.
double extraWorkOf(mlir::ModuleOp module, const Experiment &experiment);

/// Billions of operations a second that the cores in use reach in registers, or 0 where unknown.
double peakOf(const Setup &setup);

llvm::Expected<ProfileRequest::Answer> profileStep(Replay &replay, const ProfileRequest &request);
llvm::Expected<Listing> listCode(Replay &replay, const ListingRequest &request);
llvm::Error climbLadder(Replay &replay, const LadderRequest &request,
                        Progress<LadderRequest> progress);

} // namespace tilescope
