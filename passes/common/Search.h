#pragma once

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/SymbolTable.h"

namespace tilescope {

/// Whether `root` or an op inside it passes `test`. The search stops at the first.
inline bool anyOp(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> test) {
  auto visit = [&](mlir::Operation *op) {
    return test(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return root->walk<mlir::WalkOrder::PreOrder>(visit).wasInterrupted();
}

/// Each `Op` at or below `root`, the inner ones first. The IR may change while the list is in use.
template <class Op = mlir::Operation *>
llvm::SmallVector<Op> collect(mlir::Operation *root) {
  llvm::SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  return ops;
}

inline bool givesTensor(mlir::Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<mlir::TensorType>);
}

inline bool hasTransformScript(mlir::Operation *root) {
  return anyOp(root, [](mlir::Operation *op) {
    return op->getName().getStringRef() == "transform.named_sequence" &&
           mlir::SymbolTable::getSymbolName(op) == "__transform_main";
  });
}

} // namespace tilescope
