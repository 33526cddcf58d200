#pragma once

#include "core/engine/inside/causes/Wording.h"

namespace tilescope {

/// The options of `affine-loop-fusion` that decide whether it fuses.
struct LoopFusionOptions {
  bool producers = true, siblings = true;
  bool maximal = false;
  double tolerance = 0.30F;

  static LoopFusionOptions parse(llvm::StringRef options);
};

/// What `affine-loop-fusion` needs of two `affine.for` nests of one block, in their order.
Checklist loopFusionChecklist(mlir::Operation *first, mlir::Operation *second,
                              const LoopFusionOptions &options, const Wording &wording);

/// A cause for each nest within `root` and those that feed it, or else the one before it, once that
/// pass has run. `declined` says whether the pass has had a pair before it and left it apart.
std::vector<RootCause>
explainUnfusedLoops(mlir::Operation *root, const LoopFusionOptions &options,
                    llvm::function_ref<bool(mlir::Operation *, mlir::Operation *)> declined,
                    const Wording &wording);

} // namespace tilescope
