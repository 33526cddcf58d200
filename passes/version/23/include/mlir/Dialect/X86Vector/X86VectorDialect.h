// The x86 dialect under its name in MLIR 22.
#pragma once

#include "mlir/Dialect/X86/X86Dialect.h"

namespace mlir::x86vector {
using x86::avx::DotInt8Op;
using x86::avx512::DotBF16Op;
using X86VectorDialect = x86::X86Dialect;
} // namespace mlir::x86vector
