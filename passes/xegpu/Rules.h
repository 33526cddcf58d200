// The rules of layout propagation. At each op it first sets up the result's layout, where hardware
// or meaning demand one, and then infers the operands' from it. An error gives the numbers that
// break a rule's precondition.
#pragma once

#include "passes/xegpu/Anchors.h"

namespace tilescope::xe {

/// What the rules need to know besides the op.
struct RuleContext {
  Hardware hardware;
  Kind kind;
  /// For anchors that must pick a subgroup layout.
  int64_t subgroups = 0;
};

bool hasSetUpRule(mlir::Operation *op);
/// The layout that `op`, which is no anchor, can give its result where a user wants `user`.
llvm::Expected<Tiling> setUpResult(const RuleContext &context, mlir::Operation *op,
                                   const Tiling &user);

/// Whether layouts flow through `op`, which is no anchor, to its operands.
bool hasInferenceRule(mlir::Operation *op);
/// The layout that a vector operand must have for its op's result to have `result`.
llvm::Expected<Tiling> inferOperand(Kind kind, mlir::OpOperand &operand, const Tiling &result);
/// The reverse, where there is one: the result's layout that leaves `operand` as it is.
std::optional<Tiling> inferResult(mlir::OpOperand &operand, const Tiling &layout);

/// Whether an anchor that states no layout waits to hear what its user wants.
bool followsItsUser(Kind kind, mlir::Operation *anchor);
/// The fields that an anchor picks for a slot which lacks them. `user` may be empty. For A and B of
/// a `dpas` it is the layout of C.
llvm::Expected<Tiling> setUpAnchor(const RuleContext &context, Slot slot, const Tiling &user);
/// What a slot that claims `claim` really gets or needs: the hardware's tiles and lanes for a block
/// access or `dpas`, and all of K for each subgroup. Absent where any layout will do.
std::optional<Tiling> requiredOfAnchor(const RuleContext &context, Slot slot, const Tiling &claim,
                                       const Tiling &result);
/// Whether one instruction cannot take all of an anchor's shape.
bool exceedsOneInstruction(const Hardware &hardware, mlir::Operation *anchor);
/// The layout of the offsets or the mask of a gather or scatter.
Tiling inferAddresses(const Tiling &data, size_t rank);

/// `broadcast`, `elementwise`, `store_nd` and so on.
std::string ruleName(mlir::Operation *op);

} // namespace tilescope::xe
