#include "passes/version/XeGpu.h"

#include "mlir/Dialect/XeGPU/Transforms/Transforms.h"

using namespace mlir;

namespace tilescope::version {

bool makesScatteredDescriptor(Operation *op) { return isa_and_present<xegpu::CreateDescOp>(op); }
bool movesScatteredDescriptor(Operation *op) { return isa_and_present<xegpu::UpdateOffsetOp>(op); }
bool movesBlockDescriptor(Operation *op) { return isa_and_present<xegpu::UpdateNdOffsetOp>(op); }

SmallVector<OpFoldResult> descriptorOffsets(Operation *op) {
  if (auto update = dyn_cast<xegpu::UpdateNdOffsetOp>(op))
    return update.getMixedOffsets();
  return cast<xegpu::CreateNdDescOp>(op).getMixedOffsets();
}

std::optional<int64_t> scatteredChunk(xegpu::TensorDescType type) {
  return type.isScattered() ? std::optional<int64_t>(type.getChunkSizeAsInt()) : std::nullopt;
}

bool isDistributable(ArrayRef<int64_t> shape, xegpu::DistributeLayoutAttr layout) {
  return xegpu::XeGPUDialect::isEvenlyDistributable(shape, layout);
}

XeGpuPasses xeGpuPasses() {
  return {"xegpu-blocking", "xegpu-optimize-block-loads", {"convert-xegpu-to-xevm"}, {}};
}

void addTransposedLoadPatterns(RewritePatternSet &patterns) {
  xegpu::populateXeGPUOptimizeBlockLoadsPatterns(patterns);
}

std::string spirVExtensions() { return ""; }

std::string spirVBinaryOptions() { return ""; }
bool onlyMakesSpirV() { return true; }

} // namespace tilescope::version
