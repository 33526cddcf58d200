#pragma once

#include "mlir/IR/Operation.h"

#include <optional>

namespace tilescope {

/// A function with a body, whose arguments and results can be changed. It may be of a dialect that
/// only the user's own tool knows. A sequence of a transform script is not one.
class Function {
public:
  static std::optional<Function> of(mlir::Operation *op);
  /// The innermost that holds `op`.
  static std::optional<Function> around(mlir::Operation *op);
  static std::vector<Function> allIn(mlir::Operation *root);

  mlir::Operation *op() const { return function; }
  mlir::Block &entry() const { return function->getRegion(0).front(); }
  llvm::ArrayRef<mlir::BlockArgument> arguments() const;
  /// The ops that leave it.
  llvm::SmallVector<mlir::Operation *> returns() const;
  /// Its only return, where that may be given further values, or null.
  mlir::Operation *openReturn() const;

  /// The new argument has the type and the name of `like`.
  mlir::Value addArgument(mlir::Value like) const;
  /// It must have no uses.
  void eraseArgument(mlir::BlockArgument argument) const;
  /// Takes the function's type from its arguments and returns.
  void retype() const;

private:
  explicit Function(mlir::Operation *op) : function(op) {}
  mlir::Operation *function;
};

/// The name that `op` defines, also where its dialect is unknown, or null.
mlir::StringAttr symbolNameOf(mlir::Operation *op);

/// The innermost names of the symbols that `op` itself refers to.
llvm::SmallVector<mlir::StringAttr> symbolsUsedBy(mlir::Operation *op);

bool isInScript(mlir::Operation *op);

} // namespace tilescope
