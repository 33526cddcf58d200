#include "core/engine/execute/Workload.h"

#include "core/base/Error.h"
#include "core/engine/execute/Entry.h"
#include "core/model/TargetDescriptor.h"

#include "llvm/Support/Regex.h"
#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// What an op does, going by its name, so that the ops of every dialect and target are covered.
struct OpTraits {
  explicit OpTraits(StringRef name) {
    auto matches = [&](const char *pattern) { return llvm::Regex(pattern).match(name); };
    multipliesAndAdds = matches("fma|contract|outerproduct|\\.dot") ||
                        holdsTargetWord(name, &TargetDescriptor::matrixProducts);
    sums = multipliesAndAdds || matches("addf$|fadd$|reduc");
    rounds = sums || matches("^math\\.|(sub|mul|div|trunc)f$|\\.f(sub|mul|div|ptrunc)$|itofp$");
    counts = matches("^arith\\.(add|sub|mul|div|max|min)|^math\\.");
    makesFractions = matches("^math\\.|divf$|fdiv$|softmax");
    needsPositiveFloats = matches("^math\\.(log|r?sqrt|powf)");
    needsPositiveIntegers = matches("^arith\\.(.*div[su]i|rem[su]i|sh[lr].*)$|gather|scatter");
  }
  bool multipliesAndAdds, sums, rounds, counts, makesFractions, needsPositiveFloats,
      needsPositiveIntegers;
};

void keepNarrowest(std::optional<ElementType> &narrowest, Type type) {
  std::optional<ElementType> element = elementTypeOf(type);
  if (element && roundingError(*element) > roundingError(narrowest.value_or(ElementType::I64)))
    narrowest = element;
}

/// The operand whose elements an argument of a structured op's body takes, or else `value`.
Value outsideOfBody(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto op = argument ? dyn_cast<linalg::LinalgOp>(argument.getOwner()->getParentOp()) : nullptr;
  return op && op.hasPureTensorSemantics() ? op.getMatchingOpOperand(argument)->get() : value;
}

/// Whether `value` is made of squares and exponentials, as a variance is. It gives up once it has
/// looked at `patience` values.
bool isNeverNegative(Value value, int &patience) {
  value = outsideOfBody(value);
  Operation *op = value.getDefiningOp();
  if (!op || --patience < 0)
    return false;
  if (APFloat constant(0.0); matchPattern(value, m_ConstantFloat(&constant)))
    return !constant.isNegative();
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return isNeverNegative(
        structured.getBlock()->back().getOperand(cast<OpResult>(value).getResultNumber()),
        patience);
  if (isa<math::ExpOp, math::AbsFOp>(op) ||
      (isa<arith::MulFOp>(op) &&
       outsideOfBody(op->getOperand(0)) == outsideOfBody(op->getOperand(1))))
    return true;
  return isa<arith::AddFOp, arith::MulFOp, arith::DivFOp, arith::ExtFOp, arith::TruncFOp,
             tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return operand.getType().isIndex() || isNeverNegative(operand, patience);
         });
}

class Measurer {
public:
  Measurer(FunctionOpInterface entry, ArrayRef<Tensor> arguments)
      : entry(entry), arguments(arguments) {}

  Workload measure() {
    double operations = countIn(entry);
    workload.operations = std::isfinite(operations) ? operations : 0;
    // A sum that loops or a launch spread out is about as long as the longest dimension.
    if (spreadSum)
      for (const Tensor &argument : arguments)
        for (int64_t extent : argument.shape)
          noteSumOf(extent);
    return workload;
  }

