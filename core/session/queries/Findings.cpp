#include "core/session/queries/Findings.h"

#include "core/session/queries/SavedInputs.h"
#include "core/session/queries/Verdicts.h"

namespace tilescope {

const FailingData *failingDataFor(const Run &run, const RunSettings &settings,
                                  const CheckReport *check, uint32_t step) {
  std::string entry = settings.execution.entry;
  if (entry.empty())
    entry = check ? entryOfFinding(*check, step) : run.options().entry;
  auto applies = [&](const FailingData &failing) {
    return failing.svlBits == run.trace().program.target.svlBits &&
           (entry.empty() || entry == failing.entry);
  };
  if (check)
    return check->failing && applies(*check->failing) ? &*check->failing : nullptr;
  const std::vector<FailingData> &kept = run.trace().findings;
  auto found = llvm::find_if(kept, applies);
  if (found == kept.end())
    return nullptr;
  bool ownInputs = !settings.execution.inputs.empty() && !hasSavedArguments(run.trace(), settings);
  return ownInputs ? nullptr : &*found;
}

void useData(ExecuteRequest &request, const FailingData &failing) {
  request.settings.entry = failing.entry;
  request.settings.data = failing.data;
}

std::string describe(const FailingData &failing) {
  const std::string &title = failing.data.title;
  return formatText("@{0}{1}{2}", failing.entry, title.empty() ? "" : " on ", title);
}

std::string argumentName(size_t index) { return formatText("%arg{0}", index); }

Trace withFinding(Trace trace, const CheckReport *check) {
  if (!check || !check->failing)
    return trace;
  std::string added = encode(*check->failing);
  llvm::erase_if(trace.findings, [&](const FailingData &each) { return encode(each) == added; });
  trace.findings.insert(trace.findings.begin(), *check->failing);
  trace.program.target.svlBits = check->failing->svlBits;
  return trace;
}

const OpPlace *writerOf(const Execution &execution, size_t output,
                        llvm::ArrayRef<int64_t> element) {
  const NamedTensor &values = execution.outputs[output];
  size_t offset = values.tensor.offsetOf(element);
  uint32_t writer = offset < values.writers.size() ? values.writers[offset] : 0;
  return writer && writer <= execution.writers.size() ? &execution.writers[writer - 1] : nullptr;
}

} // namespace tilescope
