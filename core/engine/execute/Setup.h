#pragma once

#include "core/engine/Replay.h"
#include "core/model/Execution.h"

namespace tilescope {

/// All that the runs of one program have in common.
struct Setup {
  Client *client;
  Experiment experiment;
  ExecutionSettings settings;
  Target target;
  /// The subgroup size of GPU kernels in a step that states none.
  std::optional<int64_t> lanes;
};

/// The earliest step whose IR loads. A log need not hold the input.
llvm::Expected<uint32_t> firstLoadableStep(Replay &replay);

/// A copy of the program that results are held to.
llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> loadInput(Replay &replay,
                                                            const ExecutionSettings &settings);

/// Reads the entry's signature from the input, and makes its data. Steps up to `through` may tell a
/// bare kernel's launch size.
llvm::Expected<Setup> makeSetup(Replay &replay, const ExecutionSettings &settings,
                                const Target &target, uint32_t through);

/// The same for any input. The default sizes need not fit its ops.
llvm::Expected<Setup> makeSetupOf(mlir::ModuleOp input, Replay &replay,
                                  const ExecutionSettings &settings, const Target &target,
                                  uint32_t through);

/// How the input runs where steps run with `setup`. It stays on the host where their back end
/// may not run it.
Setup setupForInput(Setup setup);

/// Gives `module` what the setup has learnt from other steps.
void applySetup(const Setup &setup, mlir::ModuleOp module);

} // namespace tilescope
