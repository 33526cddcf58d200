#pragma once

#include "core/model/Verdict.h"
#include "viz/Picture.h"

#include <cmath>

namespace tilescope::viz {

/// The last two dimensions of a tensor, at the indices that a view has chosen for the others.
struct Slice {
  Slice(const Tensor &tensor, const View &view);

  /// The control that chooses the index of a dimension.
  static std::string controlName(size_t dimension) { return "index-" + std::to_string(dimension); }

  int64_t offsetOf(int64_t row, int64_t column) const { return start + row * columns + column; }
  bool contains(int64_t offset) const { return offset >= start && offset < start + rows * columns; }
  /// {row, column}, as in a hit.
  Indices cellOf(int64_t offset) const {
    return {(offset - start) / columns, (offset - start) % columns};
  }

  int64_t rows = 1, columns = 1, start = 0;
};

/// Tells in constant time whether a patch of a slice has a wrong element, so that a single one
/// still shows when thousands of cells share a pixel.
class WrongCounts {
public:
  WrongCounts(const Slice &slice, llvm::ArrayRef<ElementVerdict> verdicts);
  bool anyIn(int64_t row, int64_t column, int64_t span) const;

  Slice slice;

private:
  /// For each corner between cells, how many wrong elements lie above it and to its left.
  std::vector<uint32_t> sums;
};

/// Colours for the values of some tensors: diverging about 0 where they have both signs.
class ValueScale {
public:
  void include(const Tensor &tensor);
  Color colorOf(double value) const;
  /// Draws the colours between the least and the greatest value.
  void paint(Scene &scene, Point left) const;

private:
  double least = INFINITY, greatest = -INFINITY;
  bool anyNotFinite = false;
};

} // namespace tilescope::viz
