// A match that finds no op succeeds, and so does all that a schedule then applies to nothing.
#pragma once

#include "core/engine/inside/causes/Wording.h"

#include "llvm/ADT/MapVector.h"

namespace mlir::transform {
class TransformState;
}

namespace tilescope {

class EmptyMatches {
public:
  /// For each transform op that succeeds.
  void transformEnded(mlir::Operation *op, const mlir::transform::TransformState &state,
                      const Wording &wording);
  /// One for each `transform.structured.match` that is used and has never found an op.
  std::vector<RootCause> causes() const;

private:
  /// Empty for a match that has found one.
  llvm::MapVector<mlir::Operation *, std::optional<RootCause>> byMatch;
};

} // namespace tilescope
