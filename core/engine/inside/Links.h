#pragma once

#include "core/engine/inside/History.h"

#include "mlir/IR/Operation.h"

namespace tilescope {

constexpr auto noOp = static_cast<OpId>(UINT32_MAX);

/// An op as a step had it, for use once it may be gone.
struct FormerOp {
  OpId id, parent;
  mlir::OperationName name;
  bool isConstant;
  Arithmetic arithmetic;
  /// It has an effect, or ends a block, and so is needed even if its results are not.
  bool isRoot;
  llvm::SmallVector<OpId, 3> definers;
};

/// Gives `noOp` for null and for an op without an identity.
using IdOf = llvm::function_ref<OpId(mlir::Operation *)>;

FormerOp rememberOp(mlir::Operation *op, IdOf idOf);

/// How the ops before a pass relate to those after it, of which the ones from `firstNew` on are
/// new. Both lists are in the order of printing.
std::vector<History::Link> linkOps(llvm::ArrayRef<FormerOp> before,
                                   llvm::ArrayRef<mlir::Operation *> after, OpId firstNew,
                                   IdOf idOf);

} // namespace tilescope
