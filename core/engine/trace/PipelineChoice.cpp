#include "core/engine/trace/PipelineChoice.h"

#include "core/base/Process.h"
#include "core/engine/Pipelines.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/OptCommand.h"
#include "core/text/PipelineMarks.h"
#include "core/text/PipelineText.h"
#include "passes/common/Search.h"
#include "passes/version/Names.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Program.h"
#include "mlir/Pass/PassRegistry.h"

namespace tilescope {

static std::string suitablePreset(mlir::ModuleOp module) {
  llvm::StringSet<> names;
  bool scalable = false;
  module->walk([&](mlir::Operation *op) {
    names.insert(op->getName().getStringRef());
    for (mlir::Type type : op->getResultTypes())
      if (auto vector = mlir::dyn_cast<mlir::VectorType>(type))
        scalable |= vector.isScalable();
  });
  for (const Preset &preset : llvm::reverse(allPresets())) {
    std::string prefix = version::spelled(preset.chosenByDialect + ".");
    bool byDialect =
        llvm::any_of(names.keys(), [&](llvm::StringRef name) { return name.starts_with(prefix); });
    if (byDialect || (scalable && preset.chosenByScalableVectors))
      return preset.name;
  }
  return allPresets().front().name;
}

static llvm::Error checkAnchors(llvm::ArrayRef<PassSpec> passes, mlir::MLIRContext &context) {
  for (const std::string &anchor : anchorsOf(passes)) {
    if (mlir::RegisteredOperationName::lookup(anchor, &context))
      continue;
    // One more dialect in the run's own context would change what `canonicalize` does.
    mlir::MLIRContext scratch(context.getDialectRegistry(), mlir::MLIRContext::Threading::DISABLED);
    scratch.getOrLoadDialect(llvm::StringRef(anchor).split('.').first);
    if (!mlir::RegisteredOperationName::lookup(anchor, &scratch))
      return noSuchAnchor(anchor);
  }
  return llvm::Error::success();
}

/// The name of an installed `mlir-opt` that has all of a pipeline's passes, where we lack one.
static std::optional<std::string> toolThatRuns(llvm::StringRef pipeline) {
  std::optional<std::vector<PassSpec>> passes = llvm::expectedToOptional(splitPipeline(pipeline));
  auto isOurs = [](const PassSpec &pass) {
    return mlir::PassInfo::lookup(pass.name) || mlir::PassPipelineInfo::lookup(pass.name);
  };
  if (!passes || llvm::all_of(*passes, isOurs))
    return std::nullopt;
  for (const std::string &name : {formatText("mlir-opt-{0}", LLVM_VERSION_MAJOR), {"mlir-opt"}}) {
    llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
    if (!path)
      continue;
    std::optional<std::string> help;
    llvm::consumeError(outputOf({*path, "--help"}).moveInto(help));
    const ToolCatalog catalog(help.value_or(""));
    if (llvm::all_of(*passes, [&](const PassSpec &pass) { return catalog.lists(pass.name); }))
      return name;
  }
  return std::nullopt;
}

llvm::Expected<Planned> choosePipeline(Replay &replay, const TraceRequest &request,
                                       const Target &target) {
  std::vector<std::string> notes;
  bool passedOver = false;
  auto choose = [&](const std::string &text, const char *reason) -> llvm::Expected<Planned> {
    llvm::Expected<std::vector<PassSpec>> passes = expandPipeline(text, target);
    if (!passes)
      return passes.takeError();
    if (llvm::Error error = checkAnchors(*passes, replay.context()))
      return error;
    return Planned{{text, passedOver ? substituteReason : reason, notes}, std::move(*passes)};
  };
  if (request.pipeline)
    return choose(*request.pipeline, "by -p");

  struct Offer {
    std::string pipeline;
    const char *what, *reason;
  };
  for (const Offer &offer :
       {Offer{replay.reproducerPipeline(), "the reproducer", reproducerReason},
        Offer{request.runLine.value_or(""), "the RUN line", "from the RUN line"}}) {
    if (offer.pipeline.empty())
      continue;
    llvm::Expected<Planned> plan = choose(offer.pipeline, offer.reason);
    if (plan)
      return plan;
    passedOver = true;
    notes.push_back(
        formatText("{0} is not used: {1}", offer.what, llvm::toString(plan.takeError())));
    if (std::optional<std::string> tool = toolThatRuns(offer.pipeline))
      notes.back() += formatText(". {0} has its passes: add --opt {0}", *tool);
  }
  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(0));
  if (hasTransformScript(input))
    return choose("transform-interpreter", "for the file's transform script");
  return choose(suitablePreset(input), "to suit the file's ops");
}

} // namespace tilescope
