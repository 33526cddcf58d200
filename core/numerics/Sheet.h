// A buffer as rows and columns. A matrix is shown as it is. A packed one has its blocks side by
// side: of 4x2x16x32 elements, each 16x32 is a block, and there are 4 rows of 2 blocks.
#pragma once

#include "core/model/NestFrame.h"

#include "llvm/ADT/BitVector.h"

namespace tilescope {

class Sheet {
public:
  explicit Sheet(const BufferTraffic &buffer);

  int64_t rows() const { return blockRows * blocksDown; }
  int64_t columns() const { return blockColumns * blocksAcross; }
  int64_t cells() const { return rows() * columns(); }

  /// The rectangle that has two elements at its corners. Elements count in the order of memory.
  CellRect between(int64_t first, int64_t last) const;
  /// Rectangles that cover just the marked elements. Where that takes thousands, they are fewer and
  /// cover their neighbours too.
  std::vector<CellRect> cover(const llvm::BitVector &marks) const;

private:
  CellRect cellOf(int64_t element) const;

  int64_t blockRows = 1, blockColumns = 1, blocksDown = 1, blocksAcross = 1;
  /// Whether the next block in memory lies below, and not to the right.
  bool runsDown = false;
};

} // namespace tilescope
