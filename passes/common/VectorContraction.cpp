#include "passes/common/VectorContraction.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {

static NarrowOperand narrowed(Value operand, AffineMap map) {
  Operation *extension = isExtension(operand.getDefiningOp()) ? operand.getDefiningOp() : nullptr;
  return {cast<TypedValue<VectorType>>(extension ? extension->getOperand(0) : operand), map,
          extension};
}

VectorContraction::VectorContraction(vector::ContractionOp op)
    : VectorContraction(op, op.getIndexingMapsArray()) {}

VectorContraction::VectorContraction(vector::ContractionOp op, ArrayRef<AffineMap> maps)
    : LoopRoles(maps[0], maps[1], maps[2]), op(op), lhs(narrowed(op.getLhs(), maps[0])),
      rhs(narrowed(op.getRhs(), maps[1])), sumMap(maps[2]),
      sumElement(getElementTypeOrSelf(op.getAccType())) {
  op.getIterationBounds(sizes);
}

int64_t VectorContraction::extent(ArrayRef<unsigned> loops) const {
  return llvm::product_of(llvm::map_range(loops, [&](unsigned loop) { return sizes[loop]; }));
}

Value createVnniContraction(OpBuilder &builder, Location loc, Value lhs, Value rhs, Value sum) {
  AffineExpr m, n, k, v;
  bindDims(builder.getContext(), m, n, k, v);
  using enum vector::IteratorType;
  return vector::ContractionOp::create(builder, loc, lhs, rhs, sum,
                                       ArrayRef<ArrayRef<AffineExpr>>{{m, k, v}, {k, n, v}, {m, n}},
                                       ArrayRef{parallel, parallel, reduction, reduction});
}

TypedAttr neutralElement(vector::CombiningKind kind, Type type, OpBuilder &builder,
                         Location location) {
  using Kind = vector::CombiningKind;
  const bool isFloat = isa<FloatType>(type);
  std::string name = vector::stringifyCombiningKind(kind).str();
  if (kind == Kind::ADD || kind == Kind::OR || kind == Kind::XOR)
    return builder.getZeroAttr(type);
  if (type.isIndex()) {
    auto wide = cast<IntegerAttr>(neutralElement(kind, builder.getI64Type(), builder, location));
    return builder.getIndexAttr(wide.getInt());
  }
  if (kind == Kind::MUL || kind == Kind::AND)
    name += isFloat ? "f" : "i";
  else if (!isFloat)
    name.pop_back(); // `maxsi` is `maxs` among the atomic kinds.
  return arith::getIdentityValueAttr(*arith::symbolizeAtomicRMWKind(name), type, builder, location);
}

} // namespace tilescope
