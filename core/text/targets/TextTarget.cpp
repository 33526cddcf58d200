#include "core/text/targets/TextTarget.h"

#include "core/base/Error.h"
#include "core/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

/// A comment may well speak of another project.
static bool holdsOutsideComments(llvm::StringRef text, llvm::StringRef word) {
  for (size_t at = 0; (at = text.find(word, at)) != llvm::StringRef::npos;) {
    llvm::StringRef before = text.slice(text.rfind('\n', at) + 1, at);
    if (!before.contains("//") && (before.empty() || !isWordCharacter(before.back())))
      return true;
    at = text.find('\n', at);
  }
  return false;
}

const TextTarget *textTargetOf(llvm::StringRef text) {
  for (const TextTarget &target : Registered<TextTarget>::all())
    for (llvm::StringRef prefix : target.layoutPrefixes)
      if (holdsOutsideComments(text, prefix))
        return &target;
  return nullptr;
}

bool mayHaveConversions(const Trace &trace) {
  auto converts = [](llvm::StringRef text) {
    return llvm::any_of(Registered<TextTarget>::all(), [&](const TextTarget &target) {
      return !target.conversion.empty() && text.contains(target.conversion);
    });
  };
  if (trace.program.has(Capability::Passes))
    return converts(trace.program.source.bytes);
  bool found = false;
  for (auto [index, step] : llvm::enumerate(trace.steps))
    if (!found && step.ir && (index == 0 || step.ir != trace.steps[index - 1].ir))
      step.ir->readOnce([&](llvm::StringRef text) { found = converts(text); });
  return found;
}

std::string whyNotRun(llvm::StringRef text) {
  for (const TextTarget &target : Registered<TextTarget>::all())
    if (holdsOutsideComments(text, target.opPrefix))
      return formatText("Tilescope does not run {0}'s kernels. It reads their IR as text, and can "
                        "say nothing of their results",
                        target.project);
  return "";
}

std::string whyNotRun(const Trace &trace) {
  auto first = llvm::find_if(trace.steps, [](const Step &step) { return step.ir != nullptr; });
  if (trace.program.has(Capability::Passes) || first == trace.steps.end())
    return "";
  return whyNotRun(first->ir->text());
}

} // namespace tilescope
