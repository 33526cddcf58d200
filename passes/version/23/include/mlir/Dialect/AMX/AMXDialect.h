// The AMX ops under their names in MLIR 22. They are part of the x86 dialect here.
#pragma once

#include "mlir/Dialect/X86/X86Dialect.h"

namespace mlir::amx {
using namespace x86::amx;
using AMXDialect = x86::X86Dialect;
} // namespace mlir::amx
