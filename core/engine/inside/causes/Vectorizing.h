#pragma once

#include "core/engine/inside/causes/Wording.h"

namespace tilescope {

/// What `linalg::vectorize` is called with, besides the op.
struct VectorizeOptions {
  llvm::ArrayRef<int64_t> sizes;
  llvm::ArrayRef<bool> scalable;
  bool gathers = false;
  bool flattenDepthwise = false;
};

/// What MLIR's vectorizer needs of a linalg op or a `tensor.pad`. Empty for other ops.
Checklist vectorizeChecklist(mlir::Operation *op, const VectorizeOptions &options,
                             const Wording &wording);

} // namespace tilescope
