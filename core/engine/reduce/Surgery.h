// Takes ops out of a program, and mends what used them. The result need not verify.
#pragma once

#include "core/engine/reduce/Function.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// What stands for a value whose op is gone.
enum class Filler : uint8_t { Argument, Constant };

/// A value for the users of `like`, which is in a function. Null where there can be none.
mlir::Value standInFor(mlir::Value like, Filler filler);

/// Erases `ops`, of which none holds another, and the ops that name them as symbols. With
/// `Argument`, a value that only they used is returned, so that its op still counts.
void cutOut(mlir::ModuleOp module, llvm::ArrayRef<mlir::Operation *> ops, Filler filler);

/// Gives each function the type of its body, and cuts out the calls that no longer fit.
void retypeFunctions(mlir::ModuleOp module);

/// Makes `ops`, which stand in one block in this order, all that their function does. What they use
/// becomes its arguments, but for small constants and values that are no data. What others used of
/// theirs becomes its results. The symbols that it does not need are erased; scripts stay.
void isolate(mlir::ModuleOp module, llvm::ArrayRef<mlir::Operation *> ops);

/// Puts the body of one of `op`'s regions in its place, to run once.
void unwrap(mlir::ModuleOp module, mlir::Operation *op, unsigned region, Filler filler);

} // namespace tilescope
