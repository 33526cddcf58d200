#pragma once

#include "core/model/Layout.h"

namespace tilescope {

/// What a `linalg.pack` does, or a `linalg.unpack` undoes.
struct Packing {
  struct Tile {
    uint32_t dimension = 0;
    /// Where the IR leaves it open, a size that fits the types.
    int64_t size = 1;
    /// Whether `size` is multiplied by vscale.
    bool scalable = false;
    bool dynamic = false;
    bool operator==(const Tile &) const = default;
    TILESCOPE_FIELDS(dimension, size, scalable, dynamic)
  };
  /// In the order of the packed tensor's inner dimensions.
  std::vector<Tile> tiles;
  /// The source dimension of each outer dimension; as many as the source has.
  std::vector<uint32_t> outerOrder;
  /// The name of the packed value.
  std::string name;
  bool operator==(const Packing &) const = default;
  TILESCOPE_FIELDS(tiles, outerOrder, name)
};

/// A tensor and what it is packed into, one packing after another.
struct PackChain {
  /// `A`, `B` or `C` where it is an operand of a contraction, else empty.
  std::string role;
  std::string name, elementType;
  /// 0 where the type has no fixed width.
  uint32_t elementBits = 0;
  /// For each of its dimensions, an index into the figure's.
  std::vector<uint32_t> dimensions;
  std::vector<Packing> packings;
  /// The padding value as the IR has it, or empty.
  std::string padding;
  bool operator==(const PackChain &) const = default;
  TILESCOPE_FIELDS(role, name, elementType, elementBits, dimensions, packings, padding)
};

/// What a packed tensor's rows are loaded into.
enum class Holder : uint8_t { None, Ymm, Zmm, AmxTile };

/// One packed tensor, or the operands A, B and C of a contraction.
struct PackFigure {
  static constexpr const char *kind = "pack";

  struct Dimension {
    /// `m`, `n` or `k` in a contraction, else its number.
    std::string name;
    /// Where the IR leaves it open, a size that fits the types.
    int64_t size = 1;
    bool dynamic = false;
    bool operator==(const Dimension &) const = default;
    TILESCOPE_FIELDS(name, size, dynamic)
  };
  std::vector<Dimension> dimensions;
  std::vector<PackChain> chains;
  /// False for a contraction whose body is not a multiply and an add.
  bool sumOfProducts = true;
  int64_t vscale = 1;
  Holder holder = Holder::None;
  /// Of a lone tensor: 0, 1 or 2 where its packed form is A, B or C of a contraction.
  std::optional<uint32_t> feeds;
  bool operator==(const PackFigure &) const = default;
  TILESCOPE_FIELDS(dimensions, chains, sumOfProducts, vscale, holder, feeds)
};

} // namespace tilescope
