#include "core/engine/reduce/Starts.h"

#include "core/engine/PrintedModule.h"
#include "core/text/OpCount.h"
#include "core/text/SideEffects.h"

#include "mlir/Dialect/Transform/IR/Utils.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"

namespace tilescope {
namespace {

/// Moves the scripts that the specimen's passes load into its module, so that it stands alone.
bool takeInScripts(Specimen &specimen) {
  namespace scripts = mlir::transform::detail;
  mlir::ModuleOp module = *specimen.module;
  DiagnosticCollector unheard(module.getContext());
  for (PassSpec &pass : specimen.passes) {
    if (!pass.loadsScripts())
      continue;
    std::optional<std::vector<std::string>> paths =
        llvm::expectedToOptional(settleLibraryPaths(pass));
    mlir::OwningOpRef<mlir::ModuleOp> library;
    if (!paths ||
        failed(scripts::assembleTransformLibraryFromPaths(module.getContext(), *paths, library)))
      return false;
    module->setAttr(mlir::transform::TransformDialect::kWithNamedSequenceAttrName,
                    mlir::UnitAttr::get(module.getContext()));
    if (library && failed(scripts::mergeSymbolsInto(module, std::move(library))))
      return false;
  }
  std::erase_if(specimen.passes, std::mem_fn(&PassSpec::loadsScripts));
  return true;
}

/// A step and the passes to run on its IR.
using Route = std::pair<uint32_t, std::vector<PassSpec>>;

std::vector<Route> routesFor(const Program &program, const ReduceRequest &request) {
  const Complaint &complaint = request.complaint;
  uint32_t step = complaint.step;
  bool wantsAll = complaint.kind == FindingKind::Unlowered ||
                  (complaint.kind == FindingKind::Crash && step == 0);
  llvm::ArrayRef passes(!request.tool ? program.passes : request.toolPasses);
  if (step == 0 && !wantsAll)
    return {{0, {}}};
  std::vector<Route> routes;
  if (complaint.kind == FindingKind::Conflict)
    routes.push_back({step, {}});
  if (request.tool) {
    // A tool's steps have no options, and a pass that finds no op makes none.
    for (auto [index, pass] : llvm::enumerate(passes))
      if (!wantsAll && pass.name == program.passes[step - 1].name)
        routes.emplace_back(0, passes.take_front(index + 1).vec());
    routes.emplace_back(0, passes.vec());
    return routes;
  }
  if (wantsAll)
    return {{0, passes.vec()}};
  std::vector<PassSpec> last;
  llvm::copy_if(passes.take_front(step - 1), std::back_inserter(last),
                std::mem_fn(&PassSpec::loadsScripts));
  last.push_back(passes[step - 1]);
  routes.emplace_back(step - 1, last);
  // IR does not always come back from its text as it was.
  if (step > 1)
    routes.emplace_back(0, passes.take_front(step).vec());
  return routes;
}

} // namespace

llvm::Expected<Specimen> Starts::readWithTool(const std::string &text) {
  constexpr double patienceSeconds = 300;
  ToolRun generic =
      tool.run(text, {}, patienceSeconds, {"--mlir-print-op-generic", "--mlir-print-debuginfo"});
  if (!generic.succeeded())
    return makeError("{0} cannot load the IR: {1}", tool.programFor({}), generic.err);
  // Where its ops are of another version than ours, it is safest to know none of them.
  llvm::Expected<LoadedModule> loaded = makeError("");
  for (const mlir::DialectRegistry &known : {std::cref(engine.registry), std::cref(noDialects)}) {
    llvm::consumeError(loaded.takeError());
    mlir::MLIRContext &context = *contexts.emplace_back(std::make_unique<mlir::MLIRContext>(known));
    context.allowUnregisteredDialects();
    loaded = loadModule(context, {"step", generic.out});
    if (loaded)
      return Specimen{.module = std::move(loaded->module), .generic = true};
  }
  return loaded.takeError();
}

llvm::Expected<Specimen> Starts::specimenAt(uint32_t step) {
  llvm::Expected<Replay &> replay = engine.replay();
  if (!replay)
    return replay.takeError();
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = replay->copyAt(step);
  if (module)
    return Specimen{std::move(*module), &replay->sourceNames()};
  if (!tool.own)
    return module.takeError();
  llvm::consumeError(module.takeError());
  return readWithTool(engine.client.textOfStep(step));
}

uint64_t Starts::inputOps() {
  if (!engine.program.has(Capability::Passes))
    return countOps(engine.client.textOfStep(0));
  return countOps(printIr(llvm::cantFail(llvm::cantFail(engine.replay()).viewAt(0))));
}

llvm::Error Starts::offer(llvm::function_ref<bool(Specimen)> take) {
  if (request.complaint.step > engine.program.passes.size())
    return makeError("there is no step {0}", request.complaint.step);
  std::string problem;
  for (const auto &[step, passes] : routesFor(engine.program, request)) {
    llvm::Expected<Specimen> specimen = specimenAt(step);
    problem = specimen ? "" : llvm::toString(specimen.takeError());
    if (!problem.empty())
      continue;
    specimen->passes = passes;
    specimen->adopt(request.failing);
    if (llvm::any_of(passes, std::mem_fn(&PassSpec::loadsScripts)))
      if (Specimen alone = specimen->clone(); takeInScripts(alone) && take(std::move(alone)))
        break;
    if (take(std::move(*specimen)))
      break;
  }
  return problem.empty() ? llvm::Error::success() : makeError("{0}", problem);
}

} // namespace tilescope
