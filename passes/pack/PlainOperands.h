// A kernel may read the matrix behind a pack in place of the packed copy, which then is never made.
#pragma once

#include "passes/common/Contraction.h"
#include "passes/pack/PackView.h"

namespace tilescope {

/// A tile that is sliced out of a pack's result.
struct PackedTile {
  mlir::linalg::PackOp pack;
  /// From the tile outwards.
  llvm::SmallVector<mlir::tensor::ExtractSliceOp> slices;

  static std::optional<PackedTile> of(mlir::Value tile);
  /// Where the tile's element `at` lies in the pack's result.
  Indices inPack(const IndexBuilder &index, Indices at) const;
};

/// A tile of rhs whose rows are interleaved in registers as they are read.
struct PlainRhs {
  PackedTile tile;
  PackView view;

  static std::optional<PlainRhs> of(const Matmul &matmul);
  /// The VNNI groups of `columns` columns from `at` on, as a 1-D vector.
  mlir::Value read(const IndexBuilder &index, const Indices &at, int64_t columns) const;
};

/// A tile of lhs that was packed only to pad K to a whole number of VNNI groups.
struct PlainLhs {
  PackedTile tile;

  static std::optional<PlainLhs> of(const Matmul &matmul);
  /// How many groups need no padding.
  mlir::OpFoldResult wholeGroups(const IndexBuilder &index) const;
  /// The group at `at`, as a 1-D vector.
  mlir::Value read(const IndexBuilder &index, const Indices &at, bool isWhole) const;
};

} // namespace tilescope
