// What it takes to move a tile: to other owners, or to and from shared memory.
#pragma once

#include "core/model/Conflict.h"
#include "core/model/Conversion.h"
#include "core/model/figures/ThreadFigures.h"
#include "core/text/targets/triton/Tiles.h"

namespace tilescope::triton {

/// Of a conversion whose farthest move is on `axis`, or that has none.
ConversionCost costOn(llvm::StringRef axis);
/// The least that handing `from` to the owners of `to` takes. Both are in registers, of one shape.
ConversionCost costOf(const Tile &from, const Tile &to);
/// The same as a note, without its place. `staged` says that the compiler has set memory aside.
Conflict describeConversion(const Tile &from, const Tile &to, bool staged = false);

/// A note, without its place, where moving `registers` to or from `memory` has bank conflicts.
std::optional<Conflict> describeBanks(const SharedLayoutFigure::Access &access,
                                      const Tile &registers, const Tile &memory);

/// After `accesses` come a walk down a column and one along a row.
SharedLayoutFigure sharedFigure(const Tile &memory,
                                std::vector<SharedLayoutFigure::Access> accesses);

} // namespace tilescope::triton
