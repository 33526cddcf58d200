// The host's side of a kernel that is made from a linalg op: buffers, copies and the launch.
#pragma once

#include "passes/xegpu/MatmulBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tilescope::xe {

/// Whether the program came with kernels. Its host code is then what it checks them against.
bool hasOwnKernels(mlir::Operation *root);

class HostBuilder : public MatmulBuilder {
public:
  using MatmulBuilder::MatmulBuilder;

  /// Dense memory that the host and the GPU can both reach.
  mlir::Value allocate(llvm::ArrayRef<mlir::OpFoldResult> sizes, mlir::Type element);
  void release(mlir::Value buffer);
  /// `buffer` at one index of `dim`, without that dimension.
  mlir::Value sliceAt(mlir::Value buffer, unsigned dim, mlir::Value at);
  mlir::Value piecesOf(mlir::Value extent, int64_t piece);

  /// An empty kernel of `threads` to a workgroup, in a module of its own beside `user`'s function.
  mlir::gpu::GPUFuncOp makeKernel(mlir::Operation *user, llvm::StringRef name,
                                  mlir::TypeRange arguments, int32_t threads);
  void launch(mlir::gpu::GPUFuncOp kernel, mlir::Value groupsX, mlir::Value groupsY,
              mlir::ValueRange arguments);
};

} // namespace tilescope::xe
