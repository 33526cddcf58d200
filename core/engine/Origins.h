#pragma once

#include "core/engine/SourceNames.h"

namespace tilescope {

class PrintedModule;

/// What an op or a block argument of some step has to do with the user's file.
struct Origin {
  /// What it was made from, or null.
  const SourceNames::Written *written = nullptr;
  /// Whether it is that still, or has taken its place. At most one of a step is.
  bool isHeir = false;
};

/// Ties each op that shows in a printed module, and each block argument, to the user's file.
class Origins {
public:
  Origins(const PrintedModule &printed, const SourceNames &source);

  Origin of(mlir::Operation *op) const { return origins.lookup(op); }
  Origin of(mlir::BlockArgument argument) const {
    return origins.lookup(argument.getAsOpaquePointer());
  }

private:
  llvm::DenseMap<const void *, Origin> origins;
};

/// Of several that share a location, the one that stands for them: the last that has a name.
const SourceNames::Written &namesakeOf(llvm::ArrayRef<SourceNames::Written> written);

} // namespace tilescope
