#include "passes/common/TilePass.h"
#include "passes/pack/KernelShape.h"
#include "passes/pack/Packing.h"

using namespace mlir;

namespace tilescope {
namespace {

struct VnniPack : TargetPass<VnniPack> {
  static constexpr llvm::StringLiteral argument = "tile-vnni-pack";
  static constexpr llvm::StringLiteral description =
      "Puts neighbours along K into one 32-bit word: two 16-bit values, or four bytes. "
      "Dot-product instructions and AMX read their operands in that layout.";

  Option<bool> onlyForDot{
      *this, "only-for-dot",
      llvm::cl::desc("Pack only where a dot-product instruction of the target needs it")};

  llvm::Error applyFor(const Machine &cpu) {
    return Rewrites(getOperation())
        .add<linalg::LinalgOp>(
            "VnniPackContraction", [&](auto op, auto &rewriter) { return pack(op, rewriter, cpu); },
            resemblesContraction)
        .apply();
  }

  llvm::Error checkTypes(const Contraction &contraction, const Machine &cpu) const {
    Type type = contraction.elementType(contraction.lhs);
    Type other = contraction.elementType(contraction.rhs);
    Type result = contraction.elementType(contraction.init);
    if (type != other || vnniFactor(type) == 1)
      return makeError(
          "its inputs are {0} and {1}; VNNI needs both bf16, both f16, both i16 or both i8", type,
          other);
    if (onlyForDot && !hasDotProduct(contraction, cpu))
      return makeError("{0} has no dot product from {1} to {2}", cpu.name, type, result);
    bool hasFixedWidth = ShapedType::isStatic(contraction.extent(contraction.n.back()));
    return onlyForDot || !hasFixedWidth ? declineAlongK(contraction) : llvm::Error::success();
  }

  llvm::Error pack(linalg::LinalgOp op, PatternRewriter &rewriter, const Machine &cpu) const {
    llvm::Expected<Contraction> contraction = Contraction::oriented(op);
    if (!contraction)
      return contraction.takeError();
    if (llvm::Error reason = checkTypes(*contraction, cpu))
      return reason;
    int64_t factor = vnniFactor(contraction->elementType(contraction->lhs));
    if (contraction->inVnniLayout())
      return makeError("it is in VNNI layout already, with groups of {0}", factor);
    unsigned k = contraction->k.back();
    if (needsPadding(*contraction, k, factor))
      if (llvm::Error reason = checkPaddingIsNeutral(*contraction, k))
        return makeError("K may not be a multiple of {0}, and {1}", factor,
                         llvm::toString(std::move(reason)));
    OperandOrder lhs, rhs{{k, contraction->n.back()}};
    // Where K is innermost already, packing lhs moves nothing.
    if (contraction->loopsOf(contraction->lhs).back() != k && !contraction->m.empty())
      lhs.lastOuter = {contraction->m.back(), k};
    packContraction(rewriter, *contraction, Split{k, rewriter.getIndexAttr(factor)}, lhs, rhs);
    return llvm::Error::success();
  }
};

PassRegistration<VnniPack> registration;

} // namespace
} // namespace tilescope
