#pragma once

#include "core/engine/Client.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// The lowering passes named after the dialect of `op` that rewrite it and get through `module`.
std::vector<std::string> ownLoweringsOf(Client &client, mlir::ModuleOp module, mlir::Operation *op);

} // namespace tilescope
