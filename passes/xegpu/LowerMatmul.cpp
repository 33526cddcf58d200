// Takes matmuls on memrefs to workgroup-level XeGPU without layouts, which propagation then picks.
#include "passes/common/Contraction.h"
#include "passes/common/TilePass.h"
#include "passes/xegpu/Hardware.h"
#include "passes/xegpu/HostBuilder.h"
#include "passes/xegpu/OffloadMatmul.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

constexpr int64_t lanes = WorkgroupTile::lanes;

MemRefType typeOf(Value buffer) { return cast<MemRefType>(buffer.getType()); }

llvm::Error checkInKernel(linalg::MatmulOp op, gpu::GPUFuncOp kernel) {
  if (!op.hasPureBufferSemantics())
    return makeError("it is on tensors; bufferize first");
  if (llvm::Error reason = checkKernelTypes(op, /*onlyDpas=*/false))
    return reason;
  if (op.hasUserDefinedMaps())
    return makeError("inside a kernel its operands cannot be transposed or broadcast");
  for (Value operand : op->getOperands()) {
    MemRefType type = typeOf(operand);
    int64_t rowBytes = type.hasStaticShape() ? type.getDimSize(1) * elementBits(type) / 8 : 0;
    if (!type.getLayout().isIdentity() || rowBytes < 64 || rowBytes % 16 != 0)
      return makeError(
          "a block access needs static, dense rows of at least 64 bytes and a multiple "
          "of 16, which {0} lacks; outside a kernel the matmul would be padded",
          type);
  }
  Operation *other = nullptr;
  kernel.getBody().walk([&](Operation *each) {
    if (each != op && (hasEffect<MemoryEffects::Write>(each) || isa<gpu::ThreadIdOp>(each)))
      other = each;
  });
  if (other)
    return makeError("the whole workgroup is to share it, and the kernel's {0} is for one thread",
                     other->getName().getStringRef());
  if (std::optional<ArrayRef<int32_t>> block = kernel.getKnownBlockSize()) {
    if ((*block)[0] < lanes || (*block)[0] % lanes != 0 || (*block)[1] != 1 || (*block)[2] != 1)
      return makeError("known_block_size is {0}, and must be whole subgroups of 16 along x",
                       shapeText(Dims(*block)));
  } else if (!SymbolTable::symbolKnownUseEmpty(kernel.getOperation(),
                                               kernel->getParentOfType<ModuleOp>())) {
    return makeError("its kernel is launched, and needs a known_block_size to share it out");
  }
  return llvm::Error::success();
}

