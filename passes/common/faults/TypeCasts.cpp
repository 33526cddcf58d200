// LLVM pads, aligns and packs a vector in memory in other ways than the scalars that it views.
#include "passes/common/Search.h"
#include "passes/common/StockFaults.h"
#include "passes/common/faults/Parts.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

/// The memref of scalars that `memory` is a `vector.type_cast` of, or null.
Value scalarsBehind(Value memory) {
  auto cast = memory ? memory.getDefiningOp<vector::TypeCastOp>() : nullptr;
  return cast && !isa<VectorType>(cast.getMemRefType().getElementType()) ? cast.getMemref()
                                                                         : nullptr;
}

void transferScalars(Operation *op, PatternRewriter &rewriter) {
  Formula f(op, rewriter);
  Value scalars = scalarsBehind(memoryOf(op));
  auto type = cast<VectorType>(getElementTypeOrSelf(memoryOf(op)));
  SmallVector<Value> start = indicesOf(op, f);
  start.append(type.getRank(), f.make<arith::ConstantIndexOp>(0));
  SmallVector<bool> inBounds(type.getRank(), true);
  if (op->getNumResults())
    rewriter.replaceOpWithNewOp<vector::TransferReadOp>(op, type, scalars, start, std::nullopt,
                                                        inBounds);
  else
    rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(op, op->getOperand(0), scalars, start,
                                                         inBounds);
}

bool liesAsScalars(VectorType type) {
  Type element = type.getElementType();
  bool fillsBytes = !element.isIntOrFloat() || element.getIntOrFloatBitWidth() % 8 == 0;
  return fillsBytes && (type.getRank() == 0 || llvm::isPowerOf2_64(type.getShape().back()));
}

} // namespace

void addTypeCastRewrites(Rewrites &rewrites) {
  rewrites.add<Operation *>("TransferScalarsOfCast", transferScalars,
                            [](Operation *op) { return bool(scalarsBehind(memoryOf(op))); });
}

llvm::Error refuseStockFaults(Operation *root) {
  for (auto cast : collect<vector::TypeCastOp>(root)) {
    auto type = llvm::cast<VectorType>(cast.getType().getElementType());
    if (scalarsBehind(cast) && !cast->use_empty() && !liesAsScalars(type))
      return makeError("{0} uses a vector.type_cast to {1}, which LLVM lays out unlike the scalars "
                       "behind it. Only load from such a cast, or store to it",
                       cast->user_begin()->getName().getStringRef(), type);
  }
  return llvm::Error::success();
}

} // namespace tilescope
