#include "core/engine/trace/Patching.h"

#include "core/engine/Pipelines.h"
#include "core/engine/SourceEdit.h"
#include "core/engine/inside/Watching.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tilescope {
namespace {

using Module = mlir::OwningOpRef<mlir::ModuleOp>;
using ConflictKeys = std::multiset<std::tuple<uint32_t, std::string, ConflictCause>>;

ConflictKeys conflictsIn(mlir::ModuleOp module) {
  ConflictKeys keys;
  for (const TargetHooks &target : allTargetHooks())
    if (target.findConflicts)
      for (const Conflict &conflict : target.findConflicts(module))
        if (!conflict.note)
          keys.emplace(conflict.line, conflict.level, conflict.cause);
  return keys;
}

std::vector<mlir::OperationName> opsIn(mlir::ModuleOp module) {
  std::vector<mlir::OperationName> names;
  module->walk([&](mlir::Operation *op) { names.push_back(op->getName()); });
  return names;
}

llvm::Expected<Module> repaired(Replay &replay, llvm::ArrayRef<PassSpec> repairs, bool minimal) {
  std::unique_ptr<mlir::PassManager> manager = makePassManager(&replay.context());
  for (PassSpec pass : repairs) {
    if (!findRepairPass(pass.name))
      return makeError("{0} is not a repair", pass.name);
    pass.options += minimal ? " minimal=true" : "";
    if (llvm::Error error = addPasses(*manager, pass.text()))
      return error;
  }
  Module module = llvm::cantFail(replay.copyAt(0));
  DiagnosticCollector collector(&replay.context(), &replay.program().source);
  if (mlir::failed(manager->run(*module)))
    return makeError("the repair failed\n{0}", collector.errors());
  return module;
}

} // namespace

llvm::Expected<PatchRequest::Answer> patchInput(Replay &replay, const PatchRequest &request) {
  if (llvm::Error error = checkCapability(replay, Capability::Passes))
    return error;
  replay.client().announce("making the patch");
  llvm::Expected<std::vector<PassSpec>> repairs = splitPipeline(llvm::join(request.repairs, ","));
  if (!repairs)
    return repairs.takeError();
  llvm::Expected<Module> whole = repaired(replay, *repairs, /*minimal=*/false);
  if (!whole)
    return whole.takeError();

  // A repair also writes out every layout that follows from it. The user's file is better without
  // those, where it means the same.
  mlir::ModuleOp chosen = **whole;
  std::optional<Module> brief =
      llvm::expectedToOptional(repaired(replay, *repairs, /*minimal=*/true));
  if (brief && opsIn(**brief) == opsIn(chosen) &&
      std::ranges::includes(conflictsIn(chosen), conflictsIn(**brief)))
    chosen = **brief;
  llvm::Expected<std::string> text = editSourceInto(replay, chosen);
  if (!text)
    return text.takeError();
  return PatchRequest::Answer{std::move(*text),
                              uint32_t(conflictsIn(llvm::cantFail(replay.viewAt(0))).size()),
                              uint32_t(conflictsIn(chosen).size())};
}

} // namespace tilescope
