#include "core/engine/OptStandIn.h"

#include "core/base/Installation.h"
#include "core/engine/PassGuard.h"
#include "passes/common/Upstream.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ToolOutputFile.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

#include <cstdio>
#include <deque>

namespace tilescope {

constexpr llvm::StringLiteral guardedRole = "--as-opt", trustingRole = "--as-trusting-opt";

std::vector<std::string> standInCommand(bool trusted) {
  return {ownPath(), (trusted ? trustingRole : guardedRole).str()};
}

/// Each chunk has a context of its own, and leaves a guard in `guards`.
static bool runOpt(int count, char **arguments, Trust trust, std::deque<PassGuard> &guards) {
  mlir::DialectRegistry registry;
  registerUpstream(registry);
  auto [inputName, outputName] =
      mlir::registerAndParseCLIOptions(count, arguments, "mlir-opt", registry);
  const mlir::MlirOptMainConfig asked = mlir::MlirOptMainConfig::createFromCLOptions();
  mlir::MlirOptMainConfig guarded = asked;
  guarded.setPassPipelineSetupFn([&](mlir::PassManager &manager) {
    guards.emplace_back(*manager.getContext(), trust, PassSpec());
    return asked.setupPassPipeline(manager);
  });

  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> input = mlir::openInputFile(inputName, &error);
  std::unique_ptr<llvm::ToolOutputFile> output =
      input ? mlir::openOutputFile(outputName, &error) : nullptr;
  if (!output) {
    llvm::errs() << error << "\n";
    return false;
  }
  output->keep();
  return mlir::succeeded(mlir::MlirOptMain(output->os(), std::move(input), registry, guarded));
}

void actAsStandInIfAsked(int count, char **arguments) {
  if (count < 2 || (arguments[1] != guardedRole && arguments[1] != trustingRole))
    return;
  Trust trust = arguments[1] == trustingRole ? Trust::File : Trust::Nobody;
  std::string name = "mlir-opt";
  arguments[1] = name.data();
  std::deque<PassGuard> guards;
  bool succeeded = runOpt(count - 1, arguments + 1, trust, guards);
  bool refused = llvm::any_of(guards, std::mem_fn(&PassGuard::refused));
  llvm::outs().flush();
  std::fflush(nullptr);
  // The guards have outlived their contexts, and so must not be destroyed.
  std::_Exit(refused ? standInRefusalStatus : !succeeded);
}

} // namespace tilescope
