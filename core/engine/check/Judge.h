#pragma once

#include "core/engine/Replay.h"
#include "core/engine/execute/StepExecution.h"
#include "core/numerics/Compare.h"

namespace tilescope {

/// The earliest step whose IR loads. A log need not hold the input.
llvm::Expected<uint32_t> firstLoadableStep(Replay &replay);

/// Reads the entry's signature from the input, and makes its data. Steps up to `through` may tell a
/// bare kernel's launch size.
llvm::Expected<Setup> makeSetup(Replay &replay, const ExecutionSettings &settings,
                                const Target &target, uint32_t through);

/// How the input runs where steps run with `setup`. Under QEMU it would go through the very passes
/// that it is to judge, so it stays on the host.
Setup setupForInput(Setup setup);

/// How steps run to be compared.
constexpr ExecutionMode comparingMode{.poison = true, .quick = true};

/// Gives verdicts against the run of one step, and takes second opinions of that when needed.
class Judge {
public:
  /// `plain` is how `module` ran, and must have finished. `setup` must outlive the judge.
  Judge(mlir::ModuleOp module, Execution plain, const Setup &setup, ToleranceChoice tolerance);

  Verdict verdictOn(const Execution &execution);
  const Execution &expected() const { return reference.plain; }

private:
  void takeSecondOpinions();

  mlir::OwningOpRef<mlir::ModuleOp> module;
  const Setup &setup;
  ToleranceChoice tolerance;
  Reference reference;
  bool consulted = false;
};

} // namespace tilescope
