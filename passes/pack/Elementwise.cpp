#include "passes/pack/Elementwise.h"

#include "passes/common/Contraction.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {

static bool isCheapOnVectors(Operation &op) {
  if (!llvm::all_of(op.getResultTypes(), [](Type type) { return type.isIntOrFloat(); }))
    return false;
  bool cheap = isa<arith::ArithDialect>(op.getDialect()) ||
               isa<math::AbsFOp, math::SqrtOp, math::RsqrtOp, math::FmaOp>(op);
  bool divides = isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp, arith::RemFOp>(op);
  return isa<arith::ConstantOp>(op) ||
         (cheap && !divides && isPure(&op) && OpTrait::hasElementwiseMappableTraits(&op) &&
          llvm::all_of(op.getOperandTypes(), [](Type type) { return type.isIntOrFloat(); }));
}

linalg::LinalgOp asFusibleElementwise(Operation *candidate) {
  auto op = dyn_cast_or_null<linalg::LinalgOp>(candidate);
  if (!op || !op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      op.getNumReductionLoops() ||
      !op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isIdentity() ||
      op.getBlock()->getNumArguments() != op->getNumOperands())
    return nullptr;
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = getElementTypeOrSelf(operand.get());
    auto tensor = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!type.isSignlessIntOrFloat() || !fillsVectors(type) || (tensor && tensor.getEncoding()) ||
        !op.getMatchingIndexingMap(&operand).isProjectedPermutation())
      return nullptr;
  }
  return llvm::all_of(op.getBlock()->without_terminator(), isCheapOnVectors) ? op : nullptr;
}

linalg::LinalgOp fusibleUserOf(Value value) {
  OpOperand *read = nullptr;
  linalg::LinalgOp user = value.use_empty() ? nullptr : asFusibleElementwise(*value.user_begin());
  if (!user || user->getBlock() != value.getParentBlock())
    return nullptr;
  for (OpOperand &use : value.getUses()) {
    if (use.getOwner() != user || !user.getMatchingIndexingMap(&use).isIdentity())
      return nullptr;
    read = user.payloadUsesValueFromOperand(&use) ? &use : read;
  }
  return read ? user : nullptr;
}

Value mapElements(OpBuilder &builder, Location loc, ValueRange inputs, Type type,
                  function_ref<Value(ValueRange)> body, ArrayRef<AffineMap> maps) {
  SmallVector<OpFoldResult> sizes = sizesOf(builder, loc, inputs[0]);
  Value empty = tensor::EmptyOp::create(builder, loc, sizes, type);
  SmallVector<AffineMap> allMaps(2, builder.getMultiDimIdentityMap(sizes.size()));
  allMaps.insert(allMaps.begin() + 1, maps.begin(), maps.end());
  SmallVector<utils::IteratorType> iterators(sizes.size(), utils::IteratorType::parallel);
  return linalg::GenericOp::create(builder, loc, empty.getType(), inputs, empty, allMaps, iterators,
                                   [&](OpBuilder &inner, Location at, ValueRange values) {
                                     linalg::YieldOp::create(inner, at, body(values));
                                   })
      .getResult(0);
}

Operation *onlyScalarOpOf(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || !asFusibleElementwise(op) || !op.isSingleInputOutput() ||
      !op.getIndexingMapsArray().front().isIdentity() ||
      op.getShape(op.getDpsInputOperand(0)) != op.getShape(op.getDpsInitOperand(0)))
    return nullptr;
  Operation *scalar = op.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  return scalar && scalar->getNumOperands() > 0 &&
                 scalar->getOperand(0) == op.getBody()->getArgument(0)
             ? scalar
             : nullptr;
}

std::optional<Extension> Extension::of(Value tensor) {
  Operation *scalar = onlyScalarOpOf(tensor);
  if (!isExtension(scalar))
    return std::nullopt;
  return Extension{scalar->getParentOp()->getOperand(0), getElementTypeOrSelf(tensor),
                   isa<arith::ExtUIOp>(scalar)};
}

Value Extension::create(OpBuilder &builder, Location loc) const {
  return mapElements(builder, loc, source, element, [&](ValueRange values) {
    return extendTo(builder, loc, values[0], element, isUnsigned);
  });
}

} // namespace tilescope
