// What the meanings of several dialects have in common.
#pragma once

#include "core/engine/reference/Formula.h"
#include "core/engine/reference/Machine.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

namespace tilescope::reference {

/// The indices or bounds that an op gives as a map of some operands.
class Indices {
public:
  /// Without a map, they are the operands.
  Indices(Machine &machine, mlir::ValueRange operands, mlir::AffineMap map = {});
  /// The result lasts until the next call.
  llvm::ArrayRef<int64_t> operator()();

private:
  Machine *machine;
  Slots operands;
  std::optional<Formula> formula;
  Extents given, results;
};

/// Hardware decides the bits of a NaN, so a float that is one is in doubt once they are read.
inline Cell withOpenNan(const Machine &machine, Cell cell, NumberType type) {
  bool open = machine.options.margins && type.isFloat() && std::isnan(cell.real());
  return open ? cell.doubted(State::Unstable) : cell;
}

/// Runs `body` for each point of a box, as iterations that may not depend on each other.
void runInParallel(Machine &machine, Code &body, llvm::ArrayRef<int64_t> lower,
                   llvm::ArrayRef<int64_t> upper, llvm::ArrayRef<int64_t> steps,
                   llvm::function_ref<void()> afterEach);

/// The part of `whole` that an op's offsets, sizes and strides give.
View sliceOf(Machine &machine, mlir::OffsetSizeAndStrideOpInterface op, const View &whole);

/// An action that loads or stores the element of a memref at `indices()`.
Action loadElement(Machine &machine, mlir::Value memref, mlir::Value result, Indices indices);
Action storeElement(Machine &machine, mlir::Value memref, mlir::Value value, Indices indices);
/// The same for a vector of elements from `indices` on, as `vector.load` and `vector.store` do.
void loadVector(Machine &machine, const View &memref, llvm::ArrayRef<int64_t> indices,
                llvm::ArrayRef<int64_t> shape, Cells &result);
/// The same for `count` elements of a buffer, one after the other.
void loadRow(Machine &machine, Buffer &buffer, int64_t offset, int64_t count, Cells &result);
void storeVector(Machine &machine, const View &memref, llvm::ArrayRef<int64_t> indices,
                 llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<Cell> value);

/// A fresh buffer for a memref of `type` with these sizes.
Datum allocateMemRef(Machine &machine, mlir::MemRefType type, llvm::ArrayRef<int64_t> sizes,
                     Buffer::Kind kind);

/// The type of all of the cells of a value in LLVM's dialect, where they lie one after the other
/// in memory.
NumberType storedType(mlir::Type type);

/// The mask of the `vector.mask` that holds `op`, or null.
const Datum *enclosingMask(Machine &machine, mlir::Operation *op);
/// For each dimension of `op`'s vector, which has `shape`: how far a step along it moves in the
/// mask.
Extents maskStridesOf(mlir::Operation *op, llvm::ArrayRef<int64_t> shape);

/// Where a lane of a rearranged vector comes from. A negative `lane` is poison.
struct Source {
  unsigned operand;
  int64_t lane;
};
/// An action that fills each lane of `result` from the operand and lane that `sourceOf` gives.
Action rearrange(Machine &machine, mlir::ValueRange operands, mlir::Value result,
                 llvm::function_ref<Source(llvm::ArrayRef<int64_t>)> sourceOf);
/// `vector.shuffle`, which LLVM's dialect has too.
Action shuffle(Machine &machine, mlir::Operation *op, llvm::ArrayRef<int64_t> picks);

} // namespace tilescope::reference
