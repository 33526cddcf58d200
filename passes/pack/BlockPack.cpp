#include "passes/common/TilePass.h"
#include "passes/pack/KernelShape.h"
#include "passes/pack/Packing.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr int64_t largestFactor = 1 << 16;

/// The block size along one of M, N and K.
struct Factor {
  int64_t size = 0;
  bool scalable = false;
  /// If not 0, one block covers the whole dimension, rounded up to a multiple of this.
  int64_t multiple = 0;

  /// The block size, where it is known before the program runs.
  std::optional<int64_t> fixedSize(int64_t extent) const {
    if (multiple ? ShapedType::isDynamic(extent) : scalable)
      return std::nullopt;
    return multiple ? llvm::alignTo(std::max<int64_t>(extent, 1), multiple) : size;
  }

  OpFoldResult create(OpBuilder &builder, const Contraction &contraction, unsigned loop) const {
    if (std::optional<int64_t> fixed = fixedSize(contraction.extent(loop)))
      return builder.getIndexAttr(*fixed);
    Location loc = contraction.op->getLoc();
    if (multiple) {
      AffineExpr rounded = builder.getAffineDimExpr(0).ceilDiv(multiple) * multiple;
      auto map =
          AffineMap::get(1, 0, {rounded, builder.getAffineConstantExpr(1)}, builder.getContext());
      return affine::makeComposedFoldedAffineMax(builder, loc, map,
                                                 {contraction.extent(builder, loop)});
    }
    Value vscale = vector::VectorScaleOp::create(builder, loc);
    Value base = arith::ConstantIndexOp::create(builder, loc, size);
    return arith::MulIOp::create(builder, loc, vscale, base).getResult();
  }
};

struct BlockPack : TilePass<BlockPack> {
  static constexpr llvm::StringLiteral argument = "tile-block-pack";
  static constexpr llvm::StringLiteral description =
      "Repacks the three operands of each matmul into contiguous blocks, and unpacks the result. A "
      "block then fills whole cache lines and can be loaded as a tile.";

  ListOption<std::string> blockFactors{
      *this, "block-factors",
      llvm::cl::desc("The block's M, N and K sizes, 32 each if absent; [4] is 4 x vscale")};
  Option<bool> allowPadding{*this, "allow-padding",
                            llvm::cl::desc("Pad with zeros where blocks do not divide"),
                            llvm::cl::init(true)};
  ListOption<int64_t> paddedMultiples{
      *this, "mnk-padded-multiples",
      llvm::cl::desc("Where not 0, one block covers the dimension, padded to a multiple of this")};
  ListOption<int64_t> mnkOrder{*this, "mnk-order",
                               llvm::cl::desc("The positions of M, N and K among the loops")};
  Option<bool> lhsOuter{*this, "lhs-transpose-outer-blocks",
                        llvm::cl::desc("Order A's blocks [KB][MB], not [MB][KB]")};
  Option<bool> lhsInner{*this, "lhs-transpose-inner-blocks",
                        llvm::cl::desc("Lay out a block of A as [kb][mb], not [mb][kb]")};
  Option<bool> rhsOuter{*this, "rhs-transpose-outer-blocks",
                        llvm::cl::desc("Order B's blocks [NB][KB], not [KB][NB]"),
                        llvm::cl::init(true)};
  Option<bool> rhsInner{*this, "rhs-transpose-inner-blocks",
                        llvm::cl::desc("Lay out a block of B as [nb][kb], not [kb][nb]"),
                        llvm::cl::init(true)};

  Option<bool> evenBlocks{
      *this, "even-blocks",
      llvm::cl::desc("Pad the blocks of an op that is packed already, where tiles of 16 or "
                     "pairs of rows do not divide them")};

  std::array<Factor, 3> factors;

  llvm::Error readFactors() {
    factors.fill({.size = 32});
    if (!blockFactors.empty() && blockFactors.size() != 3)
      return makeError("block-factors has {0} values; it needs 3, for M, N and K",
                       blockFactors.size());
    for (auto [factor, text] : llvm::zip(factors, blockFactors)) {
      StringRef digits = text;
      factor.scalable = digits.ends_with("]") && digits.consume_front("[");
      if (digits.drop_back(factor.scalable).getAsInteger(10, factor.size) || factor.size < 1 ||
          factor.size > largestFactor)
        return makeError("block-factors holds '{0}'; each must be from 1 to {1}, as in 32 or [4]",
                         text, largestFactor);
      if (factor.scalable && !allowPadding)
        return makeError("block-factors holds the scalable '{0}', which needs allow-padding", text);
    }
    if (!paddedMultiples.empty() && paddedMultiples.size() != 3)
      return makeError("mnk-padded-multiples has {0} values; it needs 3, for M, N and K",
                       paddedMultiples.size());
    for (auto [factor, multiple] : llvm::zip(factors, paddedMultiples)) {
      if (multiple < 0 || multiple > largestFactor)
        return makeError("mnk-padded-multiples holds {0}; each must be from 0 to {1}", multiple,
                         largestFactor);
      factor.multiple = multiple;
    }
    return llvm::Error::success();
  }

