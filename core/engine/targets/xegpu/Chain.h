#pragma once

#include "passes/xegpu/Propagation.h"

namespace tilescope {

using ValueNamer = llvm::function_ref<std::string(mlir::Value)>;

/// `value`, the value whose layout it follows from, and so on back to the anchor.
std::vector<mlir::Value> chainOf(const xe::Propagation &propagation, mlir::Value value);

/// One decision in a sentence: "%3 takes sg [2, 2] x [32, 32] from %4, by the elementwise rule of
/// addf at line 9."
std::string describeDecision(const xe::Propagation &propagation, mlir::Value value,
                             ValueNamer name);

/// The whole chain, a sentence to a line.
std::string describeChain(const xe::Propagation &propagation, mlir::Value value, ValueNamer name);

} // namespace tilescope
