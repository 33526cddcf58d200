#include "core/engine/textual/ShownText.h"

#include "core/engine/PrintedModule.h"
#include "core/text/structure/TextStep.h"

namespace tilescope {

std::string shownTextOf(Replay &replay, uint32_t step) {
  bool runsPasses = replay.program().has(Capability::Passes);
  std::string text = runsPasses ? "" : replay.client().textOfStep(step);
  if (runsPasses || llvm::StringRef(text).ends_with(stitchedMark))
    if (std::optional<mlir::ModuleOp> module = llvm::expectedToOptional(replay.viewAt(step)))
      return printIr(*module);
  return text;
}

} // namespace tilescope
