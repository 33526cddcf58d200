// Where data enters and leaves a function. The input's signature says what the values are, and a
// step may pass them as tensors, as memrefs, or as the leaves of descriptors.
#pragma once

#include "core/engine/reference/Machine.h"
#include "core/numerics/Calling.h"

namespace tilescope::reference {

NumberType numberTypeOf(ElementType type);
ElementType elementTypeOf(NumberType type);
Cells cellsOf(const Tensor &tensor);

/// Values cross it as one list of cells, in which a tensor or a memref is a descriptor.
class Boundary {
public:
  /// Calls `unsupported` where the types cannot stand for the parameters.
  Boundary(Machine &machine, llvm::ArrayRef<Parameter> arguments, llvm::ArrayRef<Parameter> results,
           mlir::TypeRange passed, mlir::TypeRange returned);

  llvm::ArrayRef<Route> routes() const { return convention.routes; }

  /// Puts a value into memory where it belongs there. One without bytes is undefined.
  Cells give(const Parameter &parameter, const Tensor &contents, bool gaps = false);
  /// Reads a value off the front of `cells`.
  View take(const Parameter &parameter, llvm::ArrayRef<Cell> &cells);
  /// What the view holds. In exact arithmetic, floats come as f64.
  NamedTensor contentsOf(const View &view, const Parameter &parameter);

  Cells flatten(llvm::ArrayRef<Datum *> values, mlir::TypeRange types);
  void unflatten(llvm::ArrayRef<Cell> cells, llvm::ArrayRef<Datum *> values, mlir::TypeRange types);

private:
  Machine *machine;
  Convention convention;
};

} // namespace tilescope::reference
