// The figures about x86 kernels: tiles and lanes.
#pragma once

#include "core/base/Fields.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

/// One AMX tile, or the A, B and C of a multiply.
struct AmxTileFigure {
  static constexpr const char *kind = "amx-tile";
  static constexpr int64_t mostRows = 16, rowBytes = 64, registers = 8;

  struct Tile {
    std::string value, element;
    int64_t rows = 0, columns = 0, elementBytes = 1;
    TILESCOPE_FIELDS(value, element, rows, columns, elementBytes)
  };
  std::vector<Tile> tiles;
  /// Of a multiply: `tdpbf16ps`.
  std::string instruction;
  TILESCOPE_FIELDS(tiles, instruction)
};

/// An instruction that adds a short dot product to each lane of a register.
struct DotFigure {
  static constexpr const char *kind = "dot";

  std::string instruction;
  /// The element types.
  std::string inputs, sums;
  /// How many inputs fill a lane.
  int64_t group = 2;
  int64_t lanes = 16;
  TILESCOPE_FIELDS(instruction, inputs, sums, group, lanes)
};

/// Where shuffles move each lane.
struct ShuffleFigure {
  static constexpr const char *kind = "shuffle";

  struct Lane {
    /// What the lane holds: its number, or in a flat pair a column of the matrix.
    int64_t label = 0;
    /// Decides its colour.
    int64_t group = 0;
    TILESCOPE_FIELDS(label, group)
  };
  struct Source {
    std::string name;
    std::vector<Lane> lanes;
    TILESCOPE_FIELDS(name, lanes)
  };
  struct Result {
    std::string name;
    uint32_t printedLine = 0;
    /// Indices into the sources side by side; -1 is poison.
    std::vector<int64_t> mask;
    TILESCOPE_FIELDS(name, printedLine, mask)
  };
  /// The shuffles that share two sources.
  struct Diagram {
    std::string title;
    std::vector<Source> sources;
    std::vector<Result> results;
    /// The label that each lane of the results ought to have, or empty.
    std::vector<int64_t> wanted;
    TILESCOPE_FIELDS(title, sources, results, wanted)
  };

  std::vector<Diagram> diagrams;
  /// Whether labels are columns, and so mean the same in all diagrams.
  bool flatPair = false;
  TILESCOPE_FIELDS(diagrams, flatPair)
};

} // namespace tilescope
