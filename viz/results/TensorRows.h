#pragma once

#include "core/model/Tensor.h"

#include "llvm/Support/raw_ostream.h"

namespace tilescope::viz {

/// The elements as nested rows. A large tensor loses its middle, as in NumPy.
void printRows(llvm::raw_ostream &out, const Tensor &tensor);

} // namespace tilescope::viz
