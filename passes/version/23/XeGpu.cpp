#include "passes/version/XeGpu.h"

#include "mlir/Dialect/XeGPU/Transforms/Transforms.h"

using namespace mlir;

namespace tilescope::version {

bool makesScatteredDescriptor(Operation *) { return false; }
bool movesScatteredDescriptor(Operation *) { return false; }
bool movesBlockDescriptor(Operation *) { return false; }

SmallVector<OpFoldResult> descriptorOffsets(Operation *) { return {}; }

std::optional<int64_t> scatteredChunk(xegpu::TensorDescType) { return std::nullopt; }

bool isDistributable(ArrayRef<int64_t> shape, xegpu::DistributeLayoutAttr layout) {
  return layout.isDistributable(llvm::to_vector(shape));
}

std::string blockingPass() { return "tile-xegpu-blocking"; }
std::string transposedLoadsPass() { return "tile-xegpu-transpose-words"; }
void addTransposedLoadPatterns(RewritePatternSet &patterns) {
  xegpu::populateXeGPUPeepHoleOptimizerPatterns(patterns);
}
std::vector<std::string> xeVmConversions() { return {"convert-xevm-to-llvm"}; }

std::string spirVBinaryOptions() { return "{format=isa}"; }
bool onlyMakesSpirV() { return false; }

} // namespace tilescope::version
