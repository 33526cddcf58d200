#pragma once

#include "core/model/Execution.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace tilescope {

/// NaN where it is not a constant.
double tripCount(mlir::LoopLikeOpInterface loop);

/// What `entry` and the functions that it calls compute, given the arguments' shapes.
Workload measureWorkload(mlir::FunctionOpInterface entry, llvm::ArrayRef<Tensor> arguments);

/// Turns every float in `module` into an f64, which makes it the more accurate reference. It
/// refuses programs whose meaning depends on the width of a float.
llvm::Error widenFloats(mlir::ModuleOp module);
/// The same for what it is called with.
Signature widened(Signature signature);
DataSet widened(DataSet data);

} // namespace tilescope
