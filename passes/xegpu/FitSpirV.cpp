// Rids a kernel in the LLVM dialect of the types that SPIR-V lacks. LLVM's back end aborts on them,
// hangs, or makes a module that is not valid.
#include "passes/common/Search.h"
#include "passes/common/TilePass.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

constexpr int64_t longestVector = 16;

/// 0 for what is no vector.
int64_t length(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 0;
}

/// The place in the first operand from which a shuffle takes consecutive elements, if it does.
std::optional<int64_t> sliceStart(LLVM::ShuffleVectorOp op) {
  int32_t first = op.getMask().front(), end = first + length(op);
  if (first < 0 || end > length(op.getV1()) || !llvm::equal(op.getMask(), llvm::seq(first, end)))
    return std::nullopt;
  return first;
}

bool isElementwise(Operation *op) {
  return isPure(op) && op->getNumOperands() > 0 && op->getNumResults() == 1 &&
         !isa<LLVM::ShuffleVectorOp>(op) && llvm::all_of(op->getOperands(), [&](Value operand) {
           return length(operand) == length(op->getResult(0));
         });
}

bool canLoadInParts(LLVM::LoadOp load) {
  Type element = getElementTypeOrSelf(load.getType());
  return !load.getVolatile_() && element.isIntOrFloat() && element.getIntOrFloatBitWidth() % 8 == 0;
}

/// Computes `count` elements of a vector without the rest, by narrowing the ops that lead to it.
class Narrower {
public:
  Narrower(RewriterBase &rewriter, int64_t count) : rewriter(rewriter), count(count) {}

  static bool canNarrow(Value whole) {
    Operation *op = whole.getDefiningOp();
    if (auto load = dyn_cast_if_present<LLVM::LoadOp>(op))
      return canLoadInParts(load);
    if (auto slice = dyn_cast_if_present<LLVM::ShuffleVectorOp>(op))
      return sliceStart(slice).has_value();
    return op && isElementwise(op);
  }

  Value partOf(Value whole, int64_t start) {
    if (length(whole) == count)
      return whole;
    if (Value known = parts.lookup({whole, start}))
      return known;
    Value part = make(whole, start);
    return parts[{whole, start}] = part;
  }

private:
  Value make(Value whole, int64_t start) {
    Location location = whole.getLoc();
    auto type = VectorType::get(count, getElementTypeOrSelf(whole));
    Operation *op = whole.getDefiningOp();
    rewriter.setInsertionPointAfterValue(whole);
    if (SplatElementsAttr splat; matchPattern(whole, m_Constant(&splat)))
      return LLVM::ConstantOp::create(rewriter, location, type,
                                      splat.resizeSplat(splat.getType().clone({count})));
    if (!canNarrow(whole))
      return LLVM::ShuffleVectorOp::create(
          rewriter, location, whole, whole,
          llvm::to_vector(llvm::seq<int32_t>(start, start + count)));
    if (auto slice = dyn_cast<LLVM::ShuffleVectorOp>(op))
      return partOf(slice.getV1(), start + sliceStart(slice).value_or(0));
    if (auto load = dyn_cast<LLVM::LoadOp>(op)) {
      Value address =
          LLVM::GEPOp::create(rewriter, location, load.getAddr().getType(), type.getElementType(),
                              load.getAddr(), ArrayRef<LLVM::GEPArg>{int32_t(start)});
      auto part = LLVM::LoadOp::create(rewriter, location, type, address,
                                       type.getElementTypeBitWidth() / 8);
      part->setDiscardableAttrs(load->getDiscardableAttrDictionary());
      return part;
    }
    auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value each) { return partOf(each, start); });
    rewriter.setInsertionPoint(op);
    return rewriter.create(location, op->getName().getIdentifier(), operands, type, op->getAttrs())
        ->getResult(0);
  }

  RewriterBase &rewriter;
  int64_t count;
  DenseMap<std::pair<Value, int64_t>, Value> parts;
};

template <class Op>
bool readsLongVector(Op op) {
  return length(op->getOperand(0)) > longestVector && !op->use_empty();
}

/// `op` gives the elements of its first operand from `start` on.
llvm::Error computeAlone(Operation *op, std::optional<int64_t> start, PatternRewriter &rewriter) {
  Value whole = op->getOperand(0), result = op->getResult(0);
  if (!start)
    return makeError("it does not take consecutive elements from a known place");
  if (!Narrower::canNarrow(whole))
    return makeError("its source is no load, slice or elementwise op");
  Value part = Narrower(rewriter, std::max<int64_t>(1, length(result))).partOf(whole, *start);
  rewriter.setInsertionPoint(op);
  replaceAndPrune(rewriter, op,
                  rewriter.createOrFold<LLVM::BitcastOp>(op->getLoc(), result.getType(), part));
  return llvm::Error::success();
}

llvm::Error computeSliceAlone(LLVM::ShuffleVectorOp op, PatternRewriter &rewriter) {
  return computeAlone(op, sliceStart(op), rewriter);
}

llvm::Error computeElementAlone(LLVM::ExtractElementOp op, PatternRewriter &rewriter) {
  APInt position;
  bool known = matchPattern(op.getPosition(), m_ConstantInt(&position)) &&
               position.ult(length(op.getVector()));
  return computeAlone(op, known ? std::optional(position.getSExtValue()) : std::nullopt, rewriter);
}