  llvm::Error apply() {
    if (llvm::Error error = readFactors())
      return error;
    if (!mnkOrder.empty() && !std::ranges::is_permutation(*mnkOrder, std::array{0, 1, 2}))
      return makeError("mnk-order is {0:$[,]}; it must hold 0, 1 and 2 once each",
                       llvm::make_range(mnkOrder.begin(), mnkOrder.end()));
    return Rewrites(getOperation())
        .add<linalg::LinalgOp>(
            "BlockPackMatmul", [this](auto op, auto &rewriter) { return pack(op, rewriter); },
            resemblesContraction)
        .apply();
  }

  llvm::Error checkPadding(const Contraction &contraction, unsigned loop, Factor factor,
                           char name) const {
    int64_t extent = contraction.extent(loop);
    std::optional<int64_t> size = factor.fixedSize(extent);
    if (!needsPadding(contraction, loop, size))
      return llvm::Error::success();
    std::string blocks = size ? formatText("blocks of {0} do", *size) : "scalable blocks may";
    std::string uneven = ShapedType::isDynamic(extent)
                             ? formatText("{0} is dynamic, so it may need padding", name)
                             : formatText("{0} is {1}, which {2} not divide", name, extent, blocks);
    if (!allowPadding)
      return makeError("{0}, and allow-padding is false", uneven);
    if (llvm::Error reason = checkPaddingIsNeutral(contraction, loop))
      return makeError("{0}, and {1}", uneven, llvm::toString(std::move(reason)));
    return llvm::Error::success();
  }

  /// Blocks that pad the innermost M, N and K by little. Absent where they need no padding.
  std::optional<std::array<Factor, 3>> factorsToEven(const Contraction &contraction,
                                                     std::array<unsigned, 3> loops) const {
    constexpr int64_t tile = 16;
    std::array<Factor, 3> padded = factors;
    bool needed = false;
    for (int which : {0, 1, 2}) {
      int64_t extent = contraction.extent(loops[which]);
      if (ShapedType::isStatic(extent))
        padded[which] = {.multiple = which == 2 ? 1 : extent > tile ? tile : 2};
      needed |= padded[which].fixedSize(extent) != extent;
    }
    return needed ? std::optional(padded) : std::nullopt;
  }

  /// For a matrix times a vector, which has no other dimension worth blocks.
  llvm::Error packColumns(linalg::LinalgOp op, PatternRewriter &rewriter) const {
    llvm::Expected<Contraction> contraction = Contraction::oriented(op);
    if (!contraction)
      return contraction.takeError();
    if (llvm::Error reason = declineAlongK(*contraction))
      return reason;
    unsigned n = contraction->n.back();
    if (llvm::Error reason = checkPadding(*contraction, n, factors[1], 'N'))
      return reason;
    packContraction(rewriter, *contraction, Split{n, factors[1].create(rewriter, *contraction, n)},
                    {}, {{n, contraction->k.back()}});
    return llvm::Error::success();
  }

  llvm::Error pack(linalg::LinalgOp op, PatternRewriter &rewriter) const {
    llvm::Expected<Contraction> contraction = Contraction::of(op);
    if (!contraction)
      return contraction.takeError();
    // Rows of a dynamic length are of no use to a kernel.
    bool needsWidth = !evenBlocks && op.getRank(contraction->init) > 0 &&
                      ShapedType::isDynamic(op.getShape(contraction->init).back());
    if (contraction->m.empty() != contraction->n.empty() && needsWidth)
      return packColumns(op, rewriter);
    if (contraction->m.empty() || contraction->n.empty())
      return makeError("it has {0} M and {1} N loops; a matmul has both", contraction->m.size(),
                       contraction->n.size());
    // A batch that is summed has two K loops too, but neither blocks nor VNNI groups.
    bool plain =
        contraction->m.size() == 1 && contraction->n.size() == 1 && !contraction->endsInVnniGroup();
    unsigned m = contraction->m.back(), n = contraction->n.back(), k = contraction->k.back();
    std::array loops{m, n, k};
    std::optional<std::array<Factor, 3>> chosen = factors;
    if (contraction->k.size() != 1 && !plain && !needsWidth)
      chosen = evenBlocks ? factorsToEven(*contraction, loops) : std::nullopt;
    if (!chosen)
      return makeError("it has {0} K loops, so it is packed already; a plain matmul has 1",
                       contraction->k.size());
    for (int which : {0, 1, 2})
      if (llvm::Error reason =
              checkPadding(*contraction, loops[which], (*chosen)[which], "MNK"[which]))
        return reason;

    std::array<Split, 3> splits;
    for (int which : {0, 1, 2})
      splits[mnkOrder.empty() ? which : mnkOrder[which]] = {
          loops[which], (*chosen)[which].create(rewriter, *contraction, loops[which])};
    SmallVector<unsigned> loopOrder;
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      if (!llvm::is_contained(loops, loop))
        loopOrder.push_back(loop);
    for (const Split &split : splits)
      loopOrder.push_back(split.loop);
    auto order = [](unsigned row, unsigned column, bool transposed) {
      return transposed ? SmallVector<unsigned>{column, row} : SmallVector<unsigned>{row, column};
    };
    packContraction(rewriter, *contraction, splits, {order(m, k, lhsOuter), order(m, k, lhsInner)},
                    {order(k, n, rhsOuter), order(k, n, rhsInner)}, loopOrder);
    return llvm::Error::success();
  }
};

PassRegistration<BlockPack> registration;

} // namespace
} // namespace tilescope
