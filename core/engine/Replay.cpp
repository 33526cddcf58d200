#include "core/engine/Replay.h"

#include "core/engine/PassGuard.h"
#include "core/engine/Pipelines.h"
#include "core/engine/SourceNames.h"
#include "core/text/targets/TextTarget.h"
#include "passes/version/Api.h"

namespace tilescope {

/// About 300 MB. The latest checkpoint is kept whatever its size.
constexpr size_t checkpointOpLimit = 1'500'000;

static std::set<std::string> loadedDialects(mlir::MLIRContext &context) {
  std::set<std::string> names;
  for (mlir::Dialect *dialect : context.getLoadedDialects())
    names.insert(dialect->getNamespace().str());
  return names;
}

llvm::Expected<std::unique_ptr<Replay>> Replay::load(std::unique_ptr<mlir::MLIRContext> context,
                                                     const Program &program, Client &client,
                                                     const DiagnosticCollector::Sink &sink) {
  std::unique_ptr<Replay> replay(new Replay(client));
  replay->current = program;
  replay->ownContext = std::move(context);
  if (!program.has(Capability::Passes))
    return replay;

  client.announce("loading " + program.source.name);
  llvm::Expected<LoadedModule> loaded = loadModule(replay->context(), program.source, sink);
  if (!loaded)
    return loaded.takeError();
  replay->input = std::move(loaded->module);
  replay->reproducer = std::move(loaded->reproducerPipeline);
  replay->inputDialects = loadedDialects(replay->context());
  replay->adopt(program);
  return replay;
}

const SourceNames &Replay::sourceNames() {
  if (!inputNames)
    inputNames = input ? std::make_shared<SourceNames>(current.source, *input)
                       : std::make_shared<SourceNames>();
  return *inputNames;
}

bool Replay::holdsInputOf(const Program &program) const {
  if (!scriptsLoaded.empty() && program.opening != current.opening)
    return false;
  return program.has(Capability::Passes) && current.has(Capability::Passes) &&
         program.source == current.source && program.dialects == current.dialects;
}

std::set<std::string> Replay::dialectsAtStart(const std::set<std::string> &forPasses) const {
  mlir::MLIRContext scratch(ownContext->getDialectRegistry(),
                            mlir::MLIRContext::Threading::DISABLED);
  for (const std::string &name : llvm::concat<const std::string>(inputDialects, forPasses))
    scratch.getOrLoadDialect(name);
  return loadedDialects(scratch);
}

bool Replay::adopt(const Program &next) {
  if (!holdsInputOf(next))
    return false;

  // `mlir-opt` loads what any pass depends on before the first one runs.
  std::unique_ptr<mlir::PassManager> manager = makePassManager(&context());
  for (const PassSpec &pass : next.passes)
    llvm::consumeError(addPasses(*manager, pass.text()));
  mlir::DialectRegistry needed;
  manager->getDependentDialects(needed);
  std::set<std::string> names = version::dialectNames(needed);
  context().appendDialectRegistry(needed);
  bool onlyAdds = !ranAnyPass && std::ranges::includes(names, passDialects);
  if (names != passDialects && !onlyAdds && dialectsAtStart(names) != dialectsAtStart(passDialects))
    return false;
  for (const std::string &name : names)
    context().getOrLoadDialect(name);
  passDialects = std::move(names);

  size_t shared = std::ranges::mismatch(current.passes, next.passes).in1 - current.passes.begin();
  checkpoints.remove_if([&](const auto &checkpoint) { return checkpoint.step > shared; });
  current.passes = next.passes;
  current.target = next.target;
  current.trust = next.trust;
  current.opening = next.opening;
  return true;
}

std::string Replay::stepTitle(uint32_t step) const {
  return formatText("step {0} ({1})", step, step ? current.passes[step - 1].name : "input");
}

llvm::Error Replay::runPass(uint32_t step, mlir::ModuleOp module,
                            const DiagnosticCollector::Sink &sink,
                            llvm::function_ref<void(mlir::PassManager &)> configure) {
  if (scriptsLoaded.contains(step))
    return llvm::Error::success();
  client().announce(stepTitle(step));
  std::unique_ptr<mlir::PassManager> manager = makePassManager(&context());
  if (llvm::Error error = addPasses(*manager, current.passes[step - 1].text()))
    return error;
  if (configure)
    configure(*manager);
  ranAnyPass = true;
  DiagnosticCollector collector(&context(), &current.source, sink);
  PassGuard guard(context(), current.trust, current.passes[step - 1]);
  if (mlir::succeeded(manager->run(module)) && !guard.refused()) {
    if (current.passes[step - 1].loadsScripts())
      scriptsLoaded.insert(step);
    return llvm::Error::success();
  }
  std::string errors = collector.errors();
  if (errors.empty())
    return makeFinding("{0} failed without a message", stepTitle(step));
  return makeFinding("{0} failed\n{1}", stepTitle(step), errors);
}

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> Replay::rebuild(uint32_t step) {
  if (!current.has(Capability::Passes)) {
    client().announce("loading " + stepTitle(step));
    std::string text = client().textOfStep(step);
    if (text.empty())
      return makeError("{0} has no IR", stepTitle(step));
    llvm::Expected<LoadedModule> loaded =
        loadModule(context(), {formatText("step {0}", step), text});
    if (!loaded) {
      std::string failure = llvm::toString(loaded.takeError()), reason = whyNotRun(text);
      return makeError("{0}", reason.empty() ? failure : reason);
    }
    return std::move(loaded->module);
  }

  uint32_t from = 0;
  mlir::ModuleOp start = *input;
  for (const Checkpoint &checkpoint : checkpoints)
    if (checkpoint.step > from && checkpoint.step < step) {
      from = checkpoint.step;
      start = *checkpoint.module;
    }
  mlir::OwningOpRef<mlir::ModuleOp> module = copyExactly(start);
  while (from < step)
    if (llvm::Error error = runPass(++from, *module))
      return error;
  return module;
}

llvm::Expected<mlir::ModuleOp> Replay::viewAt(uint32_t step) {
  if (step > current.passes.size())
    return makeError("there is no step {0}: the steps are 0 to {1}", step, current.passes.size());
  if (step == 0 && input)
    return *input;
  auto known = llvm::find_if(checkpoints, [&](const auto &each) { return each.step == step; });
  if (known != checkpoints.end()) {
    checkpoints.splice(checkpoints.begin(), checkpoints, known);
  } else {
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = rebuild(step);
    if (!module)
      return module.takeError();
    remember(step, std::move(*module));
  }
  return *checkpoints.front().module;
}

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> Replay::copyAt(uint32_t step) {
  llvm::Expected<mlir::ModuleOp> module = viewAt(step);
  if (!module)
    return module.takeError();
  return copyExactly(*module);
}

void Replay::remember(uint32_t step, mlir::OwningOpRef<mlir::ModuleOp> module) {
  checkpoints.remove_if([&](const auto &checkpoint) { return checkpoint.step == step; });
  Checkpoint &added = checkpoints.emplace_front(Checkpoint{step, std::move(module)});
  added.module->walk([&](mlir::Operation *) { ++added.ops; });
  size_t total = 0;
  checkpoints.remove_if([&](const Checkpoint &each) {
    total += each.ops;
    return total > checkpointOpLimit && &each != &added;
  });
}

} // namespace tilescope
