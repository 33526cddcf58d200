#include "core/engine/Pipelines.h"

#include "core/base/Error.h"
#include "core/engine/CapturedOutput.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

#include <unistd.h>

namespace tilescope {

llvm::Error addPasses(mlir::OpPassManager &manager, llvm::StringRef pipeline) {
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  bool added = false;
  // A bad option value is reported on stderr alone.
  std::string complaints = captureOutput(STDERR_FILENO, [&] {
    added = mlir::succeeded(mlir::parsePassPipeline(pipeline, manager, stream));
  });
  if (added)
    return llvm::Error::success();

  llvm::StringRef cause = complaints.empty() ? problem : complaints;
  cause = cause.split('\n').first;
  for (llvm::StringRef prefix : {"error: ", "<Pass-Options-Parser>: "})
    if (cause.contains(prefix))
      cause = cause.split(prefix).second;
  return makeError("cannot use '{0}': {1}", pipeline, cause.ltrim(": "));
}

std::unique_ptr<mlir::PassManager> makePassManager(mlir::MLIRContext *context) {
  return std::make_unique<mlir::PassManager>(context, mlir::ModuleOp::getOperationName(),
                                             mlir::OpPassManager::Nesting::Implicit);
}

/// The passes that MLIR builds for `pass`, as it prints them.
static llvm::Expected<std::vector<PassSpec>> build(const PassSpec &pass) {
  mlir::OpPassManager manager(mlir::ModuleOp::getOperationName(),
                              mlir::OpPassManager::Nesting::Implicit);
  if (llvm::Error error = addPasses(manager, pass.text()))
    return error;
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  manager.printAsTextualPipeline(stream);
  return splitPipeline(printed);
}

std::vector<std::pair<std::string, std::string>> defaultOptions(llvm::StringRef pass) {
  // MLIR 22 crashes when it prints the options of this one pass.
  if (!mlir::PassInfo::lookup(pass) || pass == "llvm-use-default-visibility")
    return {};
  std::optional<std::vector<PassSpec>> built =
      llvm::expectedToOptional(build({{}, pass.str(), ""}));
  return built && built->size() == 1 ? splitOptions(built->front().options) : splitOptions("");
}

static void dropDefaultOptions(PassSpec &pass) {
  auto defaults = defaultOptions(pass.name);
  std::vector<std::string> kept;
  for (const auto &option : splitOptions(pass.options))
    if (!llvm::is_contained(defaults, option))
      kept.push_back(option.first + "=" + option.second);
  pass.options = llvm::join(kept, " ");
}

static void addTargetOptions(PassSpec &preset, const Target &target) {
  auto given = splitOptions(preset.options);
  auto add = [&](llvm::StringRef name, const std::string &value) {
    if (!llvm::is_contained(llvm::make_first_range(given), name))
      preset.options += formatText(" {0}={1}", name, value);
  };
  if (target.cpu != Target().cpu)
    add("target", target.cpu);
  if (target.threads != Target().threads)
    add("threads", std::to_string(target.threads));
}

/// Whether a pass for any op with some interface takes functions, and not modules.
static bool needsFunctions(const mlir::Pass &pass) {
  struct Access : mlir::Pass {
    using Pass::canScheduleOn;
  };
  using Test = bool (mlir::Pass::*)(mlir::RegisteredOperationName) const;
  static mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::func::FuncDialect>();
  auto takes = [&](llvm::StringRef op) {
    return (pass.*static_cast<Test>(&Access::canScheduleOn))(
        *mlir::RegisteredOperationName::lookup(op, &context));
  };
  return !takes(mlir::ModuleOp::getOperationName()) &&
         takes(mlir::func::FuncOp::getOperationName());
}

/// Checks a single pass, and puts it under the op that it needs.
static llvm::Expected<std::vector<PassSpec>> withNesting(PassSpec pass) {
  mlir::OpPassManager anyOp;
  if (llvm::Error error = addPasses(anyOp, PassSpec{{}, pass.name, pass.options}.text()))
    return error;
  std::optional<llvm::StringRef> needed = anyOp.begin()->getOpName();
  if (!needed && pass.anchors.empty() && needsFunctions(*anyOp.begin()))
    needed = mlir::func::FuncOp::getOperationName();
  llvm::StringRef innermost = pass.anchors.empty() ? mlir::ModuleOp::getOperationName()
                                                   : llvm::StringRef(pass.anchors.back());
  if (needed && innermost != *needed && innermost != mlir::OpPassManager::getAnyOpAnchorName())
    pass.anchors.push_back(needed->str());
  return std::vector{pass};
}

static llvm::Expected<std::vector<PassSpec>> expand(PassSpec pass, const Target &target) {
  bool isPipeline = mlir::PassPipelineInfo::lookup(pass.name);
  if (!isPipeline && !mlir::PassInfo::lookup(pass.name))
    return makeError("there is no pass or preset called '{0}'", pass.name);
  if (findPreset(pass.name))
    addTargetOptions(pass, target);
  if (!isPipeline)
    return withNesting(pass);
  llvm::Expected<std::vector<PassSpec>> built = build(pass);
  if (!built)
    return built;

  // A pipeline stays one step where text cannot rebuild its passes. The sparsifier's have settings
  // that no option spells.
  if (pass.name == "sparsifier")
    return std::vector{pass};
  for (PassSpec &part : *built) {
    dropDefaultOptions(part);
    if (llvm::errorToBool(build(part).takeError()))
      return std::vector{pass};
  }
  return built;
}

llvm::Expected<std::vector<PassSpec>> expandPipeline(llvm::StringRef pipeline,
                                                     const Target &target) {
  llvm::Expected<std::vector<PassSpec>> written = splitPipeline(pipeline);
  if (!written)
    return written;
  std::vector<PassSpec> passes;
  for (const PassSpec &pass : *written) {
    llvm::Expected<std::vector<PassSpec>> parts = expand(pass, target);
    if (!parts)
      return parts;
    llvm::append_range(passes, *parts);
  }
  return passes;
}

} // namespace tilescope