/// One workgroup goes over all the tiles.
llvm::Error lowerInKernel(linalg::MatmulOp op, PatternRewriter &rewriter) {
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (llvm::Error error = checkInKernel(op, kernel))
    return error;
  MemRefType result = typeOf(op.getOutputs()[0]);
  WorkgroupTile tile = WorkgroupTile::covering(result);
  if (std::optional<ArrayRef<int32_t>> block = kernel.getKnownBlockSize())
    tile = WorkgroupTile::forSubgroups(block->front() / lanes);
  rewriter.modifyOpInPlace(kernel,
                           [&] { kernel.setKnownBlockSize(ArrayRef{tile.threads(), 1, 1}); });

  HostBuilder builder(op.getLoc(), rewriter);
  auto starts = [&](int64_t extent, int64_t side) {
    Value first = builder.index(0);
    if (extent <= side)
      return first;
    Value end = builder.index(extent), step = builder.index(side);
    auto loop = scf::ForOp::create(builder, first, end, step);
    builder.setInsertionPointToStart(loop.getBody());
    return loop.getInductionVar();
  };
  Value row = starts(result.getDimSize(0), tile.rows);
  Value column = starts(result.getDimSize(1), tile.columns);
  builder.multiply(op->getOperands(), tile, row, column);
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

bool isEmpty(linalg::LinalgOp op) {
  return resemblesContraction(op) && llvm::is_contained(op.getStaticLoopRanges(), 0);
}

/// A loop over the first dimension of the iteration space, with a matmul on slices inside.
template <class Op>
llvm::Error unbatch(Op op, PatternRewriter &rewriter) {
  if (!op.hasPureBufferSemantics())
    return makeError("it is on tensors; bufferize first");
  HostBuilder builder(op.getLoc(), rewriter);
  Value batched;
  unsigned position = 0;
  if (failed(cast<linalg::LinalgOp>(*op).mapIterationSpaceDimToOperandDim(0, batched, position)))
    return makeError("no operand has the batch dimension");
  Value first = builder.index(0), end = builder.extent(batched, position), step = builder.index(1);
  auto loop = scf::ForOp::create(builder, first, end, step);
  builder.setInsertionPointToStart(loop.getBody());

  SmallVector<Value> slices;
  SmallVector<AffineMap> maps;
  llvm::SmallBitVector batch(4);
  batch.set(0);
  for (auto [operand, map] : llvm::zip(op->getOperands(), op.getIndexingMapsArray())) {
    std::optional<unsigned> dim = map.getResultPosition(builder.getAffineDimExpr(0));
    slices.push_back(dim ? builder.sliceAt(operand, *dim, loop.getInductionVar()) : operand);
    maps.push_back(compressDims(dim ? map.dropResult(*dim) : map, batch));
  }
  auto matmul = linalg::MatmulOp::create(builder, ValueRange(slices).take_front(2), slices[2]);
  rewriter.modifyOpInPlace(matmul, [&] {
    matmul.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
    matmul.setCast(op.getCast());
    matmul.getRegion().takeBody(op.getRegion());
  });
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

template <class Op>
bool inKernel(Op op) {
  return op->template getParentOfType<gpu::GPUFuncOp>() != nullptr;
}

struct LowerMatmulPass : TilePass<LowerMatmulPass, gpu::GPUDialect, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-lower-matmul";
  static constexpr const char *description =
      "Turns matmuls into block loads, dpas and a block store for a whole workgroup. On the host "
      "it "
      "takes any contraction, pads its operands into GPU buffers and launches a kernel over them.";

  Option<bool> onlyDpas{
      *this, "only-dpas",
      llvm::cl::desc("Leave the host's matmuls of f32 and i32, which dpas lacks")};

  llvm::Error apply() {
    using linalg::BatchMatmulOp, linalg::BatchReduceMatmulOp;
    if (llvm::Error error =
            Rewrites(getOperation())
                .add<BatchMatmulOp>("LoopOverBatch", unbatch<BatchMatmulOp>,
                                    inKernel<BatchMatmulOp>)
                .add<BatchReduceMatmulOp>("LoopOverReducedBatch", unbatch<BatchReduceMatmulOp>,
                                          inKernel<BatchReduceMatmulOp>)
                .apply())
      return error;

    auto erase = [](linalg::LinalgOp op, PatternRewriter &rewriter) {
      rewriter.replaceOp(op, ValueRange(op.getDpsInits()).take_front(op->getNumResults()));
    };
    auto offload = [&](linalg::LinalgOp op, PatternRewriter &rewriter) {
      return offloadMatmul(op, rewriter, onlyDpas);
    };
    Rewrites rewrites(getOperation());
    rewrites.add<linalg::LinalgOp>("EraseEmptyMatmul", erase, isEmpty);
    rewrites.add<linalg::MatmulOp>("MatmulInKernelToXeGpu",
                                   required("this matmul cannot run on an Xe GPU: ", lowerInKernel),
                                   inKernel<linalg::MatmulOp>);
    if (!hasOwnKernels(getOperation()))
      rewrites.add<linalg::LinalgOp>("OffloadMatmulToXeGpu", offload, resemblesContraction);
    return rewrites.apply();
  }
};

PassRegistration<LowerMatmulPass> registration;

} // namespace
} // namespace tilescope::xe
