#include "passes/common/Contraction.h"

#include "passes/common/Product.h"
#include "passes/common/TilePass.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {

bool resemblesContraction(linalg::LinalgOp op) {
  return op.getNumDpsInputs() == 2 && op.getNumDpsInits() == 1 && op.getNumReductionLoops() > 0;
}

bool Contraction::isStoredAs(Type type, Storage storage) {
  if (storage == Storage::Any)
    return true;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return !tensor.getEncoding();
  auto buffer = dyn_cast<MemRefType>(type);
  return storage != Storage::Tensors && buffer && !buffer.getMemorySpace() && buffer.isStrided();
}

static llvm::Error checkOperands(linalg::LinalgOp op, Contraction::Storage storage) {
  if (!resemblesContraction(op))
    return makeError("it has {0} inputs, {1} outputs and {2} reduction loops; a contraction has 2, "
                     "1 and at least 1",
                     op.getNumDpsInputs(), op.getNumDpsInits(), op.getNumReductionLoops());
  if (op.hasIndexSemantics())
    return makeError("its body reads loop indices, which packing would change");
  for (OpOperand &operand : op->getOpOperands()) {
    if (!Contraction::isStoredAs(operand.get().getType(), storage) ||
        !getElementTypeOrSelf(operand.get()).isSignlessIntOrFloat())
      return makeError("operand {0} is {1}; it must be a dense tensor of integers or floats",
                       operand.getOperandNumber(), operand.get().getType());
    if (AffineMap map = op.getMatchingIndexingMap(&operand); !map.isProjectedPermutation())
      return makeError("operand {0} is indexed by {1}; each index must be a loop of its own",
                       operand.getOperandNumber(), map);
  }
  return llvm::Error::success();
}

llvm::Expected<Contraction> Contraction::of(linalg::LinalgOp op, Storage storage) {
  if (llvm::Error error = checkOperands(op, storage))
    return error;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray())) {
    bool inLeft = maps[0].isFunctionOfDim(loop), inRight = maps[1].isFunctionOfDim(loop);
    bool reduces = linalg::isReductionIterator(iterator);
    if (reduces == maps[2].isFunctionOfDim(loop))
      return makeError("loop d{0} is {1}, yet it {2} the result", loop,
                       reduces ? "a reduction" : "parallel",
                       reduces ? "indexes" : "does not index");
    if (reduces && !(inLeft && inRight))
      return makeError("reduction loop d{0} does not index {1}", loop, inLeft ? "rhs" : "lhs");
    if (!inLeft && !inRight)
      return makeError("loop d{0} indexes neither input: an operand is broadcast along it", loop);
  }
  return Contraction{LoopRoles(maps[0], maps[1], maps[2]), op, op.getDpsInputOperand(0),
                     op.getDpsInputOperand(1), op.getDpsInitOperand(0)};
}

llvm::Expected<Contraction> Contraction::oriented(linalg::LinalgOp op, int64_t fewestColumns) {
  llvm::Expected<Contraction> found = of(op);
  if (!found)
    return found;
  for (unsigned loop : llvm::reverse(found->loopsOf(found->init))) {
    bool mayBeSingle = fewestColumns == 1 && op.getRank(found->init) == 1;
    if ((found->extent(loop) == 1 && !mayBeSingle) || llvm::is_contained(found->batch, loop))
      continue;
    if (llvm::is_contained(found->m, loop))
      found->swapInputs();
    found->n.erase(llvm::find(found->n, loop));
    found->n.push_back(loop);
    return found;
  }
  return makeError("its result is {0}, with neither rows nor columns for a vector to run along",
                   op->getResult(0).getType());
}

void Contraction::swapInputs() {
  std::swap(m, n);
  std::swap(lhs, rhs);
}

Type Contraction::elementType(OpOperand *operand) { return getElementTypeOrSelf(operand->get()); }

SmallVector<unsigned> Contraction::loopsOf(OpOperand *operand) const {
  return loopsIn(op.getMatchingIndexingMap(operand));
}

int64_t Contraction::extent(unsigned loop) const {
  for (OpOperand *operand : {init, lhs, rhs})
    for (auto [indexed, size] :
         llvm::zip(loopsOf(operand), cast<ShapedType>(operand->get().getType()).getShape()))
      if (indexed == loop && ShapedType::isStatic(size))
        return size;
  return ShapedType::kDynamic;
}

OpFoldResult Contraction::extent(OpBuilder &builder, unsigned loop) const {
  return loopExtent(builder, op, loop);
}

int64_t Contraction::extent(ArrayRef<unsigned> loops) const {
  int64_t product = 1;
  for (unsigned loop : loops) {
    if (ShapedType::isDynamic(extent(loop)))
      return ShapedType::kDynamic;
    product *= extent(loop);
  }
  return product;
}

