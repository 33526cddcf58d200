#pragma once

#include "core/engine/Replay.h"
#include "core/model/StepRef.h"

namespace tilescope {

/// Replays a pass up to one of its children, and returns what `look` makes of the IR there. `look`
/// runs in a forked copy of the worker.
///
/// Replacements that dialect conversion is still holding back have been carried out, with casts
/// where types differ. The IR need not verify.
llvm::Expected<std::string> lookAtMoment(Replay &replay, const StepRef &moment,
                                         llvm::function_ref<std::string(mlir::ModuleOp)> look);

/// The caller's own copy of the IR at a step or a child, or why it is not valid there.
llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> moduleAt(Replay &replay, const StepRef &moment);

} // namespace tilescope
