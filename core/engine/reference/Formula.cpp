#include "core/engine/reference/Formula.h"

using namespace mlir;

namespace tilescope::reference {

Formula::Formula(AffineMap map) {
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr part) {
      Step &step = steps.emplace_back(Step{part.getKind(), 0});
      if (auto dimension = dyn_cast<AffineDimExpr>(part))
        step.value = dimension.getPosition();
      else if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
        step.value = map.getNumDims() + symbol.getPosition();
      else if (auto constant = dyn_cast<AffineConstantExpr>(part))
        step.value = constant.getValue();
    });
}

static int64_t combine(AffineExprKind kind, int64_t a, int64_t b) {
  if (kind == AffineExprKind::Add || kind == AffineExprKind::Mul) {
    int64_t result = 0;
    if (kind == AffineExprKind::Add ? llvm::AddOverflow(a, b, result)
                                    : llvm::MulOverflow(a, b, result))
      undefined("overflows");
    return result;
  }
  if (b <= 0)
    undefined("divides by {0}", b);
  if (kind == AffineExprKind::Mod)
    return llvm::mod(a, b);
  return kind == AffineExprKind::FloorDiv ? llvm::divideFloorSigned(a, b)
                                          : llvm::divideCeilSigned(a, b);
}

void Formula::evaluate(ArrayRef<int64_t> operands, Extents &results) const {
  // The results serve as the stack, on which each expression leaves its value.
  results.clear();
  for (auto [kind, value] : steps) {
    if (kind > AffineExprKind::LAST_AFFINE_BINARY_OP) {
      results.push_back(kind == AffineExprKind::Constant ? value : operands[value]);
      continue;
    }
    int64_t right = results.pop_back_val();
    results.back() = combine(kind, results.back(), right);
  }
}

} // namespace tilescope::reference
