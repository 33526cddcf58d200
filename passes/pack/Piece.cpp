#include "passes/pack/Piece.h"

#include "passes/pack/Elementwise.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {

static bool padsOnlyColumns(tensor::PadOp pad, AffineMap map) {
  Value padding = pad.getConstantPaddingValue();
  return pad.hasZeroLowPad() && padding && padding.getParentBlock() != pad.getBody() &&
         llvm::all_of(llvm::enumerate(pad.getMixedHighPad()), [&](auto high) {
           return isZeroInteger(high.value()) ||
                  map.getDimPosition(high.index()) == map.getNumDims() - 1;
         });
}

VectorType PieceBuilder::typeOf(Type element) const {
  return VectorType::get(piece.shape, element);
}

SmallVector<Value> PieceBuilder::indices(AffineMap map) const {
  return index.values(
      getAsIndexOpFoldResult(map.getContext(), map.compose(piece.position(map.getNumDims()))));
}

/// Whether each dimension of the piece lies within `tensor`, which `map` indexes from the tile.
SmallVector<bool> PieceBuilder::inBounds(Value tensor, AffineMap map) const {
  SmallVector<bool> fits(map.getNumDims(), true);
  SmallVector<int64_t> ends = piece.position(map.getNumDims());
  ends.back() += piece.columns();
  ends.front() += ends.size() > 1 ? piece.rows() : 0;
  for (auto [result, size] : llvm::enumerate(cast<ShapedType>(tensor.getType()).getShape()))
    fits[map.getDimPosition(result)] = ends[map.getDimPosition(result)] <= size;
  return SmallVector<bool>(ArrayRef(fits).take_back(piece.shape.size()));
}

Value PieceBuilder::read(Value tensor, AffineMap map) {
  Type element = getElementTypeOrSelf(tensor);
  if (!isa<RankedTensorType>(tensor.getType()))
    return vector::BroadcastOp::create(index.builder, index.loc, typeOf(element), tensor);
  if (map.isIdentity() && known.contains(tensor))
    return known.lookup(tensor);
  if (auto op = map.isIdentity() ? asFusibleElementwise(tensor.getDefiningOp()) : nullptr)
    return compute(op);
  std::optional<Value> padding;
  if (auto pad = tensor.getDefiningOp<tensor::PadOp>(); pad && padsOnlyColumns(pad, map)) {
    padding = pad.getConstantPaddingValue();
    tensor = pad.getSource();
  }
  AffineMap permutation =
      inverseAndBroadcastProjectedPermutation(map).getMinorSubMap(piece.shape.size());
  if (permutation.isConstant() && !padding) {
    Value scalar = tensor::ExtractOp::create(index.builder, index.loc, tensor, indices(map));
    return vector::BroadcastOp::create(index.builder, index.loc, typeOf(element), scalar);
  }
  return vector::TransferReadOp::create(index.builder, index.loc, typeOf(element), tensor,
                                        indices(map), padding, permutation,
                                        ArrayRef<bool>(inBounds(tensor, map)));
}

Value PieceBuilder::compute(linalg::LinalgOp op) {
  IRMapping vectors;
  for (OpOperand &operand : op->getOpOperands())
    if (op.payloadUsesValueFromOperand(&operand))
      vectors.map(op.getMatchingBlockArgument(&operand),
                  read(operand.get(), op.getMatchingIndexingMap(&operand)));
  auto vectorOf = [&](Value scalar) -> Value {
    if (Value vector = vectors.lookupOrNull(scalar))
      return vector;
    return vector::BroadcastOp::create(index.builder, op.getLoc(), typeOf(scalar.getType()),
                                       scalar);
  };
  for (Operation &scalar : op.getBlock()->without_terminator()) {
    if (isa<arith::ConstantOp>(scalar)) {
      vectors.map(scalar.getResult(0), vectorOf(index.builder.clone(scalar)->getResult(0)));
      continue;
    }
    auto types = llvm::map_to_vector(scalar.getResultTypes(),
                                     [&](Type type) -> Type { return typeOf(type); });
    Operation *wide = index.builder.create(op.getLoc(), scalar.getName().getIdentifier(),
                                           llvm::map_to_vector(scalar.getOperands(), vectorOf),
                                           types, scalar.getAttrs());
    vectors.map(scalar.getResults(), wide->getResults());
  }
  Value result = vectorOf(op.getBlock()->getTerminator()->getOperand(0));
  known.map(op->getResult(0), result);
  return result;
}

Value PieceBuilder::write(Value vector, Value tensor, AffineMap identity) const {
  SmallVector<bool> fits = inBounds(tensor, identity);
  // A masked store is slow, so a piece is cut to size where the size is known.
  int64_t columns = cast<ShapedType>(tensor.getType()).getShape().back();
  if (!fits.back() && columns > piece.column) {
    SmallVector<int64_t> shape(piece.shape);
    shape.back() = columns - piece.column;
    vector = vector::ExtractStridedSliceOp::create(index.builder, index.loc, vector,
                                                   SmallVector<int64_t>(shape.size(), 0), shape,
                                                   SmallVector<int64_t>(shape.size(), 1));
    fits.back() = true;
  }
  return vector::TransferWriteOp::create(index.builder, index.loc, vector, tensor,
                                         indices(identity), ArrayRef<bool>(fits))
      .getResult();
}

} // namespace tilescope
