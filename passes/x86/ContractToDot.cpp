#include "passes/x86/ContractToDot.h"

#include "passes/common/Contraction.h"
#include "passes/common/TilePass.h"
#include "passes/common/VectorContraction.h"
#include "passes/x86/ByteDot.h"
#include "passes/x86/flat/FlatPairs.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/X86Vector/X86VectorDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr int64_t mostProducts = 1 << 15;

/// The accumulator's innermost dimension of more than one element, which the lanes run along.
int64_t laneDim(VectorType accumulator) {
  int64_t dim = accumulator.getRank() - 1;
  while (dim > 0 && accumulator.getDimSize(dim) == 1)
    --dim;
  return dim;
}

bool hasDot(const Machine &cpu, Type element, int64_t lanes) {
  return llvm::is_contained({4, 8, 16}, lanes) && lanes * 32 <= cpu.vectorBits &&
         hasDotFor(element, cpu);
}

/// What both the dot-product and the FMA form need. False where there is no more to check.
bool requireUnrollable(Checklist &list, const VectorContraction &c) {
  vector::ContractionOp op = c.op;
  auto accumulator = dyn_cast<VectorType>(op.getAccType());
  list.require(c.adds(), formatText("it combines by {0}", stringifyCombiningKind(op.getKind())),
               "the instructions add", "no instruction fits");
  list.require(!op.isMasked(), op.isMasked() ? "it is masked" : "it has no mask",
               "the instructions use every lane", "pad the operands instead");
  bool fixed =
      accumulator && accumulator.getRank() > 0 && !c.isScalable() && !c.sumElement.isIndex();
  if (!list.require(fixed, formatText("the accumulator is {0}", op.getAccType()),
                    "it must be a vector of fixed length",
                    "keep a parallel dimension of fixed size"))
    return false;
  list.require(c.products() <= mostProducts, formatText("it has {0} products", c.products()),
               formatText("at most {0} are unrolled", mostProducts), "tile it first");
  return true;
}

/// Rewrites a contraction as one instruction for each register of the accumulator and step of K.
class Unroller {
public:
  using Instruction = function_ref<Value(Value sum, Value lhs, Value rhs)>;

  /// Each instruction takes `lanes` sums, and the whole of loop `group` for each, if that is set.
  Unroller(PatternRewriter &rewriter, const VectorContraction &c, int64_t lanes,
           std::optional<unsigned> group)
      : rewriter(rewriter), c(c), loc(c.op.getLoc()), lanes(lanes), group(group),
        laneLoop(c.sumMap.getDimPosition(laneDim(cast<VectorType>(c.op.getType())))) {}

  void replace(Instruction instruction) {
    auto type = cast<VectorType>(c.op.getType());
    int64_t columns = c.sizes[laneLoop], rows = type.getNumElements() / columns;
    auto matrix = rows == 1 ? VectorType::get({columns}, type.getElementType())
                            : VectorType::get({rows, columns}, type.getElementType());
    Value before = rewriter.createOrFold<vector::ShapeCastOp>(loc, matrix, c.op.getAcc());
    Value after = before;
    for (int64_t first = 0; first < type.getNumElements(); first += lanes) {
      SmallVector<int64_t> at(c.sizes.size());
      for (auto [dim, index] : llvm::enumerate(delinearize(first, computeStrides(type.getShape()))))
        at[c.sumMap.getDimPosition(dim)] = index;
      SmallVector<int64_t> offsets = {first / columns, first % columns};
      Value row =
          rows == 1 ? before : rewriter.createOrFold<vector::ExtractOp>(loc, before, offsets[0]);
      Value sum = reduce(slice(row, offsets[1], lanes), at, instruction);
      after = rewriter.createOrFold<vector::InsertStridedSliceOp>(
          loc, sum, after, ArrayRef(offsets).take_back(matrix.getRank()), ArrayRef<int64_t>{1});
    }
    replaceAndPrune(rewriter, c.op, rewriter.createOrFold<vector::ShapeCastOp>(loc, type, after));
  }

private:
  Value slice(Value vector, int64_t offset, int64_t length) {
    if (cast<VectorType>(vector.getType()).getNumElements() == length)
      return vector;
    return vector::ExtractStridedSliceOp::create(rewriter, loc, vector, offset, length, 1);
  }

