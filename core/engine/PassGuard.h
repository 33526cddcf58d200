#pragma once

#include "core/model/Program.h"

#include "mlir/IR/MLIRContext.h"

#include <atomic>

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
  mlir::MLIRContext &context;
  std::atomic<bool> heldBack = false;
};

} // namespace tilescope
