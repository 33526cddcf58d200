#pragma once

#include "core/engine/PrintedModule.h"
#include "core/model/Conflict.h"
#include "passes/xegpu/LayoutMismatch.h"

namespace tilescope {

/// The mismatches of a module as plain values with their repairs. Conflicts come before notes.
std::vector<Conflict> describeConflicts(llvm::ArrayRef<xe::LayoutMismatch> mismatches,
                                        const PrintedModule &printed);

/// The attribute as MLIR prints it.
std::string attributeText(const xe::Tiling &tiling, mlir::MLIRContext *context);

} // namespace tilescope
