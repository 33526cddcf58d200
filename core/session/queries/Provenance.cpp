#include "core/session/queries/Provenance.h"

#include "core/model/Machine.h"
#include "core/session/Engines.h"
#include "core/session/feeds/MappedFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace tilescope {

std::string digestOf(llvm::StringRef bytes) {
  return formatText("{0:x-16}", llvm::xxh3_64bits(bytes));
}

std::string digestOfStep(const Trace &trace, uint32_t step) {
  std::string digest;
  if (step < trace.steps.size() && trace.steps[step].ir)
    trace.steps[step].ir->readOnce([&](llvm::StringRef text) { digest = digestOf(text.rtrim()); });
  return digest;
}

bool namesFile(llvm::StringRef input) {
  auto file = llvm::expectedToOptional(mapFile(input.str()));
  return file && (*file)->getBuffer().starts_with("\x93NUMPY");
}

/// A file counts by its contents, wherever it lies.
static std::string digestOfFile(const std::string &path) {
  auto file = llvm::expectedToOptional(mapFile(path));
  return file ? digestOf((*file)->getBuffer()) : path;
}

static std::string digestOfData(const Run &run, RunSettings settings) {
  ExecutionSettings &execution = settings.execution;
  if (execution.entry.empty())
    execution.entry = run.trace().choice.entry;
  for (std::string &input : execution.inputs)
    if (namesFile(input))
      input = digestOfFile(input);
  for (std::string &library : execution.sharedLibraries)
    library = digestOfFile(library);
  return digestOf(encode(std::tuple(execution.entry, execution.inputs, execution.seed,
                                    execution.sharedLibraries, execution.backend, execution.grid,
                                    execution.block, settings.tolerance, settings.vectorLengths)));
}

static std::string digestOfInput(const Trace &trace) {
  auto first = llvm::find_if(trace.steps, [](const Step &step) { return step.ir != nullptr; });
  return digestOf(digestOfStep(trace, first - trace.steps.begin()) +
                  (trace.against ? digestOf(trace.against->bytes) : ""));
}

static std::string describeMachine(const Target &target) {
  std::string text = Machine::host().name;
  if (target.cpu != Target().cpu)
    text += " for " + target.cpu;
  if (target.svlBits != Target().svlBits)
    text += formatText(" at {0} bits", target.svlBits);
  if (target.threads != Target().threads)
    text += formatText(" with {0} threads", target.threads);
  return text;
}

static std::string digestOfFeatures() {
  std::vector<llvm::StringRef> present;
  for (const auto &[feature, has] : Machine::host().features)
    if (has)
      present.push_back(feature);
  llvm::sort(present);
  return digestOf(llvm::join(present, ","));
}

Provenance provenanceOf(const Run &run, const RunSettings &settings) {
  return {digestOfInput(run.trace()), digestOfData(run, settings),
          describeMachine(run.trace().program.target), buildIdentityOn(run.trace().mlir),
          digestOfFeatures()};
}

std::string describeDifference(const Provenance &saved, const Provenance &now) {
  std::vector<std::string> parts;
  if (saved.input != now.input)
    parts.emplace_back("from another input");
  if (saved.data != now.data)
    parts.emplace_back("on other data");
  if (saved.machine != now.machine)
    parts.push_back(formatText("for another machine or target ({0})", saved.machine));
  else if (saved.features != now.features)
    parts.emplace_back("on a CPU with other features");
  if (saved.build != now.build)
    parts.push_back("by another version, " + saved.build);
  return llvm::join(parts, " and ");
}

} // namespace tilescope
