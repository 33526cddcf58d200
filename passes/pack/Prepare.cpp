// The steps that give a matmul the accumulator and the length of K that packing and tiling want.
#include "passes/pack/Prepare.h"

#include "passes/common/TilePass.h"
#include "passes/pack/Elementwise.h"
#include "passes/pack/Indices.h"
#include "passes/pack/KernelShape.h"

using namespace mlir;

namespace tilescope {

llvm::Error widenAccumulator(linalg::LinalgOp op, PatternRewriter &rewriter) {
  // Not `Matmul::of`: a result of one element fills no vector, but its blocks will.
  llvm::Expected<Contraction> contraction = Contraction::of(op);
  if (!contraction)
    return contraction.takeError();
  llvm::Expected<MultiplyAdd> body = MultiplyAdd::of(*contraction);
  if (!body)
    return body.takeError();
  Matmul matmul{*contraction, *body};
  Type narrow = matmul.elementType(matmul.init);
  if (narrow.getIntOrFloatBitWidth() >= 32)
    return makeError("it accumulates in {0} already", narrow);
  Type wide = narrow.isInteger() ? Type(rewriter.getI32Type()) : rewriter.getF32Type();
  Location loc = op.getLoc();
  Value init = mapElements(rewriter, loc, matmul.init->get(), wide, [&](ValueRange values) {
    return extendTo(rewriter, loc, values[0], wide, false);
  });
  Value sum = matmul.recreate(rewriter, matmul.lhs->get(), matmul.rhs->get(), init);
  Value rounded = mapElements(rewriter, loc, sum, narrow, [&](ValueRange values) -> Value {
    if (narrow.isInteger())
      return arith::TruncIOp::create(rewriter, loc, narrow, values[0]);
    return arith::TruncFOp::create(rewriter, loc, narrow, values[0]);
  });
  rewriter.replaceOp(op, rounded);
  return llvm::Error::success();
}

namespace {

PlainPass widenAccumulatorsPass(
    "tile-widen-accumulators",
    "Makes a matmul with a bf16, f16 or narrow integer result accumulate in 32 bits and round once "
    "at the end. The dot-product instructions work that way, and it is more accurate.",
    [](Rewrites &rewrites) {
      rewrites.add<linalg::LinalgOp>("WidenAccumulator", widenAccumulator, resemblesContraction);
    });

struct SplitReduction : TargetPass<SplitReduction> {
  static constexpr llvm::StringLiteral argument = "tile-split-reduction";
  static constexpr llvm::StringLiteral description =
      "Cuts a long K into chunks that are multiplied one after another. A panel of B is as long as "
      "K, and has to fit in the level 2 cache.";

  llvm::Error applyFor(const Machine &cpu) {
    return rewriteMatmuls(getOperation(), "SplitLongReduction", [&](auto &matmul, auto &rewriter) {
      return split(matmul, rewriter, cpu);
    });
  }

  static llvm::Error split(const Matmul &matmul, PatternRewriter &rewriter, const Machine &cpu) {
    unsigned k = matmul.k.back();
    std::optional<int64_t> chunk = reductionChunk(matmul, cpu);
    if (!chunk)
      return makeError("no reused panel is known to outgrow half of the {0} KiB level 2 cache",
                       cpu.l2Bytes >> 10);
    IndexBuilder index(rewriter, matmul.op.getLoc());
    auto multiply = [&](OpFoldResult start, int64_t length, Value sum) {
      auto part = [&](OpOperand *operand) -> Value {
        Indices sizes = tensor::getMixedSizes(rewriter, index.loc, operand->get());
        Indices offsets(sizes.size(), index.constant(0)), strides(sizes.size(), index.constant(1));
        unsigned dim = positionOf(k, matmul.loopsOf(operand));
        offsets[dim] = start;
        sizes[dim] = index.constant(length);
        return tensor::ExtractSliceOp::create(rewriter, index.loc, operand->get(), offsets, sizes,
                                              strides);
      };
      Value lhs = part(matmul.lhs);
      return matmul.recreate(rewriter, lhs, part(matmul.rhs), sum);
    };
    // The last chunk stands outside the loop, where the ops that follow can be fused with it.
    int64_t depth = matmul.extent(k), last = (depth - 1) / *chunk * *chunk;
    Value sum = index.loop(index.constant(0), index.constant(last), *chunk, matmul.init->get(),
                           [&](OpFoldResult start, ValueRange carried) {
                             return SmallVector<Value>{multiply(start, *chunk, carried[0])};
                           })[0];
    rewriter.replaceOp(matmul.op, multiply(index.constant(last), depth - last, sum));
    return llvm::Error::success();
  }
};

PassRegistration<SplitReduction> splitReduction;

} // namespace
} // namespace tilescope