  /// Measures the ops that feed `result`. Empty where memory may feed it too.
  std::optional<Workload> measureBehind(Value result) {
    llvm::SetVector<Operation *> feeding;
    auto add = [&](Value value) {
      if (Operation *op = value.getDefiningOp(); op && op->getParentOp() == entry)
        feeding.insert(op);
    };
    add(result);
    for (size_t next = 0; next < feeding.size(); ++next) {
      if (!isMemoryEffectFree(feeding[next]))
        return std::nullopt;
      feeding[next]->walk([&](Operation *op) { llvm::for_each(op->getOperands(), add); });
      countIn(feeding[next]);
    }
    return workload;
  }

private:
  /// The operations in one execution of `op`.
  double countIn(Operation *op) {
    if (auto known = callees.find(op); known != callees.end())
      return known->second;
    bool isFunction = isa<FunctionOpInterface>(op);
    if (isFunction)
      callees[op] = unknown;
    double inside = 0;
    for (Region &region : op->getRegions()) {
      for (Operation &child : region.getOps())
        inside += countIn(&child);
      if (inside != 0 && region.getBlocks().size() > 1)
        inside = unknown;
    }
    if (isFunction)
      return callees[op] = inside;
    countLayers(op);
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      return inside == 0 ? 0 : inside * iterationsOf(structured);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      return inside == 0 ? 0 : inside * tripCount(loop);
    for (StringRef name : {"callee", "kernel"})
      if (auto symbol = op->getAttrOfType<SymbolRefAttr>(name))
        if (Operation *callee = symbols.lookupNearestSymbolFrom(op, symbol))
          return countIn(callee);
    return inside + countOwn(op);
  }

  void countLayers(Operation *op) {
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    auto isConstant = [](Value value) { return matchPattern(value, m_Constant()); };
    bool multiplies = structured && structured.getNumReductionLoops() > 0 &&
                      structured.getNumDpsInputs() == 2 &&
                      llvm::none_of(structured.getDpsInputs(), isConstant);
    int64_t layers = 0;
    for (OpOperand &operand : op->getOpOperands()) {
      // What a loop carries has been through the product before.
      bool carried = isa<BlockArgument>(operand.get()) &&
                     isa<LoopLikeOpInterface>(operand.get().getParentBlock()->getParentOp());
      int64_t added = multiplies && structured.isDpsInput(&operand) ? 1 + carried : 0;
      layers = std::max(layers, layersBehind.lookup(operand.get()) + added);
    }
    if (layers == 0)
      return;
    workload.layers = std::max(workload.layers, layers);
    bool onBuffers = structured && op->getNumResults() == 0;
    for (Value output : onBuffers ? ValueRange(structured.getDpsInits()) : op->getResults())
      layersBehind[output] = layers;
  }

  double countOwn(Operation *op) {
    if (op->getNumResults() == 0)
      return 0;
    const OpTraits &traits =
        traitsOf.try_emplace(op->getName(), op->getName().getStringRef()).first->second;
    Type type = op->getResult(0).getType();
    auto structured = op->getParentOfType<linalg::LinalgOp>();
    workload.makesFractions |= traits.makesFractions;
    if (int patience = 100; traits.needsPositiveFloats)
      workload.needsPositiveFloats |= !isNeverNegative(op->getOperand(0), patience);
    workload.needsPositiveIntegers |= getElementTypeOrSelf(type).isIndex()
                                          ? isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)
                                          : traits.needsPositiveIntegers && !traits.rounds;
    if (traits.rounds)
      keepNarrowest(workload.narrowestFloat, type);
    if (traits.sums && (!structured || structured.getNumReductionLoops() > 0)) {
      keepNarrowest(workload.narrowestSum, type);
      spreadSum |= !structured || structured->getParentOfType<LoopLikeOpInterface>();
    }

