#include "passes/pack/RowSums.h"

#include "core/model/Error.h"
#include "passes/pack/Contraction.h"
#include "passes/pack/Indices.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {

bool sumsBytes(linalg::GenericOp op) {
  Block *body = op.getBody();
  if (!op.hasPureTensorSemantics() || !op.isSingleInputOutput() || !op.getNumReductionLoops() ||
      body->getOperations().size() != 3 || !body->getArgument(0).getType().isInteger(8))
    return false;
  auto add = body->back().getOperand(0).getDefiningOp<arith::AddIOp>();
  Operation *extension = add ? add.getRhs().getDefiningOp() : nullptr;
  return isa_and_nonnull<arith::ExtSIOp, arith::ExtUIOp>(extension) &&
         add.getType().isInteger(32) && add.getLhs() == body->getArgument(1) &&
         extension->getOperand(0) == body->getArgument(0);
}

/// Adds each group of four `bytes` to a lane of `sums`. The ones get the other signedness.
static Value addGroups(OpBuilder &builder, Location loc, Value bytes, Value sums, bool isUnsigned) {
  auto type =
      VectorType::get({cast<VectorType>(sums.getType()).getNumElements(), 4}, builder.getI8Type());
  Value groups = vector::ShapeCastOp::create(builder, loc, type, bytes);
  Value ones = arith::ConstantOp::create(builder, loc, DenseElementsAttr::get(type, int8_t(1)));
  groups = extendTo(builder, loc, groups, builder.getI32Type(), isUnsigned);
  ones = extendTo(builder, loc, ones, builder.getI32Type(), !isUnsigned);
  AffineExpr lane, member;
  bindDims(builder.getContext(), lane, member);
  return vector::ContractionOp::create(
      builder, loc, groups, ones, sums,
      ArrayRef<ArrayRef<AffineExpr>>{{lane, member}, {lane, member}, {lane}},
      ArrayRef{vector::IteratorType::parallel, vector::IteratorType::reduction});
}

llvm::Error vectorizeRowSums(linalg::GenericOp op, PatternRewriter &rewriter,
                             const CpuTarget &cpu) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (!maps[0].isIdentity() || maps[1] != maps[0].dropResult(op.getNumLoops() - 1))
    return makeError("it does not sum along the last dimension alone");
  IndexBuilder index(rewriter, op.getLoc());
  Value input = op.getInputs()[0];
  bool isUnsigned = !op.getBody()->getOps<arith::ExtUIOp>().empty();
  int64_t width = cpu.vectorBits / 8;
  Indices sizes = tensor::getMixedSizes(rewriter, index.loc, input);
  OpFoldResult length = sizes.pop_back_val(), whole = index.roundDown(length, width);
  Value zero = arith::ConstantIntOp::create(rewriter, index.loc, 0, 8);
  Value zeros = arith::ConstantOp::create(
      rewriter, index.loc,
      rewriter.getZeroAttr(VectorType::get({width / 4}, rewriter.getI32Type())));
  auto sumRow = [&](const Indices &row, ValueRange totals) {
    auto add = [&](OpFoldResult begin, OpFoldResult end, Value sums, bool inBounds) {
      return index.loop(begin, end, width, sums, [&](OpFoldResult column, ValueRange carried) {
        Indices at = row;
        at.push_back(column);
        Value bytes = vector::TransferReadOp::create(
            rewriter, index.loc, VectorType::get({width}, zero.getType()), input, index.values(at),
            zero, ArrayRef<bool>{inBounds});
        return SmallVector<Value>{addGroups(rewriter, index.loc, bytes, carried[0], isUnsigned)};
      })[0];
    };
    Value sums = add(whole, length, add(index.constant(0), whole, zeros, true), false);
    Value before = tensor::ExtractOp::create(rewriter, index.loc, totals[0], index.values(row));
    Value total =
        vector::ReductionOp::create(rewriter, index.loc, vector::CombiningKind::ADD, sums, before);
    return SmallVector<Value>{
        tensor::InsertOp::create(rewriter, index.loc, total, totals[0], index.values(row))};
  };
  auto levels =
      llvm::map_to_vector(sizes, [](OpFoldResult size) { return IndexBuilder::Level{size}; });
  rewriter.replaceOp(op, index.nest(levels, op.getOutputs(), sumRow));
  return llvm::Error::success();
}

} // namespace tilescope
