#pragma once

#include "core/model/Diagnostic.h"

namespace tilescope {

/// Why a file that version `mlir` rejects may be sound elsewhere: it is from an older or a newer
/// MLIR, or uses another project's dialect. Empty for what looks like an ordinary mistake. The
/// parser blames the end of a line for what it meets on `nextLine`.
std::string explainLoadFailure(const Diagnostic &error, llvm::StringRef nextLine, uint32_t mlir);

/// Whether that cause is beyond doubt, unlike an op or a dialect that may only be misspelt.
bool isOfOtherMlir(llvm::StringRef cause);

/// The `PipelineChoice::reason` of a file that no engine loads, and that is open as its text.
constexpr llvm::StringLiteral readAsTextReason = "since the file is read as text";

} // namespace tilescope
