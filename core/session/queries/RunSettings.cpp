#include "core/session/queries/RunSettings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cmath>

namespace tilescope {

llvm::Error RunSettings::settle() {
  for (double figure : {tolerance.relative.value_or(0), tolerance.absolute.value_or(0)})
    if (!std::isfinite(figure) || figure < 0)
      return makeError("a tolerance cannot be {0}", figure);
  std::vector<std::string> libraries;
  for (llvm::StringRef list : execution.sharedLibraries)
    for (llvm::StringRef item : llvm::split(list, ',')) {
      llvm::StringRef library = item.trim();
      if (library.contains('/') && !llvm::sys::fs::exists(library))
        return makeError("there is no shared library {0}", library);
      if (!library.empty())
        libraries.push_back(library.str());
    }
  execution.sharedLibraries = std::move(libraries);
  // A check that is given inputs tries only one function, and blanks are no reason for that.
  while (!execution.inputs.empty() && execution.inputs.back().empty())
    execution.inputs.pop_back();
  return llvm::Error::success();
}

static ExecutionSettings executionOf(const Run &run, const RunSettings &settings) {
  ExecutionSettings execution = settings.execution;
  execution.timeoutSeconds = run.options().timeoutSeconds;
  if (execution.entry.empty())
    execution.entry = run.trace().choice.entry;
  execution.against = run.trace().against;
  return execution;
}

ExecuteRequest executeRequest(const Run &run, const RunSettings &settings, StepRef step,
                              ExecuteMode mode) {
  return {std::move(step), executionOf(run, settings), mode.bench, mode.compare,
          settings.tolerance};
}

/// The vector lengths at which `kept` has failed and the target's, or none if that is the only one.
static std::vector<uint32_t> lengthsFor(llvm::ArrayRef<FailingData> kept, const Target &target) {
  std::vector<uint32_t> lengths{target.svlBits};
  for (const FailingData &finding : kept)
    if (!llvm::is_contained(lengths, finding.svlBits))
      lengths.push_back(finding.svlBits);
  return lengths.size() > 1 ? lengths : std::vector<uint32_t>();
}

CheckRequest checkRequest(const Run &run, const RunSettings &settings) {
  const Trace &trace = run.trace();
  CheckRequest request{executionOf(run, settings),
                       settings.tolerance,
                       trace.lastGoodStep(),
                       settings.vectorLengths,
                       settings.narrow,
                       trace.choice.entry,
                       trace.findings,
                       settings.everyStep};
  // The function of a RUN line comes first, but only the user's choice leaves out the others.
  if (settings.execution.entry.empty())
    request.settings.entry = run.options().entry;
  if (!settings.execution.inputs.empty())
    request.kept.clear();
  if (settings.vectorLengths.empty())
    request.lengths = lengthsFor(request.kept, trace.program.target);
  return request;
}

InspectRequest inspectRequest(const Run &run, const RunSettings &settings, StepRef step,
                              std::string value, uint32_t printedLine, uint64_t visit) {
  return {std::move(step), executionOf(run, settings), std::move(value), printedLine, visit};
}

} // namespace tilescope
