#pragma once

#include "core/model/Execution.h"

namespace tilescope {

/// Prints `name: type` and nested rows to stdout. A large tensor loses its middle, as in NumPy.
void printTensor(const NamedTensor &value);

} // namespace tilescope