  Value reduce(Value sum, SmallVector<int64_t> at, Instruction instruction) {
    SmallVector<int64_t> steps(c.sizes.size(), 1);
    for (unsigned loop : c.k)
      if (loop != group)
        steps[loop] = c.sizes[loop];
    for (int64_t step : llvm::seq(computeProduct(steps))) {
      SmallVector<int64_t> position = delinearize(step, computeStrides(steps));
      for (auto [index, base] : llvm::zip(position, at))
        index += base;
      Value lhs = gather(c.lhs, position), rhs = gather(c.rhs, position);
      sum = instruction(sum, lhs, rhs);
    }
    return sum;
  }

  /// The elements of `input` that the instruction at `position` takes, lane by lane.
  Value gather(const NarrowOperand &input, ArrayRef<int64_t> position) {
    SmallVector<int64_t> first = input.map.compose(position);
    Value &cached =
        gathered[{input.value.getAsOpaquePointer(), input.map.getAsOpaquePointer(), first}];
    if (cached)
      return cached;
    ArrayRef<int64_t> shape = input.shape();
    std::optional<unsigned> along =
        input.map.getResultPosition(rewriter.getAffineDimExpr(laneLoop));
    int64_t width = group ? c.sizes[*group] : 1;
    int64_t count = along ? lanes : 1;
    // Leading indices that the lanes share pick a smaller vector to take the elements from.
    size_t fixed = along.value_or(shape.size() - 1);
    while (fixed > 0 && shape[fixed - 1] == 1)
      --fixed;
    Value part = input.value;
    if (fixed > 0)
      part = vector::ExtractOp::create(rewriter, loc, part, ArrayRef(first).take_front(fixed));
    part = rewriter.createOrFold<vector::ShapeCastOp>(
        loc, VectorType::get({computeProduct(shape.drop_front(fixed))}, input.element()), part);
    SmallVector<int64_t> strides = computeStrides(shape);
    int64_t start =
        linearize(ArrayRef(first).drop_front(fixed), ArrayRef(strides).drop_front(fixed));
    if (along && strides[*along] != width) {
      auto mask = llvm::map_to_vector(llvm::seq(count * width), [&](int64_t index) {
        return start + index / width * strides[*along] + index % width;
      });
      return cached = vector::ShuffleOp::create(rewriter, loc, part, part, mask);
    }
    part = slice(part, start, count * width);
    return cached = along ? part : broadcast(part, width);
  }

  /// Repeats a group in every lane. As one 32-bit word, it is a single load and broadcast.
  Value broadcast(Value elements, int64_t width) {
    Type element = getElementTypeOrSelf(elements),
         word = width > 1 ? rewriter.getI32Type() : element;
    Value one = rewriter.createOrFold<vector::BitCastOp>(loc, VectorType::get({1}, word), elements);
    Value scalar = vector::ExtractOp::create(rewriter, loc, one, 0);
    Value all = vector::BroadcastOp::create(rewriter, loc, VectorType::get({lanes}, word), scalar);
    return rewriter.createOrFold<vector::BitCastOp>(loc, VectorType::get({lanes * width}, element),
                                                    all);
  }

  PatternRewriter &rewriter;
  const VectorContraction &c;
  Location loc;
  int64_t lanes;
  std::optional<unsigned> group;
  unsigned laneLoop;
  std::map<std::tuple<const void *, const void *, SmallVector<int64_t>>, Value> gathered;
};

llvm::Error firstUnmet(const Checklist &list) {
  const Requirement *unmet = list.firstUnmet();
  return unmet ? makeError("{0}", unmet->sentence()) : llvm::Error::success();
}

llvm::Error lowerToDot(vector::ContractionOp op, PatternRewriter &rewriter, const Machine &cpu) {
  if (llvm::Error reason = firstUnmet(dotChecklist(op, cpu)))
    return reason;
  auto type = cast<VectorType>(op.getType());
  VectorContraction c(op);
  int64_t lanes = std::gcd(type.getDimSize(laneDim(type)), cpu.vectorBits / 32);
  Unroller unroller(rewriter, c, lanes, c.lhs.lastLoop());
  if (c.lhs.element().isBF16())
    unroller.replace([&](Value sum, Value left, Value right) -> Value {
      return x86vector::DotBF16Op::create(rewriter, op.getLoc(), sum.getType(), sum, left, right);
    });
  else if (c.lhs.element().isInteger(16))
    unroller.replace([&](Value sum, Value left, Value right) {
      return addWordProducts(rewriter, op.getLoc(), sum, left, right);
    });
  else
    unroller.replace(ByteDot{rewriter, op.getLoc(), cpu, c.lhs.isUnsigned(), c.rhs.isUnsigned()});
  return llvm::Error::success();
}

