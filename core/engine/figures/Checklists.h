// MLIR's patterns for AMX and for packed dot products stop at the first thing that they miss, and
// name no numbers. These lists hold all that they need, with what the op has instead.
#pragma once

#include "core/model/Checklist.h"
#include "core/model/Machine.h"

#include "mlir/IR/Operation.h"

#include <optional>

namespace tilescope {

struct Program;

bool hasPass(const Program &program, llvm::StringRef name);

/// The CPU that the program's `tile-contract-to-dot` compiles for, or would if it had one.
std::optional<Machine> dotTargetOf(const Program &program);

/// What the pattern with that debug name needs of `op`. Absent for other patterns than
/// `ContractionToAMX` and `VectorContractToPackedTypeDotProduct`, and for other ops than
/// `vector.contract`.
std::optional<Checklist> checklistOf(mlir::Operation *op, llvm::StringRef pattern);

} // namespace tilescope
