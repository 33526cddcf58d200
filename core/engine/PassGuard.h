#pragma once

#include "core/model/Program.h"

#include "mlir/IR/MLIRContext.h"

#include <atomic>

namespace mlir {
class Operation;
class Pass;
} // namespace mlir

namespace tilescope {

/// While it lives, passes that start programs or write files run only as far as `trust` allows.
/// It sees each pass as it starts, so also those that a transform script or another pass runs.
class PassGuard {
public:
  PassGuard(mlir::MLIRContext &context, Trust trust, const PassSpec &step);
  ~PassGuard();

  /// Whether a pass was held back, which has been reported as an error.
  bool refused() const { return heldBack; }

private:
  bool userAskedFor(llvm::StringRef pass) const;
  /// Reports a pass that it does not admit.
  bool admits(const mlir::Pass &pass, mlir::Operation *root);

  mlir::MLIRContext &context;
  Trust trust;
  PassSpec step;
  std::atomic<int> scriptsRunning = 0;
  std::atomic<bool> heldBack = false;
};

} // namespace tilescope
