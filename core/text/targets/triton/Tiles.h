// What Triton's types say of a tile.
#pragma once

#include "core/text/targets/triton/Encodings.h"

namespace tilescope::triton {

/// A tensor or a memory descriptor with a layout.
struct Tile {
  /// With its aliases spelled out, and as it is written.
  std::string attribute, written;
  Indices shape;
  int64_t elementBits = 16;
  /// Who holds it, or where it lies. One of several buffers is laid out, and of a slice, the whole.
  Layout layout;
  std::optional<SharedEncoding> shared;
  /// Whether it is a slice of `shape`.
  bool sliced = false;
  /// Why there is no layout, or empty.
  std::string problem;

  /// `#blocked1`, `A of #mma`, `a slice of #mma`, or without an alias `#ttg.linear`.
  std::string shortName() const;
  int64_t bytes() const;
};

/// The first among `attribute` and its parents that is no slice.
llvm::StringRef unsliced(llvm::StringRef attribute);

/// Absent for a type without a layout of Triton's.
std::optional<Tile> readTile(llvm::StringRef type, llvm::StringRef written);
Tile tileOf(llvm::StringRef attribute, const Indices &shape);

} // namespace tilescope::triton
