#pragma once

#include <cstdint>

namespace mlir {
class Operation;
}

namespace tilescope {

/// What an op computes on data, at any level of lowering. Arithmetic on indices is `None`.
enum class Arithmetic : uint8_t { None, Other, Add, Multiply, MultiplyAdd };

/// A `linalg` op or a `vector.mask` computes what its body does.
Arithmetic arithmeticOf(mlir::Operation *op);

} // namespace tilescope
