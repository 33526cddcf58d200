#include "passes/version/XeGpu.h"

using namespace mlir;

namespace tilescope::version {

bool makesScatteredDescriptor(Operation *) { return false; }
bool movesScatteredDescriptor(Operation *) { return false; }
bool movesBlockDescriptor(Operation *) { return false; }

SmallVector<OpFoldResult> descriptorOffsets(Operation *) { return {}; }

std::optional<int64_t> scatteredChunk(xegpu::TensorDescType) { return std::nullopt; }

std::string spirVBinaryOptions() { return "{format=isa}"; }
bool onlyMakesSpirV() { return false; }

} // namespace tilescope::version
