#pragma once

#include "mlir/IR/AffineMap.h"

namespace tilescope {

/// The loop that indexes each dimension of an operand, whose map is a projected permutation.
inline llvm::SmallVector<unsigned> loopsIn(mlir::AffineMap map) {
  return llvm::map_to_vector(llvm::seq(map.getNumResults()),
                             [&](unsigned dim) { return map.getDimPosition(dim); });
}

/// Where `loop` stands among `loops`, which hold it.
unsigned positionOf(int64_t loop, const auto &loops) {
  return llvm::find(loops, loop) - loops.begin();
}

/// The map that picks the loops `to` out of the loops `from`.
inline mlir::AffineMap mapOnto(llvm::ArrayRef<unsigned> from, llvm::ArrayRef<unsigned> to,
                               mlir::MLIRContext *context) {
  auto positions = llvm::map_to_vector(to, [&](unsigned loop) { return positionOf(loop, from); });
  return mlir::AffineMap::getMultiDimMapWithTargets(from.size(), positions, context);
}

/// The loops of a contraction, grouped by the operands that they index. A block-packed matmul in
/// VNNI layout has two m, two n and three k loops. A loop of fewer than two operands has no role.
struct LoopRoles {
  /// Outermost first: k as lhs orders them, the others as the result does.
  llvm::SmallVector<unsigned> batch, m, n, k;

  LoopRoles(mlir::AffineMap lhs, mlir::AffineMap rhs, mlir::AffineMap result) {
    for (unsigned loop : loopsIn(result)) {
      if (lhs.isFunctionOfDim(loop))
        (rhs.isFunctionOfDim(loop) ? batch : m).push_back(loop);
      else if (rhs.isFunctionOfDim(loop))
        n.push_back(loop);
    }
    for (unsigned loop : loopsIn(lhs))
      if (rhs.isFunctionOfDim(loop) && !result.isFunctionOfDim(loop))
        k.push_back(loop);
  }
};

} // namespace tilescope
