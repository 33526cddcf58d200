#include "passes/common/TilePass.h"
#include "passes/pack/Elementwise.h"
#include "passes/pack/KernelShape.h"

using namespace mlir;

namespace tilescope {
namespace {

llvm::Error widenInputs(Matmul &matmul, PatternRewriter &rewriter, const Machine &cpu) {
  llvm::Expected<Type> wide = widerInputType(matmul, cpu);
  if (!wide)
    return wide.takeError();
  auto widen = [&](OpOperand *input, bool isUnsigned) {
    if (matmul.elementType(input) == *wide)
      return input->get();
    return Extension{input->get(), *wide, isUnsigned}.create(rewriter, matmul.op.getLoc());
  };
  Value lhs = widen(matmul.lhs, matmul.body.lhsUnsigned);
  Value rhs = widen(matmul.rhs, matmul.body.rhsUnsigned);
  matmul.body = {};
  rewriter.replaceOp(matmul.op, matmul.recreate(rewriter, lhs, rhs, matmul.init->get()));
  return llvm::Error::success();
}

struct WidenInputs : TargetPass<WidenInputs> {
  static constexpr llvm::StringLiteral argument = "tile-widen-inputs";
  static constexpr llvm::StringLiteral description =
      "Extends A and B to a type that the CPU can multiply, where it has no dot product for "
      "theirs. Each element is then extended once, and not each time that it is used.";

  llvm::Error applyFor(const Machine &cpu) {
    return rewriteMatmuls(getOperation(), "WidenInputs", [&](auto &matmul, auto &rewriter) {
      return widenInputs(matmul, rewriter, cpu);
    });
  }
};

PassRegistration<WidenInputs> registration;

} // namespace
} // namespace tilescope
