// Tells A, B and C among a step's buffers, by following the data from the arguments. That works at
// any level of lowering.
#pragma once

#include "core/model/Execution.h"
#include "core/model/Traffic.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope::traffic {

/// The names of the arguments that may be A and B, the likeliest first.
using Operands = std::vector<std::string>;
Operands findOperands(mlir::ModuleOp input, const Signature &signature);

/// A buffer, by its id, that an op has accessed.
struct Use {
  /// The innermost loop around the op.
  std::optional<uint32_t> loop;
  uint32_t buffer;
  bool isStore;
};

/// Fills in `role` and `madeFrom`. Without two operands that are only read, no buffer has a role.
void assignRoles(std::vector<BufferTraffic> &buffers, llvm::ArrayRef<Use> uses,
                 llvm::ArrayRef<TracedLoop> loops, const Operands &operands);

} // namespace tilescope::traffic
