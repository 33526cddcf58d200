#pragma once

#include "passes/pack/Indices.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace tilescope {

/// A part of a register tile that one vector holds. A piece of one row is a 1-D vector.
struct Piece {
  int64_t row, column;
  llvm::SmallVector<int64_t> shape;

  int64_t rows() const { return shape.size() > 1 ? shape.front() : 1; }
  int64_t columns() const { return shape.back(); }
  /// Its position in a tile of that rank.
  llvm::SmallVector<int64_t> position(size_t rank) const {
    return rank > 1 ? llvm::SmallVector<int64_t>{row, column} : llvm::SmallVector<int64_t>{column};
  }
};

/// Reads and writes one piece of a tile. A read looks through padding and elementwise ops, and does
/// their work on vectors.
struct PieceBuilder {
  IndexBuilder index;
  const Piece &piece;
  /// The piece of each tile that is in registers already.
  mlir::IRMapping known = {};

  /// `map` indexes `tensor`, which may be a scalar, from the tile's dimensions.
  mlir::Value read(mlir::Value tensor, mlir::AffineMap map);
  mlir::Value write(mlir::Value vector, mlir::Value tensor, mlir::AffineMap identity) const;

private:
  mlir::VectorType typeOf(mlir::Type element) const;
  llvm::SmallVector<mlir::Value> indices(mlir::AffineMap map) const;
  llvm::SmallVector<bool> inBounds(mlir::Value tensor, mlir::AffineMap map) const;
  mlir::Value compute(mlir::linalg::LinalgOp op);
};

} // namespace tilescope
