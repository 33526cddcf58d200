// How a call of the input's signature fits a function that lowering has changed.
#pragma once

#include "core/model/Execution.h"

namespace tilescope {

/// A scalar, a pointer or a vector within a lowered function's signature.
struct Leaf {
  bool pointer;
  size_t bytes;
};

/// Where a result has gone.
enum class Route { Returned, PassedIn, InDestination };

struct Convention {
  /// Whether a memref is passed as one pointer, and not as a descriptor.
  bool barePointers = false;
  /// For each result.
  std::vector<Route> routes;
};

/// Empty where the leaves cannot stand for these parameters.
std::optional<Convention> findConvention(llvm::ArrayRef<Parameter> arguments,
                                         llvm::ArrayRef<Parameter> results,
                                         llvm::ArrayRef<Leaf> passed,
                                         llvm::ArrayRef<Leaf> returned);

/// Where the elements of an argument lie in its buffer. All figures count elements.
struct Placement {
  std::vector<int64_t> strides;
  int64_t offset = 0, length = 0;
};

/// Keeps what the type fixes. The rest is as tight as it can be, or with `gaps` as loose as no
/// dense array is.
Placement placementOf(const Parameter &parameter, llvm::ArrayRef<int64_t> shape, bool gaps = false);

} // namespace tilescope
