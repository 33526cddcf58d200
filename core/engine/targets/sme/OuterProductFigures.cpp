// Outer products at every level, from vector.outerproduct to the intrinsics.
#include "core/engine/figures/Accumulators.h"
#include "core/engine/figures/Padding.h"
#include "core/engine/targets/sme/Parts.h"
#include "core/engine/targets/sme/aarch64/Requirements.h"
#include "core/model/figures/SmeFigures.h"
#include "passes/common/Elements.h"

#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <deque>

using namespace mlir;

namespace tilescope {
namespace {

using Bound = OuterProductFigure::Bound;

/// The operands of an outer product, whatever its op.
struct Product {
  Operation *op = nullptr;
  std::array<Value, 2> sources;
  /// A predicate for each source, or twice the 2-D mask of a `vector.mask`; null where there is
  /// none.
  std::array<Value, 2> masks;
  Value accumulator, result;
  bool subtracts = false;

  static std::optional<Product> of(Operation *op);
};

std::optional<Product> Product::of(Operation *op) {
  if (auto masked = dyn_cast_or_null<vector::MaskOp>(op))
    op = masked.getMaskableOp();
  if (auto plain = dyn_cast_or_null<vector::OuterProductOp>(op)) {
    if (plain.getResultVectorType().getNumScalableDims() != 2 ||
        plain.getKind() != vector::CombiningKind::ADD)
      return std::nullopt;
    auto masked = dyn_cast<vector::MaskOp>(op->getParentOp());
    Value mask = masked ? masked.getMask() : Value();
    return Product{op,
                   {plain.getLhs(), plain.getRhs()},
                   {mask, mask},
                   plain.getAcc(),
                   (masked ? masked : op)->getResult(0)};
  }
  if (auto plain = dyn_cast_or_null<arm_sme::OuterProductOp>(op))
    return Product{op,
                   {plain.getLhs(), plain.getRhs()},
                   {plain.getLhsMask(), plain.getRhsMask()},
                   plain.getAcc(),
                   plain,
                   plain.getKind() == arm_sme::CombiningKind::Sub};
  auto instruction = op ? aarch64::instructionOf(op) : std::nullopt;
  if (!instruction || instruction->kind != aarch64::SmeInstruction::Kind::OuterProduct)
    return std::nullopt;
  OperandRange in = op->getOperands();
  bool subtracts = instruction->mnemonic.back() == 's';
  if (op->getNumResults() == 0)
    return Product{op, {in[2], in[3]}, {in[0], in[1]}, {}, {}, subtracts};
  OpOperand *sum = accumulatorOf(op);
  bool masked = in.size() >= 4;
  return Product{op,
                 {in[0], in[1]},
                 {masked ? in[2] : Value(), masked ? in[3] : Value()},
                 sum ? sum->get() : Value(),
                 op->getResult(0),
                 subtracts};
}

/// The vectors whose lanes take turns in `value`, in that order.
SmallVector<Value> interleavedParts(Value value, int64_t ways) {
  Operation *op = value.getDefiningOp();
  if (ways == 1 || !isa_and_nonnull<vector::InterleaveOp, LLVM::vector_interleave2>(op))
    return {value};
  SmallVector<Value> even = interleavedParts(op->getOperand(0), ways / 2),
                     odd = interleavedParts(op->getOperand(1), ways / 2), parts;
  if (int64_t(even.size() + odd.size()) != ways)
    return {value};
  for (auto [first, second] : llvm::zip(even, odd))
    parts.append({first, second});
  return parts;
}

std::optional<Bound> boundOf(Value mask, size_t side) {
  if (matchPattern(mask, m_One()))
    return Bound{0, 16};
  auto box = mask.getDefiningOp<vector::CreateMaskOp>();
  if (!box)
    return matchPattern(mask, m_Zero()) ? std::optional(Bound()) : std::nullopt;
  Value size = box.getOperand(box.getNumOperands() == 2 ? side : 0);
  if (std::optional<int64_t> fixed = getConstantIntValue(size))
    return Bound{*fixed, 0};
  std::optional<int64_t> scaled = vector::getConstantVscaleMultiplier(size);
  return scaled ? std::optional(Bound{0, *scaled}) : std::nullopt;
}

/// The op that makes `value`, or the larger vector of which it is a piece.
Operation *originOf(Value value) {
  while (isa_and_nonnull<vector::ExtractOp, vector::ScalableExtractOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp();
}

std::string paddingOf(Value value, const PrintedModule &printed) {
  Operation *origin = originOf(value);
  auto read = dyn_cast_or_null<vector::TransferReadOp>(
      isExtension(origin) ? originOf(origin->getOperand(0)) : origin);
  return read && read.getMask() ? paddingText(read.getPadding(), printed) : "";
}

OuterProductFigure::Side sideOf(const Product &product, size_t index, int64_t ways,
                                const PrintedModule &printed) {
  OuterProductFigure::Side side{printed.nameOf(product.sources[index])};
  SmallVector<Value> parts = interleavedParts(product.sources[index], ways);
  if (parts.size() > 1)
    for (Value part : parts)
      side.parts.push_back(printed.nameOf(part));
  side.padding = paddingOf(parts.front(), printed);
  if (!product.masks[index])
    return side;
  side.mask = printed.nameOf(product.masks[index]);
  for (Value mask : interleavedParts(product.masks[index], ways)) {
    std::optional<Bound> bound = boundOf(mask, index);
    if (!bound) {
      side.bounds.clear();
      break;
    }
    side.bounds.push_back(*bound);
  }
  return side;
}

/// What `arm-sme-outer-product-fusion` will make of a plain outer product.
class FusionForecast {
public:
  FusionForecast(const Product &product, const PrintedModule &printed)
      : product(product), printed(printed) {}

  void addTo(OuterProductFigure &figure) {
    Type element = getElementTypeOrSelf(product.result);
    // A product of floats that nothing widens is as it should be.
    if (isa<FloatType>(element) && !isExtension(originOf(product.sources[0])) &&
        !isExtension(originOf(product.sources[1])))
      return;
    std::string fallback =
        isa<FloatType>(element)
            ? formatText("It stays a product of {0}.", element)
            : formatText("SME has no product of {0} on its own, so it cannot be lowered.", element);
    llvm::Expected<int64_t> ways = waysOf(product);
    if (!ways) {
      figure.fusion =
          formatText("It does not fuse: {0}. {1}", llvm::toString(ways.takeError()), fallback);
      figure.fusionFails = !isa<FloatType>(element);
      return;
    }
    // The pass works from the end of a chain towards its start.
    std::deque<Product> group{product};
    int64_t later = 0;
    for (std::optional<Product> next = product; (next = successorOf(*next)); ++later)
      group.push_back(*next);
    group.resize(1 + later % *ways);
    for (std::optional<Product> earlier;
         int64_t(group.size()) < *ways && (earlier = predecessorOf(group.front()));)
      group.push_front(*earlier);
    figure.fusionFails = int64_t(group.size()) < *ways;
    figure.fusion = !figure.fusionFails
                        ? formatText("These {0} fuse into one {0}-way product:", *ways)
                        : formatText("It does not fuse: a {0}-way product needs a chain of {0}, "
                                     "and this one has {1}{2}. {3}",
                                     *ways, group.size(),
                                     obstacle.empty() ? "" : ", since " + obstacle, fallback);
    for (const Product &member : group)
      figure.members.push_back(
          {printed.lineOf(member.op),
           formatText("{0} = {1} x {2}", printed.nameOf(member.result),
                      printed.nameOf(member.sources[0]), printed.nameOf(member.sources[1]))});
  }

private:
  static llvm::Expected<int64_t> waysOf(const Product &product) {
    Operation *lhs = originOf(product.sources[0]), *rhs = originOf(product.sources[1]);
    if (!isExtension(lhs) && !isExtension(rhs))
      return makeError("neither source is extended from a narrower type");
    if (!isExtension(lhs) || !isExtension(rhs))
      return makeError("its {0} is not extended from a narrower type",
                       isExtension(lhs) ? "rhs" : "lhs");
    Type from = narrowType(product, 0), to = getElementTypeOrSelf(product.result);
    if (from != narrowType(product, 1))
      return makeError("its lhs is extended from {0} and its rhs from {1}", from,
                       narrowType(product, 1));
    int64_t ways = to.getIntOrFloatBitWidth() / from.getIntOrFloatBitWidth();
    if (ways == 2 && to.isInteger(32) && lhs->getName() != rhs->getName())
      return makeError("one source is signed and one unsigned, which only 4-way products allow");
    if ((ways == 2 && (to.isF32() || to.isInteger(32))) ||
        (ways == 4 && (to.isInteger(32) || to.isInteger(64))))
      return ways;
    return makeError("SME has no widening product of {0} into {1}", from, to);
  }

  static Type narrowType(const Product &product, size_t side) {
    return getElementTypeOrSelf(originOf(product.sources[side])->getOperand(0));
  }

  /// Whether `second`, which accumulates into `first`, can share an instruction with it.
  bool joins(const Product &first, const Product &second) {
    auto alike = [&](size_t side) {
      Operation *a = originOf(first.sources[side]), *b = originOf(second.sources[side]);
      return isExtension(a) && isExtension(b) && a->getName() == b->getName() &&
             narrowType(first, side) == narrowType(second, side);
    };
    auto require = [&](bool holds, StringRef problem) {
      if (!holds)
        obstacle = formatText("of {0} and {1} {2}", printed.nameOf(first.result),
                              printed.nameOf(second.result), problem);
      return holds;
    };
    return require(first.result.hasOneUse(), "the first one's result has another use") &&
           require(first.subtracts == second.subtracts, "one adds and the other subtracts") &&
           require(bool(first.masks[0]) == bool(second.masks[0]), "only one is masked") &&
           require(alike(0) && alike(1), "their sources are not extended alike");
  }

  std::optional<Product> predecessorOf(const Product &second) {
    std::optional<Product> first =
        second.accumulator ? Product::of(second.accumulator.getDefiningOp()) : std::nullopt;
    return first && joins(*first, second) ? first : std::nullopt;
  }

  std::optional<Product> successorOf(const Product &first) {
    for (Operation *user : first.result.getUsers())
      if (std::optional<Product> second = Product::of(user);
          second && second->accumulator == first.result && joins(first, *second))
        return second;
    return std::nullopt;
  }

  const Product &product;
  const PrintedModule &printed;
  std::string obstacle;
};

void listFused(const Product &product, OuterProductFigure &figure, const PrintedModule &printed) {
  if (figure.lhs.parts.empty() || figure.rhs.parts.empty())
    return;
  figure.fusion = formatText("It was fused from {0} outer products:", figure.ways);
  for (auto [k, part] : llvm::enumerate(interleavedParts(product.sources[0], figure.ways)))
    figure.members.push_back(
        {printed.lineOf(part),
         formatText("k = {0}: {1} x {2}", k, figure.lhs.parts[k], figure.rhs.parts[k])});
}

void readOp(Operation *op, FigureSink &sink) {
  std::optional<Product> product = Product::of(op);
  if (!product)
    return;
  const PrintedModule &printed = *sink.printed;
  std::optional<aarch64::SmeInstruction> instruction = aarch64::instructionOf(product->op);
  int64_t ways = instruction ? instruction->ways() : 1;
  auto lanes = [&](size_t side) {
    return cast<VectorType>(product->sources[side].getType()).getNumElements();
  };
  OuterProductFigure figure{sink.program.target.svlBits, lanes(0) / ways, lanes(1) / ways, ways,
                            product->subtracts};
  figure.caption =
      instruction
          ? formatText("One {0}, which needs {1}.", instruction->text(), instruction->feature())
          : formatText("An outer product of {0}.", getElementTypeOrSelf(product->result));
  figure.lhs = sideOf(*product, 0, ways, printed);
  figure.rhs = sideOf(*product, 1, ways, printed);
  figure.result = product->result ? printed.nameOf(product->result)
                                  : zaTileName(instruction->tileBytes,
                                               op->getAttrOfType<IntegerAttr>("tile_id").getInt());
  if (ways > 1)
    listFused(*product, figure, printed);
  else if (product->result)
    FusionForecast(*product, printed).addTo(figure);
  sink.add(figure, "Outer product " + figure.result,
           figure.fusionFails ? Interest::Problem : Interest::Central);
}

} // namespace

FigureReader outerProductReader() { return {.ofOp = readOp}; }

} // namespace tilescope
