#pragma once

#include "core/model/Program.h"
#include "core/protocol/requests/CausesRequest.h"

#include "mlir/IR/Operation.h"

namespace tilescope {

/// Speaks of ops, values and loops as the user's file does, wherever their locations lead there.
class Wording {
public:
  /// `source` must outlive this.
  explicit Wording(const Source &source);

  /// `%top`, or "the result of tensor.extract_slice (line 4)" for what a pass has made.
  std::string value(mlir::Value value) const;
  /// `j (d1)` for a loop of a `linalg.generic` whose maps name it, else `d1`.
  std::string loop(mlir::Operation *op, unsigned position) const;
  Involved evidence(std::string role, mlir::Operation *op) const;

private:
  /// The offset of `location` in the file.
  std::optional<size_t> offsetOf(mlir::Location location) const;
  /// The offset of `op`'s name, if the file spells this op there and not one that it stems from.
  std::optional<size_t> spellingOf(mlir::Operation *op) const;
  llvm::StringRef lineAround(size_t offset) const;
  std::string resultName(mlir::OpResult result) const;

  llvm::StringRef file, text;
  std::vector<size_t> lineStarts;
};

/// `linalg.matmul (line 4)`.
std::string mentionText(mlir::Operation *op);
PlacedOp placeOf(mlir::Operation *op);

/// The cause that the first unmet requirement gives, for an op that MLIR has declined. If all are
/// met, the list gains one that says so.
RootCause causeFrom(RootCause::Kind kind, mlir::Operation *op, std::string verdict, Checklist list);

} // namespace tilescope
