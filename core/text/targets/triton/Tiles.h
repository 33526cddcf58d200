// What Triton's types say of a tile, and what it takes to move one.
#pragma once

#include "core/model/Conflict.h"
#include "core/model/Conversion.h"
#include "core/model/figures/ThreadFigures.h"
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
  /// Why there is no layout, or empty.
  std::string problem;

  /// `#blocked1`, or for an attribute without an alias `#ttg.dot_op`.
  std::string shortName() const;
  int64_t bytes() const;
};

/// Absent for a type without a layout of Triton's.
std::optional<Tile> readTile(llvm::StringRef type, llvm::StringRef written);
Tile tileOf(llvm::StringRef attribute, const Indices &shape);

/// Of a conversion whose farthest move is on `axis`, or that has none.
ConversionCost costOn(llvm::StringRef axis);
/// The least that handing `from` to the owners of `to` takes. Both are in registers, of one shape.
ConversionCost costOf(const Tile &from, const Tile &to);
/// The same as a note, without its place. `staged` says that the compiler has set memory aside.
Conflict describeConversion(const Tile &from, const Tile &to, bool staged = false);

/// A note, without its place, where moving `registers` to or from `memory` has bank conflicts.
std::optional<Conflict> describeBanks(const Tile &registers, const Tile &memory);

/// After `accesses` come a walk down a column and one along a row.
SharedLayoutFigure sharedFigure(const Tile &memory, std::vector<SharedLayoutFigure::Access> accesses);

} // namespace tilescope::triton
