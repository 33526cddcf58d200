#include "app/cli/ExecutionFlags.h"

#include "app/cli/Terminal.h"
#include "core/model/TargetDescriptor.h"
#include "core/numerics/CheckReport.h"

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

void ExecutionFlags::declareForCheck(Flags &flags) {
  declare(flags);
  flags.option("--sweep-svl", lengths,
               "Check at several vector lengths: all, or a list such as 128,512");
  flags.flag("--every-step", settings.everyStep, "Run each step of a whole model too, and not only some until one differs");
  flags.flag("--no-narrow", wholeSteps,
             "Do not look for the rewrite at fault within the first wrong step");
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
  settings.execution.seed = input.seed;
  settings.execution.backend = BackendId::typed(backend);
  settings.narrow = !wholeSteps;
  if (llvm::Error error = parseLengths(lengths).moveInto(settings.vectorLengths))
    return error;
  return settings.settle();
}

llvm::json::Object toJson(const Verdict &verdict) {
  llvm::json::Object result =
      jsonFields(verdict, {{"verdict", verdictName(verdict.kind)}, {"reason", explain(verdict)}});
  if (verdict.sameIrAs)
    result["same_ir_as"] = *verdict.sameIrAs;
  return result;
}

} // namespace tilescope
