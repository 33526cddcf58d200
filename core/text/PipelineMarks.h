// What a trace says where less ran than was asked for. Both marks are saved with the trace.
#pragma once

#include "core/model/Trace.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// The `PipelineChoice::reason` of a pipeline that was chosen because the file's own cannot be
/// used.
constexpr const char *substituteReason = "in place of the file's own";
constexpr const char *reproducerReason = "from the file's reproducer";

/// An error for a substitute, whose results say nothing about the passes that the file names.
llvm::Error checkDeservesVerdict(const PipelineChoice &choice);

/// The warning for a pass whose nesting matches nothing in the IR.
Diagnostic ranOnNoOpWarning(const PassSpec &pass);
bool warnsOfNoOp(const Diagnostic &diagnostic);
/// Whether the step's own pass did. The input carries the warnings of passes that have no step.
bool ranOnNoOp(const Step &step);

} // namespace tilescope
