// Block accesses read zeros past the edge and drop what is stored there, so any M, N and K will do.
// What they do need is rows of at least 64 bytes that start at multiples of 16.
#include "passes/xegpu/OffloadMatmul.h"

#include "core/base/Error.h"
#include "passes/common/Contraction.h"
#include "passes/common/Product.h"
#include "passes/xegpu/HostBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

constexpr int64_t rowAlignment = 64;

/// One operand of one matmul of the batch, and its matrix on the GPU.
class StagedOperand {
public:
  /// `loops` index `host`. The matrix has `rowLoops` down and `columnLoops` across.
  StagedOperand(HostBuilder &builder, Value host, ArrayRef<unsigned> loops,
                ArrayRef<unsigned> rowLoops, ArrayRef<unsigned> columnLoops, bool padRows)
      : builder(builder), host(host) {
    SmallVector<OpFoldResult> hostSizes = memref::getMixedSizes(builder, builder.getLoc(), host);
    SmallVector<OpFoldResult> sides, expanded;
    SmallVector<ReassociationIndices> groups;
    for (ArrayRef<unsigned> group : {rowLoops, columnLoops}) {
      Value side = builder.index(1);
      groups.emplace_back();
      for (unsigned loop : group) {
        order.push_back(positionOf(loop, loops));
        groups.back().push_back(expanded.size());
        expanded.push_back(hostSizes[order.back()]);
        side = builder.createOrFold<arith::MulIOp>(
            side, getValueOrCreateConstantIndexOp(builder, builder.getLoc(), expanded.back()));
      }
      if (group.empty()) {
        groups.back().push_back(expanded.size());
        expanded.push_back(builder.getIndexAttr(1));
      }
      sides.push_back(getAsOpFoldResult(side));
    }

    Type element = getElementTypeOrSelf(host);
    matrix = builder.allocate({padRows ? padded(sides[0]) : sides[0], padded(sides[1])}, element);
    Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(element));
    linalg::FillOp::create(builder, zero, matrix);
    SmallVector<OpFoldResult> zeros(2, builder.getIndexAttr(0)), ones(2, builder.getIndexAttr(1));
    view = corner = memref::SubViewOp::create(builder, matrix, zeros, sides, ones);
    if (expanded.size() > 2)
      view = memref::ExpandShapeOp::create(builder, decomposeMixedValues(expanded).first, view,
                                           groups, expanded);
    if (columnLoops.empty())
      view = builder.sliceAt(view, expanded.size() - 1, builder.index(0));
    if (rowLoops.empty())
      view = builder.sliceAt(view, 0, builder.index(0));
    copy(host, view, order);
  }

  void copyBack() const { copy(view, host, invertPermutationVector(order)); }

  /// The whole buffer, and the part of it that is not padding.
  Value matrix, corner;

private:
  OpFoldResult padded(OpFoldResult size) const {
    Value pieces = builder.piecesOf(
        getValueOrCreateConstantIndexOp(builder, builder.getLoc(), size), rowAlignment);
    return getAsOpFoldResult(
        builder.createOrFold<arith::MulIOp>(pieces, builder.index(rowAlignment)));
  }

  void copy(Value from, Value to, ArrayRef<int64_t> permutation) const {
    if (isIdentityPermutation(permutation))
      linalg::CopyOp::create(builder, from, to);
    else
      linalg::TransposeOp::create(builder, from, to, permutation);
  }

  HostBuilder &builder;
  Value host;
  /// `corner` with a dimension for each of `host`'s, and where each stands in `host`.
  Value view;
  SmallVector<int64_t> order;
};

/// Each workgroup computes one tile.
gpu::GPUFuncOp makeMatmulKernel(HostBuilder builder, Operation *user, TypeRange buffers,
                                WorkgroupTile tile) {
  gpu::GPUFuncOp kernel = builder.makeKernel(user, "matmul", buffers, tile.threads());
  builder.setInsertionPointToStart(&kernel.front());
  auto start = [&](gpu::Dimension dimension, int64_t side) -> Value {
    Value id = gpu::BlockIdOp::create(builder, dimension);
    return arith::MulIOp::create(builder, id, builder.index(side));
  };
  Value row = start(gpu::Dimension::x, tile.rows), column = start(gpu::Dimension::y, tile.columns);
  builder.multiply(kernel.getArguments(), tile, row, column);
  gpu::ReturnOp::create(builder);
  return kernel;
}

} // namespace

