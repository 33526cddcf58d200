// Values that the threads of a GPU hold in their registers, or share in memory.
#pragma once

#include "core/model/Layout.h"

namespace tilescope {

struct ThreadLayoutFigure {
  static constexpr const char *kind = "thread-layout";
  std::string attribute;
  /// Its last three axes are the warp, under the target's name for it, `lane` and `register`. A
  /// `block` may come before them.
  Layout layout;
  TILESCOPE_FIELDS(attribute, layout)
};

/// A matrix product of a whole block, or a batch of them.
struct BlockDotFigure {
  static constexpr const char *kind = "block-dot";
  /// A, B and C. One that is read from shared memory has an `offset` in place of owners.
  std::vector<Layout> operands;
  TILESCOPE_FIELDS(operands)
};

struct SharedLayoutFigure {
  static constexpr const char *kind = "shared-layout";
  /// A copy between this memory and registers.
  struct Access {
    std::string title;
    /// As in a `ThreadLayoutFigure`. It may leave elements out.
    Layout registers;
    /// Where in the tile the slice that it copies begins. Empty for the corner.
    Indices origin;
    /// Whether it copies a slice whose place the IR does not give.
    bool adrift = false;
    /// The range of what limits a lane's vector, in bytes, beyond the two layouts.
    int64_t leastBytes = 16, mostBytes = 16;
    bool operator==(const Access &) const = default;
    TILESCOPE_FIELDS(title, registers, origin, adrift, leastBytes, mostBytes)
  };

  std::string attribute;
  /// The last axis is `offset`, in elements. `plain` is the same without swizzle or padding.
  Layout stored, plain;
  /// What sets the two apart: `swizzle` or `padding`.
  std::string remedy;
  int64_t elementBits = 16;
  std::vector<Access> accesses;
  TILESCOPE_FIELDS(attribute, stored, plain, remedy, elementBits, accesses)
};

} // namespace tilescope
