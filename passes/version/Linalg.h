#pragma once

#include "mlir/Dialect/Linalg/Utils/Utils.h"

namespace tilescope::version {

/// Whether `op` has the indexing maps and the body of that named convolution.
template <class Named>
bool isConvolutionLike(mlir::linalg::LinalgOp op) {
  if constexpr (requires { mlir::linalg::isaConvolutionOpOfType<Named>(op); }) {
    return mlir::linalg::isaConvolutionOpOfType<Named>(op);
  } else {
    llvm::SmallVector<int64_t> dilations, strides;
    return mlir::linalg::isaConvolutionOpOfType<Named>(op, &dilations, &strides);
  }
}

} // namespace tilescope::version
