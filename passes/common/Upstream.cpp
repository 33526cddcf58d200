#include "passes/common/Upstream.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

#include <mutex>

namespace tilescope {

void registerUpstream(mlir::DialectRegistry &registry) {
  static std::once_flag passes;
  std::call_once(passes, mlir::registerAllPasses);
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllToLLVMIRTranslations(registry);
}

} // namespace tilescope
