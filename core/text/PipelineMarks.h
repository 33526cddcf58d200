// What a trace says where less ran than was asked for. All marks are saved with the trace.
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

/// The message for a contraction that a preset has left off its `unit`. Its share of the program's
/// contractions runs from 0 to 1, and is absent where it depends on open sizes.
std::string describeMiss(llvm::StringRef op, llvm::StringRef unit, std::optional<double> share,
                         llvm::StringRef reason);
/// The warnings with such a message, the largest share first.
std::vector<Diagnostic> missesIn(const Trace &trace);

} // namespace tilescope
