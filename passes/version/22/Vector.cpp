#include "passes/version/Vector.h"

#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"

using namespace mlir;

namespace tilescope::version {

void addMultiReductionLowering(RewritePatternSet &patterns) {
  constexpr auto inner = vector::VectorMultiReductionLowering::InnerReduction;
  vector::populateVectorMultiReductionLoweringPatterns(patterns, inner);
}

} // namespace tilescope::version