llvm::Error checkDpasTypes(Type lhs, Type rhs, Type sum) {
  bool floats = (lhs.isF16() || lhs.isBF16()) && (sum.isF32() || sum == lhs);
  bool integers = lhs.isSignlessInteger(8) && sum.isSignlessInteger(32);
  if (lhs == rhs && (floats || integers))
    return llvm::Error::success();
  return makeError("it multiplies {0} by {1} into {2}; dpas takes f16 or bf16 into f32 or the same "
                   "type, and i8 into i32",
                   lhs, rhs, sum);
}

llvm::Error checkKernelTypes(linalg::LinalgOp op, bool onlyDpas) {
  llvm::Expected<Product> product = Product::of(op);
  if (!product)
    return product.takeError();
  if (product->hasZeroPoint() || product->factors[0].isUnsigned || product->factors[1].isUnsigned)
    return makeError("a factor is unsigned or has a zero point: run tile-find-matmuls with "
                     "signed-bytes first");
  auto types = llvm::map_to_vector(op->getOperands(),
                                   [](Value operand) { return getElementTypeOrSelf(operand); });
  if (!onlyDpas && llvm::all_equal(types) && (types[0].isF32() || types[0].isSignlessInteger(32)))
    return llvm::Error::success();
  return checkDpasTypes(types[0], types[1], types[2]);
}

llvm::Error offloadMatmul(linalg::LinalgOp op, PatternRewriter &rewriter, bool onlyDpas) {
  if (!op.hasPureBufferSemantics())
    return makeError("it is on tensors; bufferize first");
  llvm::Expected<Contraction> found =
      Contraction::of(op, Contraction::Storage::TensorsOrPlainBuffers);
  if (!found)
    return found.takeError();
  if (llvm::Error reason = checkKernelTypes(op, onlyDpas))
    return reason;

  HostBuilder builder(op.getLoc(), rewriter);
  SmallVector<Value> batchIndices;
  for (unsigned loop : found->batch) {
    Value first = builder.index(0), step = builder.index(1),
          end =
              getValueOrCreateConstantIndexOp(builder, op.getLoc(), loopExtent(builder, op, loop));
    auto nest = scf::ForOp::create(builder, first, end, step);
    builder.setInsertionPointToStart(nest.getBody());
    batchIndices.push_back(nest.getInductionVar());
  }
  auto stage = [&](OpOperand *operand, ArrayRef<unsigned> rows, ArrayRef<unsigned> columns) {
    Value slice = operand->get();
    SmallVector<unsigned> loops = found->loopsOf(operand);
    for (auto [loop, at] : llvm::zip(found->batch, batchIndices)) {
      slice = builder.sliceAt(slice, positionOf(loop, loops), at);
      llvm::erase(loops, loop);
    }
    return StagedOperand(builder, slice, loops, rows, columns, /*padRows=*/operand == found->rhs);
  };
  StagedOperand a = stage(found->lhs, found->m, found->k),
                b = stage(found->rhs, found->k, found->n),
                c = stage(found->init, found->m, found->n);

  SmallVector<Value> buffers{a.matrix, b.matrix, c.matrix};
  WorkgroupTile tile = WorkgroupTile::covering(cast<MemRefType>(c.corner.getType()));
  gpu::GPUFuncOp kernel = makeMatmulKernel(builder, op, ValueRange(buffers).getTypes(), tile);
  Value down = builder.piecesOf(builder.extent(c.corner, 0), tile.rows);
  builder.launch(kernel, down, builder.piecesOf(builder.extent(c.corner, 1), tile.columns),
                 buffers);
  c.copyBack();
  for (Value buffer : buffers)
    builder.release(buffer);
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

} // namespace tilescope::xe
