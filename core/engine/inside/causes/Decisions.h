#pragma once

#include "core/engine/inside/causes/Vectorizing.h"

#include "llvm/Support/Error.h"

namespace mlir::bufferization {
class OneShotAnalysisState;
}

namespace tilescope {

/// Sees the decisions that MLIR takes outside patterns, with the options that it took them under.
/// The context must be on one thread. One watcher at a time is told, for as long as it lives.
class DecisionWatcher {
public:
  DecisionWatcher();
  DecisionWatcher(const DecisionWatcher &) = delete;
  virtual ~DecisionWatcher();

  /// The op is still there in either case.
  virtual void vectorizerEnded(mlir::Operation *, const VectorizeOptions &, bool succeeded) {}
  virtual void loopsFused(mlir::Operation *source, mlir::Operation *target) {}
  /// The ops within `root` bear the marks of `print-conflicts`.
  virtual void buffersAnalyzed(mlir::Operation *root,
                               const mlir::bufferization::OneShotAnalysisState &, bool succeeded) {}
};

/// An error that names the functions that this build of libMLIR hides from a watcher.
llvm::Error checkDecisionHooks();

} // namespace tilescope
