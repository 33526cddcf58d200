#pragma once

#include "core/engine/inside/causes/Wording.h"

namespace tilescope {

/// What `linalg-fuse-elementwise-ops` needs to fuse `producer` into the linalg op that owns `use`.
Checklist elementwiseFusionChecklist(mlir::Operation *producer, mlir::OpOperand &use,
                                     const Wording &wording);

/// A cause for each linalg op within `root` that feeds another, once that pass has run. Those with
/// the least in the way come first.
std::vector<RootCause> explainUnfusedOps(mlir::Operation *root, const Wording &wording);

} // namespace tilescope
