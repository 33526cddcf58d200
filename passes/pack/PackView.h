#pragma once

#include "passes/pack/Elementwise.h"
#include "passes/pack/Indices.h"

#include "llvm/ADT/SmallBitVector.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tilescope {

/// Whether `pack` only groups the elements of each row, and so leaves them where they are.
bool onlyGroupsRows(mlir::linalg::PackOp pack);

/// Where each element of a packed tensor lies in the plain one. A matrix packed into panels of 64
/// columns and then into VNNI pairs has the axes
///
///     {dim 1, stride 64}, {dim 0, stride 2}, {dim 1, stride 1}, {dim 0, stride 1}
///
/// so that packed[p][k][n][v] is plain[2 * k + v][64 * p + n]. The two packs can then be one copy.
struct PackView {
  struct Axis {
    unsigned dim;
    int64_t stride;
    /// May be `ShapedType::kDynamic`.
    int64_t size;
  };
  mlir::TypedValue<mlir::RankedTensorType> plain;
  llvm::SmallVector<Axis> axes;
  llvm::SmallBitVector overhanging;
  /// What lies past the plain tensor's end. May be null.
  mlir::Value padding;
  /// If set, each plain element is first combined with it by exclusive or.
  mlir::IntegerAttr flip;
  /// If set, each plain element is extended. Any padding is then zero.
  std::optional<Extension> extension;

  /// Looks through the packs that feed only `pack`. Absent where a tile size is dynamic.
  static std::optional<PackView> of(mlir::linalg::PackOp pack);
  static std::optional<PackView> of(mlir::linalg::UnPackOp unpack);

  /// The type of the packed elements.
  mlir::Type element() const {
    return extension ? extension->element : plain.getType().getElementType();
  }
  /// Whether some packed position may lie past the end of the plain dimension.
  bool overhangs(unsigned dim) const { return overhanging[dim]; }
  /// 2 or 4 if the last axis is a VNNI group that cuts across the axis before it, or else 1.
  int64_t group() const;
  /// The innermost axis apart from the group.
  unsigned columnAxis() const { return axes.size() - (group() > 1 ? 2 : 1); }
  /// Whether the column axis runs along the plain tensor's rows.
  bool keepsRows() const;

  Indices plainIndices(const IndexBuilder &index, llvm::ArrayRef<mlir::OpFoldResult> packed) const;
  /// Reads `length` elements of each plain row that starts `at`, in ascending order. `mayOverrun`
  /// is for a read that may pass the row's end although the view does not.
  llvm::SmallVector<mlir::Value> readRows(const IndexBuilder &index, llvm::ArrayRef<Indices> at,
                                          int64_t length, bool mayOverrun) const;
  /// Writes the 1-D `row` into `tensor`, which is shaped like the plain one.
  mlir::Value writeRow(const IndexBuilder &index, mlir::Value row, mlir::Value tensor,
                       llvm::ArrayRef<mlir::OpFoldResult> at) const;
  /// The `columns * group()` packed elements from `packed` on, as a 1-D vector. Needs
  /// `keepsRows()`.
  mlir::Value readPacked(const IndexBuilder &index, llvm::ArrayRef<mlir::OpFoldResult> packed,
                         int64_t columns, bool mayOverrun = false) const;
};

} // namespace tilescope
