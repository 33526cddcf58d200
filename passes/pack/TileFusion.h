#pragma once

#include "passes/common/Contraction.h"
#include "passes/pack/Indices.h"

#include "mlir/IR/IRMapping.h"

namespace tilescope {

/// An offset and a size for each dimension of a tensor, or for each loop of an op.
struct Box {
  Indices offsets, sizes;
  /// The box whose dimension `i` is this one's `dims[i]`.
  Box pick(llvm::ArrayRef<unsigned> dims) const;
};

/// Slices `tensor`, and drops the unit dimensions that `keep` refuses.
mlir::Value sliceOf(const IndexBuilder &index, mlir::Value tensor, const Box &box,
                    llvm::function_ref<bool(unsigned dim)> keep = nullptr);

/// The ops around a matmul's result that can be done a register tile at a time: what initialises
/// it, the pack and unpack of its column panels, and the elementwise ops that follow.
class TileFusion {
public:
  /// `tileLoops` are the loops that a tile spans: the row loop, if any, and the column loop.
  TileFusion(const Matmul &matmul, llvm::ArrayRef<unsigned> tileLoops, int64_t columns);

  /// The last op of the chain, which the loops replace.
  mlir::Operation *last() const { return chain.back(); }
  /// The tensor that the loops write into.
  mlir::Value createDestination(const IndexBuilder &index);
  /// The destination's columns, if the last panel may overhang them.
  std::optional<mlir::OpFoldResult> overhungColumns() const;
  /// The part of the destination that a box of the matmul's loops computes. Unless the box, which
  /// starts at `origin` plus its offsets, is known to be `whole`, it stops at the destination's
  /// end.
  Box resultBox(const IndexBuilder &index, const Box &loops, const Indices &origin,
                bool whole = false) const;

  /// Computes the tile `loops` of the block at `origin` and inserts it into `block`. `multiply`
  /// takes the tile's initial values and returns the sums.
  mlir::Value computeTile(const IndexBuilder &index, const Box &loops, const Indices &origin,
                          bool whole, mlir::Value block,
                          llvm::function_ref<mlir::Value(mlir::Value)> multiply);

private:
  struct Tile;
  mlir::Value tileOf(Tile &tile, mlir::Value tensor, mlir::AffineMap map) const;
  mlir::Value cloneOnTile(Tile &tile, mlir::linalg::LinalgOp op) const;

  /// From the matmul to the last op that joins it.
  llvm::SmallVector<mlir::Operation *> chain;
  mlir::Value init;
  /// The matmul's loop for each dimension of the destination, and the dimensions that a tile spans.
  llvm::SmallVector<unsigned> resultLoops, tileDims;
  unsigned columnLoop;
  int64_t columns;
  /// The dimension that was packed into panels, where that pack is fused.
  std::optional<unsigned> panelDim;
  bool overhangs = false;
  /// Whether the loops update `init` itself.
  bool inPlace = false;
  Indices resultSizes;
};

} // namespace tilescope