llvm::Error lowerToFma(vector::ContractionOp op, PatternRewriter &rewriter, const Machine &cpu) {
  VectorContraction c(op);
  Checklist list;
  requireUnrollable(list, c);
  if (llvm::Error reason = firstUnmet(list))
    return reason;
  auto type = cast<VectorType>(op.getType());
  Type element = type.getElementType();
  for (Type input : {op.getLhsType().getElementType(), op.getRhsType().getElementType()})
    if (input != element && (!input.isIntOrFloat() || input.isInteger() != element.isInteger() ||
                             input.getIntOrFloatBitWidth() >= element.getIntOrFloatBitWidth()))
      return makeError("an input is {0}, which does not extend to {1}", input, element);
  int64_t columns = type.getDimSize(laneDim(type));
  int64_t lanes = std::max<int64_t>(cpu.vectorBits / type.getElementTypeBitWidth(), 1);
  Location loc = op.getLoc();
  Unroller(rewriter, c, columns % lanes ? columns : lanes, std::nullopt)
      .replace([&](Value sum, Value lhs, Value rhs) -> Value {
        lhs = extendTo(rewriter, loc, lhs, element, c.lhs.isUnsigned());
        rhs = extendTo(rewriter, loc, rhs, element, c.rhs.isUnsigned());
        if (isa<FloatType>(element))
          return vector::FMAOp::create(rewriter, loc, lhs, rhs, sum);
        return arith::AddIOp::create(rewriter, loc, sum,
                                     arith::MulIOp::create(rewriter, loc, lhs, rhs));
      });
  return llvm::Error::success();
}

/// Canonicalization folds the extension of a constant, which hides that it holds bytes.
llvm::Error narrowConstant(vector::ContractionOp op, PatternRewriter &rewriter) {
  VectorContraction c(op);
  for (auto [side, other] : {std::pair(0, c.rhs), std::pair(1, c.lhs)}) {
    DenseIntElementsAttr values;
    if (!other.extension || !other.element().isInteger(8) ||
        !matchPattern(op->getOperand(side), m_Constant(&values)))
      continue;
    for (bool isUnsigned : {!other.isUnsigned(), other.isUnsigned()}) {
      if (!llvm::all_of(values, [&](const APInt &value) {
            return isUnsigned ? value.isIntN(8) : value.isSignedIntN(8);
          }))
        continue;
      Value bytes = arith::ConstantOp::create(
          rewriter, op.getLoc(),
          values.mapValues(other.element(), [](const APInt &value) { return value.trunc(8); }));
      Value wide = extendTo(rewriter, op.getLoc(), bytes, values.getElementType(), isUnsigned);
      rewriter.modifyOpInPlace(op, [&] { op->setOperand(side, wide); });
      return llvm::Error::success();
    }
  }
  return makeError("it does not multiply extended bytes by a constant that fits in bytes");
}

bool hasConstantInput(vector::ContractionOp op) {
  return matchPattern(op.getLhs(), m_Constant()) || matchPattern(op.getRhs(), m_Constant());
}

/// A contraction that is too large to unroll goes through buffers and plain loops.
llvm::Error lowerToLoops(vector::ContractionOp op, PatternRewriter &rewriter) {
  VectorContraction c(op);
  if (c.products() <= mostProducts || op.isMasked() || c.isScalable() || !c.adds() ||
      !isa<VectorType>(op.getType()))
    return makeError("loops are for a plain sum of more than {0} products into a vector",
                     mostProducts);
  Location loc = op.getLoc();
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  SmallVector<Value> buffers;
  for (Value operand : op->getOperands()) {
    auto type = cast<VectorType>(operand.getType());
    Value buffer = memref::AllocOp::create(rewriter, loc,
                                           MemRefType::get(type.getShape(), type.getElementType()));
    vector::TransferWriteOp::create(rewriter, loc, operand, buffer,
                                    SmallVector<Value>(type.getRank(), zero));
    buffers.push_back(buffer);
  }
  auto iterators = llvm::map_to_vector(op.getIteratorTypesArray(), [](vector::IteratorType type) {
    return type == vector::IteratorType::parallel ? utils::IteratorType::parallel
                                                  : utils::IteratorType::reduction;
  });
  MultiplyAdd().create(rewriter, loc, buffers[0], buffers[1], buffers[2], op.getIndexingMapsArray(),
                       iterators);
  auto type = cast<VectorType>(op.getType());
  Value sums = vector::TransferReadOp::create(
      rewriter, loc, type, buffers[2], SmallVector<Value>(type.getRank(), zero), std::nullopt);
  for (Value buffer : buffers)
    memref::DeallocOp::create(rewriter, loc, buffer);
  rewriter.replaceOp(op, sums);
  return llvm::Error::success();
}

