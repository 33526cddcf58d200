#pragma once

#include "core/model/Checklist.h"
#include "core/model/Machine.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tilescope {

/// What `tile-contract-to-dot` needs of `op` before it uses a dot-product instruction.
Checklist dotChecklist(mlir::vector::ContractionOp op, const Machine &cpu);

} // namespace tilescope
