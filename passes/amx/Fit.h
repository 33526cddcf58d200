#pragma once

#include "llvm/Support/Error.h"
#include "mlir/IR/Types.h"

namespace tilescope {

/// Fails where AMX has no multiply of these element types.
llvm::Error checkTileTypes(mlir::Type lhs, mlir::Type rhs, mlir::Type sum);

} // namespace tilescope
