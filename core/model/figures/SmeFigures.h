// The figures about SME. Sizes that are scalable are given for the shortest vector, 128 bits, so
// that a picture can be drawn at any length.
#pragma once

#include "core/base/Fields.h"

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tilescope {

/// `ZA1.S`.
inline std::string zaTileName(int64_t elementBytes, int64_t tile) {
  return "ZA" + std::to_string(tile) + "." + "BHSDQ"[std::countr_zero(uint64_t(elementBytes))];
}

/// Where a tile lies in the ZA array, and which tiles share its bytes.
struct ZaFigure {
  static constexpr const char *kind = "za";

  uint32_t svlBits = 512;
  int64_t elementBytes = 4;
  /// Absent before allocation, and for a tile that spills.
  std::optional<int64_t> tile;
  bool vertical = false;
  /// What the op does with the tile, or empty.
  std::string caption;
  TILESCOPE_FIELDS(svlBits, elementBytes, tile, vertical, caption)
};

/// A tile that is transposed by reading memory into its vertical slices.
struct TileTransposeFigure {
  static constexpr const char *kind = "tile-transpose";

  uint32_t svlBits = 512;
  int64_t elementBytes = 4;
  /// The tile that is stored first, or empty where the data is in memory already.
  std::string stored;
  std::string memory, loaded;
  uint32_t storeLine = 0, loadLine = 0;
  TILESCOPE_FIELDS(svlBits, elementBytes, stored, memory, loaded, storeLine, loadLine)
};

/// A vector that takes several tiles.
struct TileSplitFigure {
  static constexpr const char *kind = "tile-split";

  uint32_t svlBits = 512;
  int64_t elementBytes = 4;
  int64_t tileRows = 1, tileColumns = 1;
  std::string type;
  TILESCOPE_FIELDS(svlBits, elementBytes, tileRows, tileColumns, type)
};

struct OuterProductFigure {
  static constexpr const char *kind = "outer-product";

  /// How many of the first lanes are active: `fixed + scaled * vscale`.
  struct Bound {
    int64_t fixed = 0, scaled = 0;
    TILESCOPE_FIELDS(fixed, scaled)
  };
  struct Side {
    std::string value;
    /// The vectors that were interleaved to make it, where they are known.
    std::vector<std::string> parts;
    /// The mask's name, or empty.
    std::string mask;
    /// One for each part, or one for all the lanes; none where they are not constants.
    std::vector<Bound> bounds;
    /// What the read that made it puts in inactive lanes, or empty.
    std::string padding;
    TILESCOPE_FIELDS(value, parts, mask, bounds, padding)
  };
  struct Member {
    uint32_t printedLine = 0;
    std::string text;
    TILESCOPE_FIELDS(printedLine, text)
  };

  uint32_t svlBits = 512;
  /// Of the result.
  int64_t rows = 4, columns = 4;
  int64_t ways = 1;
  bool subtracts = false;
  /// The instruction and its types, in a sentence.
  std::string caption;
  Side lhs, rhs;
  std::string result;
  /// Whether it fuses or why not, and the ops that take part.
  std::string fusion;
  bool fusionFails = false;
  std::vector<Member> members;
  TILESCOPE_FIELDS(svlBits, rows, columns, ways, subtracts, caption, lhs, rhs, result, fusion,
                   fusionFails, members)
};

/// A function's modes, and what it needs of the machine and of the libraries.
struct SmeModeFigure {
  static constexpr const char *kind = "sme-mode";

  struct Row {
    std::string name, meaning;
    uint32_t printedLine = 0;
    /// Whether the function cannot run as it stands.
    bool lacking = false;
    TILESCOPE_FIELDS(name, meaning, printedLine, lacking)
  };
  std::string function;
  Row streaming, za;
  std::vector<Row> features, routines;
  TILESCOPE_FIELDS(function, streaming, za, features, routines)
};

} // namespace tilescope