struct ContractToDot : TargetPass<ContractToDot, LLVM::LLVMDialect, x86vector::X86VectorDialect> {
  static constexpr llvm::StringLiteral argument = "tile-contract-to-dot";
  static constexpr llvm::StringLiteral description =
      "Lowers each vector.contract to vdpbf16ps, vpdpbusd, vpdpbssd or vpmaddwd where the layout "
      "and the CPU allow, and to FMA otherwise. A dot product does two or four multiplies in each "
      "lane.";

  llvm::Error applyFor(const Machine &cpu) {
    // A flat pair becomes new contractions in VNNI layout, so it needs a sweep of its own.
    Rewrites flatPairs(getOperation());
    populateFlatPairPatterns(flatPairs.setFor<vector::ContractionOp>(),
                             [&](Type element, int64_t lanes) {
                               return !element.isInteger(16) && hasDot(cpu, element, lanes);
                             });
    flatPairs.add<vector::ContractionOp>("NarrowConstantInput", narrowConstant, hasConstantInput);
    if (llvm::Error error = flatPairs.apply())
      return error;
    return Rewrites(getOperation())
        .add<vector::ContractionOp>(
            "ContractionToDotProduct",
            [&](auto op, auto &rewriter) { return lowerToDot(op, rewriter, cpu); })
        .add<vector::ContractionOp>(
            "ContractionToFma",
            [&](auto op, auto &rewriter) { return lowerToFma(op, rewriter, cpu); })
        .add<vector::ContractionOp>("LargeContractionToLoops", lowerToLoops)
        .apply();
  }
};

PassRegistration<ContractToDot> registration;

} // namespace

Checklist dotChecklist(vector::ContractionOp op, const Machine &cpu) {
  Checklist list{ContractToDot::argument.str()};
  VectorContraction c(op);
  if (!requireUnrollable(list, c))
    return list;
  auto type = cast<VectorType>(op.getType());
  Type element = c.lhs.element();
  bool unsignedWords = element.isInteger(16) && c.hasUnsignedInput();
  bool typesFit = c.sumsInWords() && !element.isF16() && !unsignedWords;
  if (!list.require(
          typesFit,
          formatText("it multiplies {0} by {1} into {2}", element, c.rhs.element(), c.sumElement),
          "a dot product takes bf16 into f32, or i8 or signed i16 into i32",
          "use FMA for these types"))
    return list;
  list.require(
      hasDot(cpu, element, 4), formatText("the target is {0}", cpu.name),
      formatText("{0} needs {1}", element, element.isBF16() ? "AVX-512 BF16" : "AVX2 or later"),
      "choose another target");
  int64_t factor = vnniFactor(element);
  for (auto [name, input] : {std::pair("lhs", c.lhs), std::pair("rhs", c.rhs)}) {
    bool grouped = input.shape().back() == factor && input.lastLoop() == c.lhs.lastLoop() &&
                   llvm::is_contained(c.k, input.lastLoop());
    list.require(
        grouped,
        formatText("{0} is {1}, ending in d{2}", name, input.value.getType(), input.lastLoop()),
        formatText("both inputs must end in one reduction of {0}", factor),
        "pack K with tile-vnni-pack");
  }
  int64_t columns = type.getDimSize(laneDim(type));
  list.require(columns % 4 == 0, formatText("the accumulator has {0} columns", columns),
               "an instruction fills 4, 8 or 16", "pad N to a multiple of 4");
  return list;
}

} // namespace tilescope
