#include "core/engine/trace/PipelineChoice.h"

#include "core/engine/Pipelines.h"
#include "core/model/Error.h"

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

llvm::Expected<Planned> choosePipeline(Replay &replay, const TraceRequest &request,
                                       const Target &target) {
  std::vector<std::string> notes;
  auto choose = [&](const std::string &text, const char *reason) -> llvm::Expected<Planned> {
    llvm::Expected<std::vector<PassSpec>> passes = expandPipeline(text, target);
    if (!passes)
      return passes.takeError();
    return Planned{{text, reason, notes}, std::move(*passes)};
  };
  if (request.pipeline)
    return choose(*request.pipeline, "by -p");

  struct Offer {
    std::string pipeline;
    const char *what, *reason;
  };
  for (const Offer &offer :
       {Offer{replay.reproducerPipeline(), "the reproducer", "from the file's reproducer"},
        Offer{request.runLine.value_or(""), "the RUN line", "from the RUN line"}}) {
    if (offer.pipeline.empty())
      continue;
    llvm::Expected<Planned> plan = choose(offer.pipeline, offer.reason);
    if (plan)
      return plan;
    notes.push_back(
        formatText("{0} is not used: {1}", offer.what, llvm::toString(plan.takeError())));
  }
  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(0));
  if (hasTransformScript(input))
    return choose("transform-interpreter", "for the file's transform script");
  return choose(suitablePreset(input), "to suit the file's ops");
}

} // namespace tilescope
