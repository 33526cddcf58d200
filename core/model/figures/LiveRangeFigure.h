#pragma once

#include "core/base/Fields.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// Which values are alive in which registers: a row for each op that matters, a column for each
/// register, and a bar for each value.
struct LiveRangeFigure {
  static constexpr const char *kind = "live-ranges";

  struct Row {
    uint32_t printedLine = 0;
    std::string text;
    /// How many loops are around it.
    uint32_t depth = 0;
    TILESCOPE_FIELDS(printedLine, text, depth)
  };
  struct Range {
    std::string value;
    /// The tooltip.
    std::string description;
    uint32_t firstRow = 0, lastRow = 0;
    /// The columns that it takes. Those past the last register mean that it does not fit.
    std::vector<uint32_t> columns;
    /// The rows that read or write it.
    std::vector<uint32_t> uses;
    /// An index into `legend`.
    uint32_t category = 0;
    /// For a range that does not fit, the ranges that hold the registers meanwhile.
    std::vector<uint32_t> forcedBy;
    TILESCOPE_FIELDS(value, description, firstRow, lastRow, columns, uses, category, forcedBy)
  };

  std::string summary;
  std::vector<std::string> registers;
  std::vector<std::string> legend;
  /// How many of the first categories are A, B and C.
  uint32_t operands = 0;
  std::vector<Row> rows;
  std::vector<Range> ranges;
  TILESCOPE_FIELDS(summary, registers, legend, operands, rows, ranges)
};

} // namespace tilescope