    if (auto contraction = dyn_cast<vector::ContractionOp>(op)) {
      SmallVector<int64_t> bounds;
      contraction.getIterationBounds(bounds);
      noteProduct(contraction.getLhsType(), llvm::product_of(bounds));
      return contraction.getLhsType().isScalable() ? unknown : 2.0 * llvm::product_of(bounds);
    }
    if (traits.multipliesAndAdds && !isa<vector::FMAOp, vector::OuterProductOp>(op) &&
        !traits.counts)
      return unknown;
    // Integer arithmetic outside structured ops and vectors mostly computes addresses.
    auto shaped = dyn_cast<ShapedType>(type);
    bool onData =
        !getElementTypeOrSelf(type).isIndex() && (shaped || structured || isa<FloatType>(type));
    double each = !onData ? 0 : traits.multipliesAndAdds ? 2 : traits.counts;
    return each == 0 || !shaped      ? each
           : shaped.hasStaticShape() ? each * shaped.getNumElements()
                                     : unknown;
  }

  double iterationsOf(linalg::LinalgOp op) {
    SmallVector<double> extents(op.getNumLoops(), unknown);
    for (OpOperand &operand : op->getOpOperands()) {
      ArrayRef<int64_t> shape = op.getShape(&operand);
      std::optional<uint32_t> argument = argumentBehind(operand.get());
      if (argument && op->getParentOfType<FunctionOpInterface>() == entry)
        shape = arguments[*argument].shape;
      for (auto [loop, extent] : llvm::zip(op.getMatchingIndexingMap(&operand).getResults(), shape))
        if (auto dimension = dyn_cast<AffineDimExpr>(loop); dimension && extent >= 0)
          extents[dimension.getPosition()] = extent;
    }
    checkReach(op, extents);
    double iterations = 1, summed = 1;
    for (auto [extent, kind] : llvm::zip(extents, op.getIteratorTypesArray())) {
      iterations *= extent;
      summed *= kind == utils::IteratorType::reduction ? extent : 1;
    }
    spreadSum |= std::isnan(summed);
    noteSumOf(summed);
    if (op.getNumReductionLoops() > 0 && op.getNumDpsInputs() == 2)
      noteProduct(op->getOperand(0).getType(), iterations);
    return iterations;
  }

  /// The verifier does this for static shapes: a window, for one, must fit in its image.
  void checkReach(linalg::LinalgOp op, ArrayRef<double> extents) {
    if (op->getParentOp() != entry || !llvm::all_of(extents, [](double each) { return each > 0; }))
      return;
    auto last = llvm::map_to_vector(extents, [](double extent) { return int64_t(extent) - 1; });
    for (OpOperand &operand : op->getOpOperands())
      if (std::optional<uint32_t> argument = argumentBehind(operand.get()))
        for (auto [axis, reach] :
             llvm::enumerate(op.getMatchingIndexingMap(&operand).compose(last)))
          if (ArrayRef<int64_t> shape = arguments[*argument].shape;
              axis < shape.size() && reach >= shape[axis])
            workload.misfit = formatText("{0} needs {1} in dimension {2} of %arg{3}, which is {4}",
                                         op->getName().getStringRef(), reach + 1, axis, *argument,
                                         extentsText(shape));
  }

  void noteSumOf(double terms) {
    if (terms > workload.reductionLength && terms < 1e15)
      workload.reductionLength = terms;
  }

  void noteProduct(Type operand, double size) {
    if (size > largestProduct) {
      largestProduct = size;
      workload.operandType = elementTypeOf(operand);
    }
  }

  FunctionOpInterface entry;
  ArrayRef<Tensor> arguments;
  Workload workload;
  SymbolTableCollection symbols;
  DenseMap<Operation *, double> callees;
  DenseMap<OperationName, OpTraits> traitsOf;
  DenseMap<Value, int64_t> layersBehind;
  double largestProduct = 0;
  bool spreadSum = false;
};

bool holdsNarrowFloat(Type type) {
  auto stop = [](FloatType each) {
    return each.isF64() ? WalkResult::advance() : WalkResult::interrupt();
  };
  return type.walk(stop).wasInterrupted();
}

/// Whether `op` means the same, but for rounding, once its floats are wider.
bool canWiden(Operation *op) {
  if (auto function = dyn_cast<func::FuncOp>(op))
    return !function.isExternal() || !holdsNarrowFloat(function.getFunctionType());
  if (llvm::none_of(op->getOperandTypes(), holdsNarrowFloat) &&
      llvm::none_of(op->getResultTypes(), holdsNarrowFloat))
    return true;
  if (isa<arith::BitcastOp, vector::BitCastOp, memref::ViewOp,
          memref::ExtractAlignedPointerAsIndexOp>(op))
    return false;
  return llvm::is_contained<std::initializer_list<StringRef>>(
      {"affine", "arith", "bufferization", "cf", "func", "gpu", "linalg", "math", "memref", "scf",
       "tensor", "ub", "vector"},
      op->getName().getDialectNamespace());
}

