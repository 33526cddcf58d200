// The x86 dialect's utilities under their names in MLIR 22.
#pragma once

#include "mlir/Dialect/X86/Utils/X86Utils.h"

namespace mlir::x86vector {
using x86::isInVnniLayout;
} // namespace mlir::x86vector
