// Serves PrintRequest.
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/serve/Job.h"
#include "core/protocol/requests/PrintRequest.h"

namespace tilescope {

static llvm::Expected<std::string> textAt(Replay &replay, const StepRef &step,
                                          mlir::OpPrintingFlags flags) {
  if (step.children.empty()) {
    llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step.index);
    if (!module)
      return module.takeError();
    return printIr(*module, flags);
  }
  // IR in the middle of a pass often does not verify, yet nearly always prints in its usual form.
  auto print = [&](mlir::ModuleOp module) { return printIr(module, flags); };
  flags.assumeVerified();
  llvm::Expected<std::string> text = lookAtMoment(replay, step, print);
  if (text || !text.errorIsA<Finding>())
    return text;
  llvm::consumeError(text.takeError());
  flags.printGenericOpForm();
  return lookAtMoment(replay, step, print);
}

static llvm::Error print(const PrintRequest &request, Job &job) {
  llvm::Expected<Replay &> replay = job.replay();
  if (!replay)
    return replay.takeError();
  mlir::OpPrintingFlags flags;
  flags.enableDebugInfo(request.locations).printGenericOpForm(request.generic);
  return job.send(textAt(*replay, request.step, flags));
}

static RequestHandler<PrintRequest> handler(print);

} // namespace tilescope
