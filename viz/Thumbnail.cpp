#include "viz/Thumbnail.h"

#include "viz/LayoutGrid.h"

#include "llvm/Support/MathExtras.h"

namespace tilescope::viz {

Thumbnail thumbnailOf(const Layout &layout, const std::string &axis) {
  constexpr int64_t mostCells = 8;
  Indices block = layout.blockOf({axis}), counts;
  for (auto [size, blockSize] : llvm::zip(layout.shape(), block))
    counts.push_back(llvm::divideCeilSigned(size, blockSize));
  Folding folding = Folding::plain(counts);
  Thumbnail thumbnail{static_cast<int>(std::min(folding.rows(), mostCells)),
                      static_cast<int>(std::min(folding.columns(), mostCells))};
  std::optional<size_t> place = layout.axisNamed(axis);
  for (int row = 0; row < thumbnail.rows; ++row)
    for (int column = 0; column < thumbnail.columns; ++column) {
      Indices element = folding.indexAt(row, column);
      for (auto [index, blockSize] : llvm::zip(element, block))
        index *= blockSize;
      std::optional<Indices> owner = layout.firstOwnerOf(element);
      thumbnail.cells.push_back(owner && place ? ownerColor(layout.axes()[*place], (*owner)[*place])
                                               : Color::Padding);
    }
  return thumbnail;
}

} // namespace tilescope::viz
