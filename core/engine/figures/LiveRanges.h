#pragma once

#include "core/engine/PrintedModule.h"
#include "core/model/figures/LiveRangeFigure.h"

namespace tilescope {

struct LiveRanges {
  /// Has its rows, and its ranges in the order of their first rows. The caller gives each range its
  /// columns and category.
  LiveRangeFigure figure;
  /// For each range, the values that take turns in its register, the first one first: an
  /// accumulator, what is added to it, and what carries it through loops and branches.
  std::vector<llvm::SmallVector<mlir::Value>> values;
};

/// The lifetimes, within `function`, of the values whose types `isTile` accepts. A value that a
/// loop takes from outside lives to that loop's end. The result of an op that `updatesInPlace`
/// accepts takes its operand's register.
LiveRanges findLiveRanges(mlir::Operation *function, const PrintedModule &printed,
                          llvm::function_ref<bool(mlir::Type)> isTile,
                          llvm::function_ref<bool(mlir::Operation *)> updatesInPlace = {});

} // namespace tilescope
