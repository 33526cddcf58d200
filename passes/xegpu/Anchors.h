// Where XeGPU IR holds layouts: on anchors (`dpas`, loads, stores, prefetches, conversions), in the
// types of descriptors, and in temporary attributes on every other op.
#pragma once

#include "passes/xegpu/Hardware.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tilescope::xe {

/// Who executes a function's ops together.
enum class Level : uint8_t { Workgroup, Subgroup, Lane };

/// Absent for a function without XeGPU ops.
std::optional<Level> levelOf(mlir::FunctionOpInterface function);
/// Whether the function around `op` is at that level.
bool isAt(mlir::Operation *op, Level level);
/// The functions in or at `root` that have XeGPU ops.
llvm::SmallVector<mlir::FunctionOpInterface> xegpuFunctions(mlir::Operation *root);
/// How many subgroups the function's layouts are written for; 0 where it has no such layout.
int64_t subgroupsInLayouts(mlir::FunctionOpInterface function);

/// The shape of a vector or a descriptor; empty for anything else.
Extents shapeOf(mlir::Value value);
bool isVector(mlir::Value value);

/// One of the layouts that an anchor states. `dpas` has those of A, B and C, `convert_layout` its
/// input's and its target's, and other anchors just one.
struct Slot {
  mlir::Operation *op = nullptr;
  unsigned index = 0;

  /// Empty for an op that is no anchor.
  static llvm::SmallVector<Slot, 3> allOf(mlir::Operation *op);
  /// The slot that is about the op's result, or about what it stores.
  static Slot mainOf(mlir::Operation *op) { return allOf(op).back(); }

  /// `layout`, `layout_a` and so on.
  llvm::StringRef attributeName() const;
  Extents shape() const;
  /// The vector operand and the result that have this layout, and the descriptor. Each may be null.
  mlir::OpOperand *operand() const;
  mlir::Value result() const;
  mlir::OpOperand *descriptor() const;
  /// Those of a block or matrix access; empty for other anchors.
  llvm::SmallVector<mlir::OpFoldResult> offsets() const;
  /// What the attribute says, and for the kinds that it leaves out, what the descriptor's type
  /// says.
  Tiling written() const;
  /// The layout that the descriptor must have for this to be `tiling`.
  Tiling forDescriptor(const Tiling &tiling) const;
  /// `shape` is the slot's, where that is about to change.
  void write(mlir::RewriterBase &rewriter, const Tiling &tiling, Extents shape = {}) const;
  /// For an op that is not yet inserted.
  void erase() const;

  bool operator==(const Slot &) const = default;
};

/// The kind of a block access; absent for any other op.
std::optional<Access> blockAccessOf(mlir::Operation *op);

/// The layout that the IR gives a value: by its type, its anchor or its temporary attribute.
Tiling writtenLayout(mlir::Value value);
/// Gives the result of an op that is no anchor its temporary attribute.
void writeTemporary(mlir::RewriterBase &rewriter, mlir::OpResult result, const Tiling &tiling);
/// Removes every `layout_operand_N` and `layout_result_N` below `root`.
void clearTemporaries(mlir::RewriterBase &rewriter, mlir::Operation *root);
/// Changes the layout in the type of one descriptor, and its shape if one is given.
void writeDescriptor(mlir::RewriterBase &rewriter, mlir::Value descriptor, const Tiling &tiling,
                     Extents shape = {});

/// What a loop or a branch hands on: values that are one and the same, and the operands that feed
/// them, among them a loop's init and its yield.
struct Carried {
  llvm::SmallVector<mlir::Value, 2> values;
  llvm::SmallVector<mlir::OpOperand *, 2> sources;
};
/// The group that `value` is in, and the one that `use` feeds. Empty where there is none.
Carried carriedWith(mlir::Value value);
Carried carriedFrom(mlir::OpOperand &use);
/// The descriptors that must have the type of this one.
llvm::SmallVector<mlir::Value> descriptorFamily(mlir::Value descriptor);

/// How many loops are around the definition of `value`.
int loopDepth(mlir::Value value);

} // namespace tilescope::xe
