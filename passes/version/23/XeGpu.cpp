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

XeGpuPasses xeGpuPasses() {
  return {"tile-xegpu-blocking",
          "tile-xegpu-transpose-words",
          {"tile-xegpu-lower-byte-dpas", "convert-xegpu-to-xevm"},
          {"convert-xevm-to-llvm"}};
}

void addTransposedLoadPatterns(RewritePatternSet &patterns) {
  xegpu::populateXeGPUPeepHoleOptimizerPatterns(patterns);
}

std::string spirVExtensions() {
  return "+SPV_INTEL_variable_length_array,+SPV_INTEL_cache_controls";
}

std::string spirVBinaryOptions() { return "{format=isa}"; }
bool onlyMakesSpirV() { return false; }

} // namespace tilescope::version
