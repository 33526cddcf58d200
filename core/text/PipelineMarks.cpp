#include "core/text/PipelineMarks.h"

#include "core/base/Error.h"

namespace tilescope {

constexpr llvm::StringLiteral noOpWords = " ran on no op: the IR holds none where it is nested";
constexpr llvm::StringLiteral missWords = " of the arithmetic: ";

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

std::string describeMiss(llvm::StringRef op, llvm::StringRef unit, std::optional<double> share,
                         llvm::StringRef reason) {
  std::string part = !share          ? "an open share"
                     : *share < 0.01 ? "under 1%"
                                     : formatText("{0:F0}%", 100 * std::min(*share, 1.0));
  return formatText("{0} misses {1}, with {2}{3}{4}", op, unit, part, missWords, reason);
}

std::vector<Diagnostic> missesIn(const Trace &trace) {
  std::vector<Diagnostic> misses;
  for (const Step &step : trace.steps)
    for (const Diagnostic &diagnostic : step.diagnostics)
      if (llvm::StringRef(diagnostic.message).contains(missWords))
        misses.push_back(diagnostic);
  return misses;
}

} // namespace tilescope
