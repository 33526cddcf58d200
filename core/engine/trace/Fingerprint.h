#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// Tells whether a module has changed, in a twentieth of the time that printing it takes. It hashes
/// addresses, so it compares one module with itself at another time, never with a copy.
struct Fingerprint {
  explicit Fingerprint(mlir::ModuleOp module);
  bool operator==(const Fingerprint &) const = default;

  size_t hash = 0, ops = 0;
};

} // namespace tilescope
