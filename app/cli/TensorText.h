#pragma once

#include "core/model/Execution.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// Prints `name: type` and nested rows to stdout. A large tensor loses its middle, as in NumPy.
void printTensor(const NamedTensor &value);

/// `name`, `type`, `shape`, and for up to 65,536 elements their `values` in row-major order.
llvm::json::Object toJson(const NamedTensor &value);

} // namespace tilescope
