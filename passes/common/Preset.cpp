#include "passes/common/Preset.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Pass/PassManager.h"

namespace tilescope {

mlir::LogicalResult
addPresetSteps(mlir::OpPassManager &manager, PresetSteps steps,
               llvm::function_ref<mlir::LogicalResult(const llvm::Twine &)> reportError) {
  if (!steps)
    return reportError(llvm::toString(steps.takeError()));
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (mlir::failed(mlir::parsePassPipeline(llvm::join(*steps, ","), manager, stream)))
    return reportError(problem);
  return mlir::success();
}

} // namespace tilescope
