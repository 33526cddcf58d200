#pragma once

#include "core/engine/Replay.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/protocol/requests/MissesRequest.h"

namespace tilescope {

/// Warns of the contractions that a preset leaves off its matrix unit. It looks at what is still
/// there when the preset's fallback starts, so it cannot disagree with the passes.
class MissFinder {
public:
  /// `pipeline` is the text before its presets were expanded into `passes`.
  MissFinder(llvm::StringRef pipeline, llvm::ArrayRef<PassSpec> passes);

  /// The step of the preset's fallback, or 0.
  uint32_t step() const { return fallbackStep; }
  /// `module` is what that step is about to run on. The largest share comes first.
  std::vector<Diagnostic> missesIn(mlir::ModuleOp module, Replay &replay) const;

private:
  const MatrixUnit *unit = nullptr;
  /// The step whose IR first has all contractions as linalg or vector ops, and the fallback's.
  uint32_t legalStep = 0, fallbackStep = 0;
};

llvm::Expected<MissesRequest::Answer> findMisses(Replay &replay, const MissesRequest &request);

} // namespace tilescope
