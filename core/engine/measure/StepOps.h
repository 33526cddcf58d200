// What a profile needs to know of a step's ops, read before lowering destroys them.
#pragma once

#include "core/model/Execution.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// An op's place in `StepOps`. It is the op's line in the debug information, so 0 is no op.
using OpNumber = uint32_t;

/// An op. The body of a structured op, of a pad or of a mask is part of it.
struct StepOp {
  enum Role : uint8_t {
    Other,
    Function,
    Loop,
    /// Holds other ops and runs them at most once.
    Branch,
    /// A linalg op that computes.
    Structured,
    Copy,
    Transpose,
    Fill,
    Pad,
    Allocation,
    /// It runs as PlainOps.h expands it, which no schedule would.
    Plain,
    /// A vector transfer of several rows. Where its rows stay a loop, that is plain too.
    Rows
  };

  OpPlace place;
  OpNumber parent = 0;
  Role role = Other;
  uint32_t lastPrintedLine = 0;
  /// Whether it does arithmetic on data, as opposed to addresses, and whether on integers.
  bool computes = false, multipliesIntegers = false;
  /// Of a structured op: whether it sums products, and the sizes of its loops, as in `?x16x1`.
  bool contracts = false;
  std::string sizes;
  /// It adds to a sum that it loads, in a loop that comes back to the same sum.
  bool reloadsSum = false;
  /// It reduces the lanes of a vector to one element.
  bool foldsLanes = false;
  bool masked = false;
  /// Of a loop: the registers that the vectors which it carries need.
  uint32_t accumulators = 0;
  /// Of a loop: the lanes of a vector in it that LLVM takes apart between iterations, or 0.
  uint32_t oddLanes = 0;

  bool movesData() const { return role >= Copy && role <= Pad; }
};

class StepOps {
public:
  StepOps() = default;
  /// Gives each op of `module` a location that holds its number beside its old place. Lowering
  /// hands that on to what it makes of the op.
  explicit StepOps(mlir::ModuleOp module);

  /// The number that `location` holds, or 0.
  static OpNumber numberIn(mlir::Location location);

  const StepOp &operator[](OpNumber number) const { return ops[number < ops.size() ? number : 0]; }
  StepOp &at(OpNumber number) { return ops[number < ops.size() ? number : 0]; }
  llvm::ArrayRef<StepOp> all() const { return ops; }
  /// Whether `inner` is `outer` or lies within it.
  bool holds(OpNumber outer, OpNumber inner) const;
  /// The nearest op of that role that holds `inner`, or 0.
  OpNumber around(OpNumber inner, StepOp::Role role) const;

private:
  std::vector<StepOp> ops{1};
};

/// Whether some op's role is `Plain` or `Rows`.
bool mayRunPlainly(mlir::ModuleOp module);
/// The first linalg op that computes, or null.
mlir::Operation *firstStructuredOp(mlir::ModuleOp module);
bool computesOnData(mlir::Operation *op);

} // namespace tilescope
