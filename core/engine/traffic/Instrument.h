#pragma once

#include "core/engine/SourceNames.h"
#include "core/engine/traffic/Plan.h"
#include "core/model/Execution.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope::traffic {

/// Adds calls of the hooks to a step, before any lowering but bufferization has changed what it
/// accesses. The `played` loop reports each of its turns.
llvm::Expected<Plan> instrument(mlir::ModuleOp module, const SourceNames &names,
                                const Signature &signature, std::optional<uint32_t> played);

} // namespace tilescope::traffic
