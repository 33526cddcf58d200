#include "app/cli/ExecutionFlags.h"

#include "app/cli/Terminal.h"
#include "core/model/TargetDescriptor.h"
#include "core/numerics/CheckReport.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cmath>

namespace tilescope {

void ExecutionFlags::declare(Flags &flags) {
  flags.option(
      "--input", settings.inputs,
      "Once for each argument, in order: a .npy file, random, noise, iota, identity or a number. "
      "A shape gives dynamic sizes: 37x23, 37x23:iota, 64:random");
  flags.option("--shared-libs", settings.sharedLibraries,
               "Libraries with functions that the program calls, separated by commas");
  flags.option("--backend", backend, "How to run: " + backendChoices());
  flags.option("--grid", settings.grid, "A bare kernel's workgroups, as X,Y,Z");
  flags.option("--block", settings.block, "A bare kernel's threads in each workgroup, as X,Y,Z");
  flags.option("--memory-limit", settings.memoryLimitMiB,
               "MiB that the program may allocate; by default half of the machine's");
  flags.option("--rtol", tolerance.relative, "The relative tolerance, in place of the derived one");
  flags.option("--atol", tolerance.absolute, "The absolute tolerance, in place of the derived one");
}

llvm::Expected<ExecutionSettings> ExecutionFlags::settingsFor(const InputFlags &input,
                                                              const Run &run) const {
  for (double figure : {tolerance.relative.value_or(0), tolerance.absolute.value_or(0)})
    if (!std::isfinite(figure) || figure < 0)
      return makeError("a tolerance cannot be {0}", figure);
  ExecutionSettings result = settings;
  result.backend = BackendId::typed(backend);
  result.seed = input.seed;
  result.timeoutSeconds = input.options.timeoutSeconds;
  result.entry = run.trace().choice.entry;
  result.sharedLibraries.clear();
  for (llvm::StringRef list : settings.sharedLibraries)
    for (llvm::StringRef library : llvm::split(list, ',')) {
      if (library.contains('/') && !llvm::sys::fs::exists(library))
        return makeError("there is no shared library {0}", library);
      if (!library.empty())
        result.sharedLibraries.push_back(library.str());
    }
  return result;
}

llvm::json::Object toJson(const Verdict &verdict) {
  llvm::json::Object result =
      jsonFields(verdict, {{"verdict", verdictName(verdict.kind)}, {"reason", explain(verdict)}});
  if (verdict.sameIrAs)
    result["same_ir_as"] = *verdict.sameIrAs;
  return result;
}

} // namespace tilescope