/// The runner utilities have a printing function for each type.
void redirectPrinting(ModuleOp module) {
  StringAttr wide = StringAttr::get(module.getContext(), "printMemrefF64");
  for (StringRef name : {"printMemrefF32", "printMemrefF16", "printMemrefBF16"}) {
    auto narrow = module.lookupSymbol<func::FuncOp>(name);
    if (!narrow || failed(SymbolTable::replaceAllSymbolUses(narrow, wide, module)))
      continue;
    if (module.lookupSymbol(wide))
      narrow.erase();
    else
      narrow.setSymNameAttr(wide);
  }
}

} // namespace

double tripCount(LoopLikeOpInterface loop) {
  if (auto affineLoop = dyn_cast<affine::AffineForOp>(*loop)) {
    std::optional<uint64_t> count = affine::getConstantTripCount(affineLoop);
    return count ? *count : unknown;
  }
  auto lower = loop.getLoopLowerBounds(), upper = loop.getLoopUpperBounds(),
       steps = loop.getLoopSteps();
  if (!lower || !upper || !steps)
    return unknown;
  double count = 1;
  for (auto [from, to, by] : llvm::zip(*lower, *upper, *steps)) {
    auto first = getConstantIntValue(from), end = getConstantIntValue(to),
         step = getConstantIntValue(by);
    count *= first && end && step > 0 ? std::max(0.0, std::ceil(double(*end - *first) / *step))
                                      : unknown;
  }
  return count;
}

Workload measureWorkload(FunctionOpInterface entry, ArrayRef<Tensor> arguments) {
  Workload workload = Measurer(entry, arguments).measure();
  Operation *exit = entry.getFunctionBody().back().getTerminator();
  if (!entry.getFunctionBody().hasOneBlock())
    return workload;
  for (auto [index, result] : llvm::enumerate(exit->getOperands()))
    if (std::optional<Workload> own = Measurer(entry, arguments).measureBehind(result))
      workload.results.push_back(
          {formatText("result {0}", index), own->narrowestFloat, own->narrowestSum});
  return workload;
}

llvm::Error widenFloats(ModuleOp module) {
  eraseSchedules(module);
  redirectPrinting(module);
  Operation *obstacle = nullptr;
  module.walk([&](Operation *op) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!canWiden(op) && !(function && function.getName() == "printMemrefF64"))
      obstacle = op;
    op->getAttrDictionary().walk([&](DenseResourceElementsAttr) { obstacle = op; });
  });
  if (obstacle)
    return makeError("{0} depends on the width of its floats", obstacle->getName().getStringRef());

  FloatType f64 = Float64Type::get(module.getContext());
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType) -> Type { return f64; });
  replacer.addReplacement([&](FloatAttr number) -> Attribute {
    return FloatAttr::get(f64, number.getValueAsDouble());
  });
  replacer.addReplacement([&](DenseFPElementsAttr numbers) -> Attribute {
    return numbers.mapValues(
        f64, [](const APFloat &number) { return APInt::doubleToBits(number.convertToDouble()); });
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  module.walk([](Operation *op) {
    if (isa<arith::ExtFOp, arith::TruncFOp>(op)) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
  return llvm::Error::success();
}

Signature widened(Signature signature) {
  for (Parameter &parameter :
       llvm::concat<Parameter>(signature.arguments, signature.results, signature.globals)) {
    if (!isFloat(parameter.type))
      continue;
    StringRef name = typeName(std::exchange(parameter.type, ElementType::F64));
    parameter.typeText.replace(parameter.typeText.find(name), name.size(), "f64");
  }
  return signature;
}

DataSet widened(DataSet data) {
  for (Tensor &input : data.inputs)
    if (isFloat(input.type))
      input = input.convertedTo(ElementType::F64);
  return data;
}

} // namespace tilescope
