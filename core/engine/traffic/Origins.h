#pragma once

#include "core/engine/SourceNames.h"
#include "core/model/Execution.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope::traffic {

/// What the user calls the ops of a step, kept in their locations while the step is lowered.
class Origins {
public:
  struct Origin : OpPlace {
    /// The name of its first result, or else its own.
    std::string result;
    /// The variables of a loop. For a terminator, those of its block.
    std::vector<std::string> variables;
  };

  Origins(mlir::ModuleOp module, const SourceNames &names);
  /// The op of the step that `op` is, or was made for.
  const Origin &of(mlir::Operation *op) const;

private:
  /// The first stands for none.
  std::vector<Origin> origins{1};
};

/// The integers that a block receives from branches.
llvm::SmallVector<mlir::Value> countersOf(mlir::Block *block);

} // namespace tilescope::traffic
