// Packed dot products on a B that is not packed in memory. Two contractions that share A and take
// neighbouring columns of B can interleave B's rows in registers:
//
//     row 0   a0 a1 a2 ... a31         low    a0 b0  a1 b1  a2 b2  a3 b3  a8 b8 ...
//     row 1   b0 b1 b2 ... b31   ->    high   a4 b4  a5 b5  a6 b6  a7 b7  a12 b12 ...
//
// That deals the columns out to the two accumulators in another order, so the accumulators are
// shuffled once after they are read and shuffled back once before they are written.
#pragma once

#include "mlir/IR/PatternMatch.h"

#include <functional>

namespace tilescope {

/// Whether the target has a dot product of bf16 or i8 `element`s into that many 32-bit lanes.
using HasDot = std::function<bool(mlir::Type element, int64_t lanes)>;

/// Rewrites each flat pair, with all others on the way from its accumulators' reads to their
/// writes, into shuffles and contractions in VNNI layout (1x1xV by 1xLxV into 1xL).
void populateFlatPairPatterns(mlir::RewritePatternSet &patterns, HasDot hasDot,
                              mlir::PatternBenefit benefit = 2);

} // namespace tilescope
