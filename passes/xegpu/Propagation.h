// Layout propagation for one function and one kind, with a record of every decision.
//
// Anchors place demands on their operands. A value takes the first demand that reaches it and
// passes demands on to its own operands. Demands from deeper loops go first, so that a conflict
// falls where it costs least; among equals, the first user in the program wins.
#pragma once

#include "passes/xegpu/Rules.h"

#include "llvm/ADT/MapVector.h"

namespace tilescope::xe {

/// Why a value has its layout, or why a use wants one.
struct Reason {
  enum class Origin : uint8_t {
    Written, ///< The IR states it on `op`.
    SetUp,   ///< `op` picked it by its set-up rule.
    Demand,  ///< The user `op` needs it.
    Forward, ///< `op` hands it on from an operand.
  };
  Origin origin = Origin::Written;
  mlir::Operation *op = nullptr;
  /// The value whose layout this one follows from; null at the start of a chain.
  mlir::Value from;
  /// The op at the start of the chain, and whether the IR states the layout there.
  Slot anchor;
  bool stated = false;
};

struct Decision {
  Tiling tiling;
  Reason reason;
};

struct PropagationOptions {
  /// Treat temporary attributes that have this kind's fields as decided. Otherwise they only serve
  /// values that no anchor reaches.
  bool keepWritten = false;
  /// Let a value follow its operands before its users.
  bool forwardFirst = false;
};

struct Propagation {
  /// A rule whose precondition does not hold, or a layout that does not fit its shape.
  struct Failure {
    mlir::Operation *op;
    std::string message;
    mlir::Value value;
    bool misfit = false;
    /// Whether the op took its user's layout instead, so that propagation went on.
    bool recovered = false;
  };

  explicit Propagation(const RuleContext &context) : context(context) {}

  RuleContext context;
  /// Vectors and descriptors, in the order in which they were decided.
  llvm::MapVector<mlir::Value, Decision> values;
  /// What each use wants. A demand has lost where its value was decided otherwise.
  llvm::DenseMap<mlir::OpOperand *, Decision> demands;
  /// An entry for each of an anchor's slots.
  llvm::MapVector<mlir::Operation *, llvm::SmallVector<Decision, 1>> anchors;
  std::vector<Failure> failures;

  /// Null where the value or the slot has no layout.
  const Decision *find(mlir::Value value) const;
  const Decision *find(Slot slot) const;
};

/// Changes nothing. The error is about the function's target.
llvm::Expected<Propagation> propagate(mlir::FunctionOpInterface function, Kind kind,
                                      PropagationOptions options = {});

/// Puts the layouts into the IR, in place of the temporary attributes that it has.
void writeLayouts(mlir::RewriterBase &rewriter, mlir::FunctionOpInterface function,
                  const Propagation &propagation);

/// Whether lowering `function` needs layouts of this kind.
bool needsLayouts(mlir::FunctionOpInterface function, Kind kind);

} // namespace tilescope::xe
