// Finds the places where layouts disagree, by comparing ownership and not attribute text.
#pragma once

#include "core/model/Conflict.h"
#include "passes/xegpu/Ownership.h"
#include "passes/xegpu/Propagation.h"

namespace tilescope::xe {

struct LayoutMismatch {
  using Cause = ConflictCause;
  /// A note moves no data, or moves it on purpose. What is quiet follows from defaults that the
  /// user never chose, and matters only to repair.
  enum class Weight : uint8_t { Conflict, Note, Quiet };

  Cause cause;
  Weight weight;
  Kind kind;
  mlir::Operation *op;
  std::string message;
  /// Where two layouts meet: of what, which two, and how they differ.
  mlir::Value value;
  Decision have, want;
  Dims shape;
  Difference difference;
  mlir::OpOperand *use = nullptr;
  Slot slot;

  int64_t bytesCrossing() const;
  /// Whether an anchor states what its instruction cannot have.
  bool isClaim() const { return cause == Cause::Hardware || cause == Cause::SplitK; }
};

/// In program order.
std::vector<LayoutMismatch> findMismatches(mlir::FunctionOpInterface function,
                                           const Propagation &propagation);

/// The propagation of each kind that bears on a function as it is written.
llvm::Expected<std::vector<Propagation>> propagateAsWritten(mlir::FunctionOpInterface function);

/// The conflicts and then the notes in the IR as it is written, of every kind and function.
std::vector<LayoutMismatch> findMismatches(mlir::Operation *root);

/// Whether a few ops without side effects make the value from constants and scalars.
bool isCheapToRecompute(mlir::Value value);

/// What a difference amounts to.
std::string consequence(const LayoutMismatch &mismatch);
/// `its descriptor`, `A`, `operand 1`.
std::string roleOf(mlir::OpOperand &use);
/// Which layout a use wants and which the value has, with their anchors.
std::string describeUse(const LayoutMismatch &found);
/// `store_nd at line 12`, by the line in the user's file.
std::string describeOp(mlir::Operation *op);
/// `stated by load_nd at line 9`.
std::string describeAnchor(const Reason &reason);
/// `512 B`, `8 KiB`.
std::string bytesText(int64_t bytes);

} // namespace tilescope::xe
