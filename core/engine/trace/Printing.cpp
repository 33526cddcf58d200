#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/inside/recorded/Recorded.h"
#include "core/engine/trace/Tracing.h"

namespace tilescope {

llvm::Expected<std::string> printStep(Replay &replay, const PrintRequest &request) {
  const StepRef &step = request.step;
  mlir::OpPrintingFlags flags;
  flags.enableDebugInfo(request.locations).printGenericOpForm(request.generic);
  if (step.children.empty()) {
    llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step.index);
    if (!module)
      return module.takeError();
    return printIr(*module, flags);
  }
  if (isRecorded(replay)) {
    // Our printer gives it the aliases that the steps around it have.
    llvm::Expected<std::string> text = recordedTextAt(replay, step, request.generic);
    auto loaded =
        text ? llvm::expectedToOptional(loadModule(replay.context(), {"", *text})) : std::nullopt;
    return loaded ? printIr(*loaded->module, flags) : std::move(text);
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

llvm::Expected<LoadRequest::Answer> tryLoading(Replay &replay, const LoadRequest &request) {
  LoadRequest::Answer rejected;
  for (uint32_t step : request.steps)
    if (llvm::errorToBool(replay.viewAt(step).takeError()))
      rejected.push_back(step);
  return rejected;
}

} // namespace tilescope
