#pragma once

#include "llvm/Support/Error.h"
#include "mlir/IR/Types.h"

namespace tilescope::sme {

/// How many outer products of these element types one instruction sums, or why there is none.
llvm::Expected<int64_t> waysOf(mlir::Type lhs, mlir::Type rhs, mlir::Type result, bool sameSigns);

} // namespace tilescope::sme
