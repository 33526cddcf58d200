#include "core/text/PipelineMarks.h"

#include "core/base/Error.h"

namespace tilescope {

constexpr llvm::StringLiteral noOpWords = " ran on no op: the IR holds none where it is nested";

llvm::Error checkDeservesVerdict(const PipelineChoice &choice) {
  if (choice.reason != substituteReason)
    return llvm::Error::success();
  return makeError("no verdict: the file's own pipeline cannot be used, and '{0}' only stands in "
                   "for it. To check that one, choose it with -p or in the pipeline editor",
                   choice.text);
}

Diagnostic ranOnNoOpWarning(const PassSpec &pass) {
  return {Severity::Warning, formatText("{0}{1}", pass.text(), noOpWords)};
}

bool warnsOfNoOp(const Diagnostic &diagnostic) {
  return diagnostic.position.file.empty() &&
         llvm::StringRef(diagnostic.message).ends_with(noOpWords);
}

bool ranOnNoOp(const Step &step) {
  return step.name != "input" && llvm::any_of(step.diagnostics, warnsOfNoOp);
}

} // namespace tilescope
