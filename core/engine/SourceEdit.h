#pragma once

#include "core/engine/Replay.h"

namespace tilescope {

/// The text of the input, edited so that it reads as `changed`, which was made from that input.
/// Ops that stay as they are keep their text, and so does all that is no op. It fails where the
/// result would not parse to `changed`.
llvm::Expected<std::string> editSourceInto(Replay &replay, mlir::ModuleOp changed);

} // namespace tilescope
