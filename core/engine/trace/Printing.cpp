// Serves PrintRequest.
#include "core/engine/Job.h"
#include "core/engine/PrintedModule.h"
#include "core/model/requests/PrintRequest.h"

namespace tilescope {

static llvm::Error print(const PrintRequest &request, Job &job) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = job.moduleAt(request.step);
  if (!module)
    return module.takeError();
  announce("printing step " + request.step.text());
  mlir::OpPrintingFlags flags;
  flags.enableDebugInfo(request.locations).printGenericOpForm(request.generic);
  job.send(printIr(**module, flags));
  return llvm::Error::success();
}

static RequestHandler<PrintRequest> handler(print);

} // namespace tilescope
