// The plainest meaning of the ops whose stock lowerings are themselves under test, or cannot take
// every form of the op.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
}

namespace tilescope {

/// Turns packs and unpacks into element-wise gathers, and takes apart ops such as softmax.
void expandTensorOps(mlir::ModuleOp module);

/// Turns vector contractions and multi-reductions into structured ops on the stack. Ops of one form
/// share one function, so an unrolled kernel compiles as quickly as a rolled one. Also expands
/// scans, and loads and stores of several dimensions.
void expandVectorOps(mlir::ModuleOp module);

/// Moves the loop along each structured op's output rows innermost, where LLVM can vectorize it.
/// Every element is still summed in the same order.
void orderLoopsForSpeed(mlir::ModuleOp module);

/// Gives each structured op of a long function a function of its own. LLVM's time grows with the
/// square of the loops in one function.
void outlineLayers(mlir::ModuleOp module);
/// Keeps LLVM from unrolling the loops of those functions, and of the copies that `expandVectorOps`
/// makes. For a whole model that takes a minute.
void keepLayersRolled(llvm::Module &module);

/// Erases the copies of a view onto itself, which bufferization makes of each tile that is computed
/// in place. Any pipeline's `cse` and `canonicalize` would, but those change the ops under test
/// too.
void eraseSelfCopies(mlir::ModuleOp module);

/// Frees each of `allocations` at the end of its block where it is in a loop and does not escape.
void freeInLoops(mlir::ModuleOp module, llvm::ArrayRef<mlir::Operation *> allocations);

/// Takes stack buffers of a fixed size out of sequential loops, which would overflow the stack.
void hoistStackBuffers(mlir::ModuleOp module);

} // namespace tilescope
