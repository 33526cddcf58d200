#include "passes/common/TilePass.h"

#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/ArmSME/Transforms/Transforms.h"
#include "mlir/Dialect/ArmSME/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::sme {
namespace {

/// LLVM has arrays of scalable vectors, but no arrays of scalable length.
bool hasNoLlvmType(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getRank() > 1 &&
         llvm::is_contained(vector.getScalableDims().drop_back(), true);
}

/// Why `op` cannot become machine code, or nothing.
std::string obstacleIn(Operation *op) {
  if (auto product = dyn_cast<arm_sme::OuterProductOp>(op)) {
    Type element = product.getLhsType().getElementType();
    if (isa<IntegerType>(element))
      return formatText("SME has no outer product of {0} on its own. It must fuse with its "
                        "neighbours: four extended from a quarter of the width, or two from i16",
                        element);
  }
  if (isa<arm_sme::TileLoadOp, arm_sme::TileStoreOp>(op))
    return "a tile's mask must come straight from vector.create_mask";
  if (isa<arm_sme::ArmSMETileOpInterface, BranchOpInterface>(op) || isOpTriviallyDead(op))
    return "";
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    llvm::append_range(
        types, llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()));
  auto *type = llvm::find_if(types, hasNoLlvmType);
  if (type == types.end())
    return "";
  if (isa<FunctionOpInterface, CallOpInterface>(op))
    return formatText("{0} cannot pass from one function to another; pass a memref", *type);
  if (arm_sme::isValidSMETileVectorType(*type))
    return formatText("SME has no form of {0} on a tile of {1}", op->getName(), *type);
  return formatText(
      "{0} has the type {1}, which is neither an SME tile nor an array of SVE vectors",
      op->getName(), *type);
}

struct AllocateTiles : TilePass<AllocateTiles, arm_sme::ArmSMEDialect, cf::ControlFlowDialect> {
  static constexpr llvm::StringLiteral argument = "tile-sme-allocate-tiles";
  static constexpr llvm::StringLiteral description =
      "Gives each virtual tile a place in the ZA array, or a tile_id from 16 up if it must spill. "
      "convert-arm-sme-to-llvm would do the same out of sight.";

  void apply() {
    // A mask is only left over because its user is, and that is the op to name.
    WalkResult search = getOperation()->walk<WalkOrder::PreOrder>([](Operation *op) {
      std::string obstacle = isa<vector::CreateMaskOp>(op) ? "" : obstacleIn(op);
      return obstacle.empty() ? WalkResult::advance()
                              : WalkResult(emitError(op->getLoc(), obstacle));
    });
    if (!search.wasInterrupted())
      search = getOperation()->walk([](FunctionOpInterface function) {
        return WalkResult(arm_sme::allocateSMETiles(function));
      });
    if (search.wasInterrupted())
      signalPassFailure();
  }
};

PassRegistration<AllocateTiles> registration;

} // namespace
} // namespace tilescope::sme
