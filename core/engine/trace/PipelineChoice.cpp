#include "core/engine/trace/PipelineChoice.h"

#include "core/analysis/RunLine.h"
#include "core/engine/Pipelines.h"

#include "llvm/ADT/StringSet.h"

namespace tilescope {

static bool hasTransformScript(mlir::ModuleOp module) {
  auto isEntry = [](mlir::Operation *op) {
    auto name = op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
    bool entry = op->getName().getStringRef() == "transform.named_sequence" && name &&
                 name.getValue() == "__transform_main";
    return entry ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return module->walk(isEntry).wasInterrupted();
}

static std::string suitablePreset(mlir::ModuleOp module) {
  llvm::StringSet<> dialects;
  module->walk([&](mlir::Operation *op) {
    dialects.insert(op->getName().getDialectNamespace());
    for (mlir::Type type : op->getResultTypes())
      if (auto vector = mlir::dyn_cast<mlir::VectorType>(type); vector && vector.isScalable())
        dialects.insert("arm_sme");
  });
  if (dialects.contains("xegpu"))
    return "xegpu";
  if (dialects.contains("arm_sme"))
    return "sme";
  return dialects.contains("amx") ? "amx" : "host";
}

llvm::Expected<Planned> loadAndPlan(Job &job, const std::optional<std::string> &given,
                                    const DiagnosticCollector::Sink &sink) {
  Planned plan;
  Program program = job.program;
  auto passOver = [&](const char *what, llvm::Error error) {
    if (!given)
      plan.choice.notes.push_back(
          formatText("{0} is not used: {1}", what, llvm::toString(std::move(error))));
    else
      llvm::consumeError(std::move(error));
  };
  std::optional<RunLine> runLine;
  if (llvm::Error error = readRunLine(program.source.bytes).moveInto(runLine))
    passOver("the RUN line", std::move(error));
  program.dialects.allowUnregistered |= runLine && runLine->allowUnregistered;
  plan.dialects = program.dialects;

  std::unique_ptr<Replay> &replay = job.engine.replay;
  replay.reset();
  if (llvm::Error error = Replay::load(job.engine.registry, program, sink).moveInto(replay))
    return error;
  mlir::ModuleOp input = llvm::cantFail(replay->viewAt(0));

  auto choose = [&](const std::string &text, const char *reason) {
    plan.choice.text = text;
    plan.choice.reason = reason;
    return expandPipeline(text, program.target).moveInto(plan.passes);
  };
  auto offer = [&](const char *what, const std::string &text, const char *reason) {
    llvm::Error error = choose(text, reason);
    if (!error)
      return true;
    passOver(what, std::move(error));
    return false;
  };
  auto settle = [&]() -> llvm::Error {
    if (given)
      return choose(*given, "by -p");
    const std::string &reproducer = replay->reproducerPipeline();
    if (!reproducer.empty() && offer("the reproducer", reproducer, "from the file's reproducer"))
      return llvm::Error::success();
    if (runLine && offer("the RUN line", runLine->pipeline, "from the RUN line"))
      return llvm::Error::success();
    if (hasTransformScript(input))
      return choose("transform-interpreter", "for the file's transform script");
    return choose(suitablePreset(input), "to suit the file's ops");
  };
  if (llvm::Error error = settle())
    return error;
  program.passes = plan.passes;
  replay->adopt(program);
  return plan;
}

} // namespace tilescope
