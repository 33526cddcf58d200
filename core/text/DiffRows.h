#pragma once

#include "core/text/Diff.h"

namespace tilescope {

/// How two texts are shown: the later one with its new lines marked, both in one column, or two.
enum class DiffMode : uint8_t { After, Inline, SideBySide };

/// The rows on which a diff is shown, found by bisection. Rows count from 0.
class DiffRows {
public:
  /// A line of each text, or 0.
  struct Row {
    uint32_t before = 0, after = 0;
    bool changed = false;
  };

  /// `diff` must outlive this.
  DiffRows(const LineDiff &diff, uint32_t afterLines, DiffMode mode);

  int64_t size() const { return rowCount; }
  Row at(int64_t row) const;
  /// The row of a line of the later text.
  int64_t rowOf(uint32_t afterLine) const;
  /// The first row of each hunk.
  llvm::ArrayRef<int64_t> hunkRows() const { return firstRows; }
  int64_t rowsIn(const Hunk &hunk) const;

private:
  llvm::ArrayRef<Hunk> hunks;
  DiffMode mode;
  std::vector<int64_t> firstRows;
  int64_t rowCount;
};

} // namespace tilescope
