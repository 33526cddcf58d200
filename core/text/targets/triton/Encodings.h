// Triton's layout attributes as layouts. Their text has its aliases spelled out.
#pragma once

#include "core/text/targets/AttributeFields.h"

namespace tilescope::triton {

using Bases = std::vector<Indices>;

/// Its axes are `warp`, `lane` and `register`, after `block` where there are several.
llvm::Expected<Layout> readDistributed(llvm::StringRef attribute, const Indices &shape);

struct SharedEncoding {
  /// As in a `SharedLayoutFigure`.
  Layout stored, plain;
  bool padded = false;
  /// Where the attribute states it, or 0.
  int64_t elementBits = 0;
};

bool isShared(llvm::StringRef attribute);
/// The rank that a shared layout states, or 0.
size_t rankOfShared(llvm::StringRef attribute);
llvm::Expected<SharedEncoding> readShared(llvm::StringRef attribute, const Indices &shape);

/// A shape of the right rank, for a layout that comes without one.
Indices exampleShape(llvm::StringRef attribute);

// What the two kinds share.

/// Refuses a shape that Triton does not allow.
llvm::Error checkShape(const Indices &shape);

/// How the blocks of a cluster split a tile.
struct Cluster {
  Cluster(AttributeFields &fields, size_t rank);
  /// What one block gets of `shape`.
  Indices partOf(Indices shape) const;
  Bases basesIn(const Indices &shape) const;

  /// In whole parts.
  Bases bases;
};

/// A basis that is 0 but along `dimension`.
Indices basisAlong(size_t rank, size_t dimension, int64_t step);

} // namespace tilescope::triton
