// MLIR 23's xegpu-optimize-peephole also makes an array of each wide block, which is not valid for
// bytes. This pass has only its patterns for transposed loads.
#include "passes/common/TilePass.h"
#include "passes/version/XeGpu.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

/// Whether the lanes run down the rows, each with several narrow elements of its row.
bool transposesNarrow(xegpu::TensorDescType block) {
  auto layout = block.getLayoutAttr();
  if (!layout || block.getRank() != 2 || block.getElementTypeBitWidth() >= 32)
    return false;
  SmallVector<int64_t> lanes = layout.getEffectiveLaneLayoutAsInt(),
                       data = layout.getEffectiveLaneDataAsInt();
  return lanes.size() == 2 && data.size() == 2 && lanes[0] > 1 && lanes[1] == 1 && data[0] == 1 &&
         data[1] > 1;
}

bool canStay(Operation *op) {
  if (auto extract = dyn_cast<vector::ExtractOp>(op)) {
    auto load = extract.getSource().getDefiningOp<xegpu::LoadNdOp>();
    return !load || load.getTensorDescType().getArrayLength() == 1 || canStay(load);
  }
  if (auto load = dyn_cast<xegpu::LoadNdOp>(op))
    return !transposesNarrow(load.getTensorDescType());
  auto create = dyn_cast<xegpu::CreateNdDescOp>(op);
  return !create || !transposesNarrow(create.getType());
}

llvm::Error transposeWords(Operation *root) {
  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal(canStay);
  TypeConverter sameTypes;
  sameTypes.addConversion([](Type type) { return type; });
  RewritePatternSet patterns(root->getContext());
  scf::populateSCFStructuralTypeConversionsAndLegality(sameTypes, patterns, target);
  version::addTransposedLoadPatterns(patterns);
  if (failed(applyPartialConversion(root, target, std::move(patterns))))
    return makeError("a transposed load cannot move 32-bit units");
  return llvm::Error::success();
}

PlainPass<xegpu::XeGPUDialect> registration(
    "tile-xegpu-transpose-words",
    "Rewrites block loads that feed a transpose to move 32-bit units. The hardware transposes no "
    "narrower elements.",
    transposeWords);

} // namespace
} // namespace tilescope::xe
