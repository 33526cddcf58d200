#include "app/cli/ExecutionFlags.h"

#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "core/model/TargetDescriptor.h"
#include "core/numerics/CheckReport.h"
#include "core/session/queries/Findings.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilescope {

void ExecutionFlags::declare(Flags &flags) {
  ExecutionSettings &execution = settings.execution;
  flags.option(
      "--input", execution.inputs,
      "Once for each argument, in order: a .npy file, random, noise, iota, identity or a number. "
      "A shape gives dynamic sizes: 37x23, 37x23:iota, 64:random");
  flags.option("--shared-libs", execution.sharedLibraries,
               "Libraries with functions that the program calls, separated by commas");
  flags.option("--backend", backend, "How to run: " + backendChoices());
  flags.option("--grid", execution.grid, "A bare kernel's workgroups, as X,Y,Z");
  flags.option("--block", execution.block, "A bare kernel's threads in each workgroup, as X,Y,Z");
  flags.option("--memory-limit", execution.memoryLimitMiB,
               "MiB that the program may allocate; by default half of the machine's");
  flags.option("--rtol", settings.tolerance.relative,
               "The relative tolerance, in place of the derived one");
  flags.option("--atol", settings.tolerance.absolute,
               "The absolute tolerance, in place of the derived one");
}

void ExecutionFlags::declareForFindings(Flags &flags) {
  declare(flags);
  flags.option("--sweep-svl", lengths,
               "Check at several vector lengths: all, or a list such as 128,512");
  flags.flag("--every-step", settings.everyStep,
             "Run each step of a whole model too, and not only some until one differs");
}

void ExecutionFlags::declareForCheck(Flags &flags) {
  declareForFindings(flags);
  flags.flag("--no-narrow", wholeSteps,
             "Do not look for the rewrite at fault within the first wrong step");
  flags.option("--allow", allowed, "A verdict that does not make the exit status 1: edge");
  flags.option("--save-inputs", inputFolder,
               "A folder that gets a .npy file for each argument of the data that failed");
}

static llvm::Expected<std::vector<uint32_t>> parseLengths(llvm::StringRef text) {
  if (text == "all")
    return std::vector(allVectorLengths.begin(), allVectorLengths.end());
  std::vector<uint32_t> lengths;
  if (text.empty())
    return lengths;
  for (llvm::StringRef part : llvm::split(text, ',')) {
    uint32_t bits = 0;
    if (!llvm::to_integer(part, bits, 10) || !llvm::is_contained(allVectorLengths, bits))
      return makeError(
          "--sweep-svl takes all, or lengths from 128, 256, 512, 1024 and 2048; not '{0}'", part);
    lengths.push_back(bits);
  }
  return lengths;
}

llvm::Error ExecutionFlags::settle(const InputFlags &input) {
  if (!allowed.empty() && allowed != verdictName(VerdictKind::Edge))
    return makeError("--allow takes edge, not '{0}'", allowed);
  settings.execution.seed = input.seed;
  settings.execution.backend = BackendId::typed(backend);
  settings.narrow = !wholeSteps;
  if (llvm::Error error = parseLengths(lengths).moveInto(settings.vectorLengths))
    return error;
  return settings.settle();
}

llvm::Error ExecutionFlags::saveArguments(const FailingData *failing,
                                          const InputFiles &inputs) const {
  if (inputFolder.empty())
    return llvm::Error::success();
  if (!failing || failing->data.inputs.empty()) {
    printNote(failing ? formatText("@{0} takes no arguments to save", failing->entry)
                      : "no data failed, so none is saved");
    return llvm::Error::success();
  }
  const DataSet &data = failing->data;
  for (auto [index, tensor] : llvm::enumerate(data.inputs))
    if (llvm::Error error =
            saveTensor(inputFolder, argumentName(index), tensor, inputs).takeError())
      return error;
  printNote(formatText("saved the arguments of {0} in {1}", describe(*failing), inputFolder));
  if (data.shared || data.calls > 1)
    printNote(".npy files hold no shared buffer and no second call; a trace from check -o does");
  return llvm::Error::success();
}

llvm::json::Object toJson(const Verdict &verdict) {
  llvm::json::Object result =
      jsonFields(verdict, {{"verdict", verdictName(verdict.kind)}, {"reason", explain(verdict)}});
  if (verdict.sameIrAs)
    result["same_ir_as"] = *verdict.sameIrAs;
  return result;
}

} // namespace tilescope
