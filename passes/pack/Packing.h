#pragma once

#include "passes/common/Contraction.h"

namespace tilescope {

/// Splits a loop into an outer loop over blocks, which keeps its number, and a new inner loop.
struct Split {
  unsigned loop;
  mlir::OpFoldResult size;
};

/// The layout of one packed operand. Each list names loops of the op before packing.
struct OperandOrder {
  /// These go last among the outer dimensions, in this order. The rest keep their order.
  llvm::SmallVector<unsigned> lastOuter;
  /// The order of the block's dimensions. Empty for the order of the splits.
  llvm::SmallVector<unsigned> inner;
};

/// Whether blocks of `size` may reach past the end of `loop`.
bool needsPadding(const Contraction &contraction, unsigned loop, std::optional<int64_t> size);

/// Fails where zeros after the end of `loop` could change the result.
llvm::Error checkPaddingIsNeutral(const Contraction &contraction, unsigned loop);

/// Replaces the op with packs of the operands that the splits touch, a generic op on the packed
/// operands, and an unpack if the result was packed. Pads with zeros where blocks do not divide.
/// `loopOrder` lists the old loops in their new order, or is empty to keep it.
void packContraction(mlir::RewriterBase &rewriter, const Contraction &contraction,
                     llvm::ArrayRef<Split> splits, const OperandOrder &lhs, const OperandOrder &rhs,
                     llvm::ArrayRef<unsigned> loopOrder = {});

} // namespace tilescope
