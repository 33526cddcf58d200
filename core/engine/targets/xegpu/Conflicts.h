#pragma once

#include "core/engine/PrintedModule.h"
#include "core/engine/Replay.h"
#include "core/protocol/requests/ConflictsRequest.h"
#include "passes/xegpu/LayoutMismatch.h"

namespace tilescope {

llvm::Error findConflicts(Replay &replay, const ConflictsRequest &request,
                          Progress<ConflictsRequest> progress);

/// The mismatches of a module as plain values with their repairs. Conflicts come before notes.
std::vector<Conflict> describeConflicts(llvm::ArrayRef<xe::LayoutMismatch> mismatches,
                                        const PrintedModule &printed);

/// The attribute as MLIR prints it.
std::string attributeText(const xe::Tiling &tiling, mlir::MLIRContext *context);

} // namespace tilescope
