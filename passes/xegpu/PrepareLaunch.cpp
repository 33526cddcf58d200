// What MLIR's lowering of a launch, and of what is handed to it, cannot take as it comes.
#include "passes/common/TilePass.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

bool isSharedAndAsync(gpu::AllocOp op) { return op.getHostShared() && op.getAsyncToken(); }

void allocateAtOnce(gpu::AllocOp op, PatternRewriter &rewriter) {
  Value memory = gpu::AllocOp::create(rewriter, op.getLoc(), op.getType(), Type(), ValueRange(),
                                      op.getDynamicSizes(), op.getSymbolOperands(), true)
                     .getMemref();
  ValueRange before = op.getAsyncDependencies();
  Value token = before.size() == 1 ? before[0]
                                   : gpu::WaitOp::create(rewriter, op.getLoc(),
                                                         op.getAsyncToken().getType(), before)
                                         .getAsyncToken();
  rewriter.replaceOp(op, {memory, token});
}

struct PrepareLaunchPass : TilePass<PrepareLaunchPass> {
  static constexpr const char *argument = "tile-xegpu-prepare-launch";
  static constexpr const char *description =
      "Makes host-shared allocations synchronous again, since gpu-to-llvm leaves asynchronous ones "
      "unlowered. It also refuses descriptors as arguments, for which SPIR-V has no type.";

  llvm::Error apply() {
    getOperation()->walk([&](gpu::GPUFuncOp function) {
      for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
        if (!isa<xegpu::MemDescType, xegpu::TensorDescType>(type))
          continue;
        fail(function,
             formatText("argument {0} of @{1} is a descriptor, and SPIR-V has no type for "
                        "one. Make it inside the function, with {2}, or stop before SPIR-V "
                        "with -p 'xegpu{{until=xevm}'",
                        index, function.getName(),
                        isa<xegpu::MemDescType>(type)
                            ? "xegpu.create_mem_desc on a memref in address space 3"
                            : "xegpu.create_nd_tdesc on a memref argument"));
      }
    });
    return Rewrites(getOperation())
        .add<gpu::AllocOp>("AllocateSharedAtOnce", allocateAtOnce, isSharedAndAsync)
        .apply();
  }
};

PassRegistration<PrepareLaunchPass> registration;

} // namespace
} // namespace tilescope::xe
