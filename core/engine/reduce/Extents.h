#pragma once

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"
#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace tilescope {

/// The dimensions of a module's values, in groups that its ops need to be equally long. It holds
/// for one change.
class Extents {
public:
  explicit Extents(mlir::ModuleOp module);

  /// The extent of each group, or a negative number where it is dynamic.
  llvm::ArrayRef<int64_t> groups() const { return extents; }
  /// Gives some groups new extents. Those that are computed from them follow, as a convolution's
  /// input does its output.
  void resize(std::map<unsigned, int64_t> wanted);
  /// Takes a group of extent 1 out of all the types that have it.
  void drop(unsigned group);

private:
  llvm::SmallVector<mlir::Value> shapedValuesOf(mlir::Operation *op) const;
  void tieAll(mlir::Value a, mlir::Value b);
  void tieEqual(llvm::ArrayRef<mlir::Value> values);
  void tieThrough(mlir::Operation *op);
  unsigned groupOf(mlir::Value value, size_t dim) const {
    return ties[firstAxis.lookup(value) + dim];
  }
  void derive(mlir::Operation *op, std::map<unsigned, int64_t> &wanted) const;
  /// Gives each value the shape that `shapeOf` says, and has attributes and functions follow.
  void reshape(llvm::function_ref<llvm::SmallVector<int64_t>(mlir::Value)> shapeOf);

  mlir::ModuleOp module;
  /// The dimensions of all ranked values are numbered through.
  llvm::MapVector<mlir::Value, unsigned> firstAxis;
  llvm::IntEqClasses ties;
  std::vector<int64_t> extents;
};

} // namespace tilescope
