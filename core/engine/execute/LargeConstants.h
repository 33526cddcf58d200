#pragma once

#include "passes/emulate/Emulator.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// Makes the constant globals of a lowered module external from `largeBytes` on, and returns their
/// data for the linker. LLVM takes seconds to write a model's weights into an object file, one by
/// one. The data is read-only, and lasts as long as this process.
std::vector<RuntimeSymbol> takeLargeConstants(mlir::ModuleOp module, size_t largeBytes);

} // namespace tilescope