void replaceEverywhere(AttrTypeReplacer &replacer, Operation *root) {
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// A shuffle from or to a vector of one element, as extractions and insertions.
void spellOut(RewriterBase &rewriter, LLVM::ShuffleVectorOp op) {
  Location location = op.getLoc();
  rewriter.setInsertionPoint(op);
  auto number = [&](int64_t value) -> Value {
    return LLVM::ConstantOp::create(rewriter, location, rewriter.getI32Type(), value);
  };
  Value result = LLVM::PoisonOp::create(rewriter, location, op.getType());
  int64_t size = length(op.getV1());
  for (auto [place, from] : llvm::enumerate(op.getMask())) {
    if (from < 0)
      continue;
    Value element = LLVM::ExtractElementOp::create(rewriter, location, op->getOperand(from / size),
                                                   number(from % size));
    result = LLVM::InsertElementOp::create(rewriter, location, result, element, number(place));
  }
  rewriter.replaceOp(op, result);
}

void turnUnitVectorsIntoScalars(Operation *root) {
  auto hasUnitVector = [](Operation *op) {
    auto isUnit = [](Value value) { return length(value) == 1; };
    return llvm::any_of(op->getOperands(), isUnit) || llvm::any_of(op->getResults(), isUnit);
  };
  auto needsVectors = [&](Operation *op) {
    StringRef name = op->getName().getStringRef();
    bool isVectorOp =
        name.contains("vector.") || name.contains("masked.") || isa<LLVM::StepVectorOp>(op);
    return hasUnitVector(op) && isVectorOp;
  };
  if (anyOp(root, needsVectors))
    return;
  IRRewriter rewriter(root->getContext());
  root->walk([&](LLVM::ShuffleVectorOp op) {
    if (hasUnitVector(op))
      spellOut(rewriter, op);
  });
  SmallVector<Operation *> moves;
  root->walk([&](Operation *op) {
    if (isa<LLVM::ExtractElementOp, LLVM::InsertElementOp>(op) && hasUnitVector(op))
      moves.push_back(op);
  });
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [](VectorType type) { return type.getNumElements() == 1 ? type.getElementType() : type; });
  replacer.addReplacement([](DenseElementsAttr numbers) -> Attribute {
    bool unit = isa<VectorType>(numbers.getType()) && numbers.size() == 1;
    return unit ? numbers.getSplatValue<Attribute>() : numbers;
  });
  replaceEverywhere(replacer, root);
  for (Operation *op : moves)
    rewriter.replaceOp(op, op->getOperand(isa<LLVM::InsertElementOp>(op) ? 1 : 0));
}

/// By now bf16 values are only moved about, which 16-bit integers do as well.
llvm::Error turnBf16IntoBits(Operation *root) {
  auto isBf16 = [](Type type) { return getElementTypeOrSelf(type).isBF16(); };
  Operation *computing = nullptr;
  root->walk([&](Operation *op) {
    if ((llvm::any_of(op->getOperandTypes(), isBf16) ||
         llvm::any_of(op->getResultTypes(), isBf16)) &&
        !op->hasTrait<OpTrait::IsTerminator>() &&
        !isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::BitcastOp, LLVM::ConstantOp, LLVM::PoisonOp,
             LLVM::UndefOp, LLVM::ZeroOp, LLVM::SelectOp, LLVM::ShuffleVectorOp, LLVM::CallOp,
             LLVM::InsertElementOp, LLVM::ExtractElementOp, LLVM::InsertValueOp,
             LLVM::ExtractValueOp>(op))
      computing = op;
  });
  if (computing)
    return makeError("{0} computes in bf16, which SPIR-V cannot; extend its operands to f32",
                     computing->getName().getStringRef());
  Type bits = IntegerType::get(root->getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](BFloat16Type) { return bits; });
  replacer.addReplacement([&](FloatAttr number) -> Attribute {
    if (!number.getType().isBF16())
      return number;
    return IntegerAttr::get(bits, number.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr numbers) -> Attribute {
    return numbers.getElementType().isBF16() ? numbers.bitcast(bits) : numbers;
  });
  replaceEverywhere(replacer, root);
  return llvm::Error::success();
}

struct FitSpirVPass : TilePass<FitSpirVPass> {
  static constexpr const char *argument = "tile-xegpu-fit-spirv";
  static constexpr const char *description =
      "Computes the parts of long vectors by themselves, and turns vectors of one element into "
      "scalars and bf16 into integers. SPIR-V has none of these types.";

  llvm::Error apply() {
    getOperation()->walk([&](Operation *op) {
      if (isa_and_present<math::MathDialect>(op->getDialect()))
        fail(op, formatText("MLIR 22 has no lowering of {0} to SPIR-V", op->getName()));
    });
    Rewrites rewrites(getOperation());
    rewrites.add<LLVM::ShuffleVectorOp>("ComputeSliceAlone", computeSliceAlone,
                                        readsLongVector<LLVM::ShuffleVectorOp>);
    rewrites.add<LLVM::ExtractElementOp>("ComputeElementAlone", computeElementAlone,
                                         readsLongVector<LLVM::ExtractElementOp>);
    if (llvm::Error error = rewrites.apply(Rewrites::Order::UsersFirst))
      return error;
    turnUnitVectorsIntoScalars(getOperation());
    return turnBf16IntoBits(getOperation());
  }
};

PassRegistration<FitSpirVPass> registration;

} // namespace
} // namespace tilescope::xe