bool Contraction::endsInVnniGroup() const {
  int64_t factor = vnniFactor(elementType(lhs));
  return factor > 1 && k.size() > 1 && loopsOf(lhs).back() == k.back() &&
         loopsOf(rhs).back() == k.back() && extent(k.back()) == factor;
}

bool Contraction::inVnniLayout() const {
  SmallVector<unsigned> right = loopsOf(rhs);
  return endsInVnniGroup() && !n.empty() && right[right.size() - 2] == n.back();
}

llvm::Expected<MultiplyAdd> MultiplyAdd::of(const Contraction &contraction) {
  llvm::Expected<Product> product = Product::of(contraction.op);
  if (!product)
    return product.takeError();
  if (product->hasZeroPoint())
    return makeError("a factor comes from arith.subi, not straight from an input");
  return MultiplyAdd{product->factors[contraction.lhs->getOperandNumber()].isUnsigned,
                     product->factors[contraction.rhs->getOperandNumber()].isUnsigned};
}

linalg::GenericOp MultiplyAdd::create(OpBuilder &builder, Location loc, Value lhs, Value rhs,
                                      Value init, ArrayRef<AffineMap> maps,
                                      ArrayRef<utils::IteratorType> iterators) const {
  auto body = [&](OpBuilder &inner, Location at, ValueRange values) {
    Type type = values[2].getType();
    Value left = extendTo(inner, at, values[0], type, lhsUnsigned);
    Value right = extendTo(inner, at, values[1], type, rhsUnsigned);
    ArithBuilder arithmetic(inner, at);
    linalg::YieldOp::create(inner, at, arithmetic.add(values[2], arithmetic.mul(left, right)));
  };
  SmallVector<Type> results(isa<TensorType>(init.getType()), init.getType());
  return linalg::GenericOp::create(builder, loc, results, ValueRange{lhs, rhs}, init, maps,
                                   iterators, body);
}

llvm::Expected<Matmul> Matmul::of(linalg::LinalgOp op, int64_t fewestColumns) {
  llvm::Expected<Contraction> contraction = oriented(op, fewestColumns);
  if (!contraction)
    return contraction.takeError();
  llvm::Expected<MultiplyAdd> body = MultiplyAdd::of(*contraction);
  if (!body)
    return body.takeError();
  for (Value operand : op->getOperands()) {
    auto type = cast<ShapedType>(operand.getType());
    if (!fillsVectors(type.getElementType()) || llvm::is_contained(type.getShape(), 0))
      return makeError("{0} does not fill vectors", type);
  }
  return Matmul{*contraction, *body};
}

Value Matmul::recreate(OpBuilder &builder, Value newLhs, Value newRhs, Value newInit) const {
  auto maps = llvm::map_to_vector(ArrayRef<OpOperand *>{lhs, rhs, init}, [&](OpOperand *operand) {
    return op.getMatchingIndexingMap(operand);
  });
  return body
      .create(builder, op.getLoc(), newLhs, newRhs, newInit, maps, op.getIteratorTypesArray())
      .getResult(0);
}

llvm::Error rewriteMatmuls(Operation *root, llvm::StringLiteral name,
                           function_ref<llvm::Error(Matmul &, PatternRewriter &)> rewrite) {
  auto pattern = [&](linalg::LinalgOp op, PatternRewriter &rewriter) {
    llvm::Expected<Matmul> matmul = Matmul::of(op);
    return matmul ? rewrite(*matmul, rewriter) : matmul.takeError();
  };
  return Rewrites(root).add<linalg::LinalgOp>(name, pattern, resemblesContraction).apply();
}

SmallVector<OpFoldResult> sizesOf(OpBuilder &builder, Location loc, Value tensor) {
  while (auto op = tensor.getDefiningOp<DestinationStyleOpInterface>())
    tensor = op.getTiedOpOperand(cast<OpResult>(tensor))->get();
  return tensor::getMixedSizes(builder, loc, tensor);
}

linalg::GenericOp cloneAsGeneric(OpBuilder &builder, linalg::LinalgOp op, ValueRange inputs,
                                 Value init, ArrayRef<AffineMap> maps,
                                 ArrayRef<utils::IteratorType> iterators) {
  auto body = [&](OpBuilder &inner, Location, ValueRange values) {
    IRMapping mapping;
    mapping.map(op.getBlock()->getArguments(), values);
    // The body of a named op has no location of its own.
    for (Operation &nested : *op.getBlock())
      if (Operation *copy = inner.clone(nested, mapping); isa<UnknownLoc>(copy->getLoc()))
        copy->setLoc(op.getLoc());
  };
  return linalg::GenericOp::create(builder, op.getLoc(), init.getType(), inputs, init, maps,
                                   iterators, body);
}

} // namespace tilescope
