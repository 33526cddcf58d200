#pragma once

#include "passes/xegpu/Propagation.h"

namespace tilescope::xe {

/// Rebuilds a function so that each vector becomes one or more others. It takes the vectors through
/// loops and branches, and leaves every other op that has one to a subclass.
class Rebuilder {
public:
  Rebuilder(mlir::RewriterBase &rewriter, const Propagation &layouts)
      : rewriter(rewriter), layouts(layouts) {}
  virtual ~Rebuilder() = default;

  /// On failure it has emitted the reason, and the function is not to be used.
  mlir::LogicalResult run(mlir::FunctionOpInterface function);

protected:
  using Parts = llvm::SmallVector<mlir::Value>;

  /// Makes new ops before `op`, which is erased later. It must `bind` each vector that `op` gives,
  /// and replace the uses of its other results.
  virtual llvm::Error rebuild(mlir::Operation *op) = 0;
  virtual llvm::SmallVector<mlir::Type> partTypes(mlir::Value vector, const Tiling &tiling) = 0;
  /// The parts of a vector in the given layout, whichever it has.
  virtual llvm::Expected<Parts> partsAs(mlir::Value vector, const Tiling &tiling) = 0;
  /// The parts of a vector that every owner holds whole.
  virtual Parts partsOfWhole(mlir::Value vector) { return {vector}; }

  struct Bound {
    Parts parts;
    /// Empty where every owner holds all of it.
    Tiling tiling;
  };
  void bind(mlir::Value vector, Parts parts, Tiling tiling) {
    bound[vector] = {std::move(parts), std::move(tiling)};
  }
  /// What propagation gave a value, a use or a slot, or empty.
  Tiling layoutOf(mlir::Value value) const;
  Tiling layoutOf(mlir::OpOperand &use) const;
  Tiling layoutOf(Slot slot) const;

  /// A copy of `op` on other operands. Its vector results get `shape`, and it has no layouts.
  mlir::Operation *copy(mlir::Operation *op, mlir::ValueRange operands, Extents shape);
  /// Moves the offsets of a block or matrix access. `by` is for its last dimensions.
  void shift(mlir::Operation *access, mlir::ValueRange by);
  mlir::Value number(mlir::Location location, int64_t value);

  mlir::RewriterBase &rewriter;
  const Propagation &layouts;
  llvm::DenseMap<mlir::Value, Bound> bound;

private:
  mlir::LogicalResult rebuildRegions(mlir::Operation *op);
  llvm::Expected<Parts> carriedOperands(mlir::Operation *op);
  llvm::Expected<mlir::Operation *> rebuildStructure(mlir::Operation *op);

  std::vector<mlir::Operation *> oldOps;
  std::vector<mlir::BlockArgument> oldArguments;
};

} // namespace tilescope::xe
