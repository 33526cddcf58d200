// Says where the wrong elements of an output lie, in the terms of a layout.
#pragma once

#include "core/model/Layout.h"
#include "core/model/Verdict.h"

namespace tilescope {

/// Whether `layout` is one of `shape`, or of a tile that repeats across it.
bool layoutFits(const Layout &layout, llvm::ArrayRef<int64_t> shape);

/// The element of a layout that fits at which `element` of the whole tensor lies.
Indices withinLayout(const Layout &layout, llvm::ArrayRef<int64_t> element);

struct ErrorPlaces {
  /// "All are in subgroups 1 and 2", "All are in padded blocks"; empty where they are everywhere.
  std::string text;
  /// How much of the tensor that leaves under suspicion. Less explains more.
  double share = 1;
};

/// `layout` must fit `tensor`, which `comparison` has a verdict for each element of.
ErrorPlaces placeErrors(const Layout &layout, const Tensor &tensor, const Comparison &comparison);

} // namespace tilescope
