#pragma once

#include "core/model/Program.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace tilescope {

/// Adds a textual pipeline, without its root module, to `manager`. The error says what is wrong
/// with a name or an option.
llvm::Error addPasses(mlir::OpPassManager &manager, llvm::StringRef pipeline);

/// A manager for modules that nests each pass under the op that it needs, as `mlir-opt` does.
std::unique_ptr<mlir::PassManager> makePassManager(mlir::MLIRContext *context);

/// The single passes that a pipeline stands for, checked, with presets and other registered
/// pipelines expanded and nesting spelled out.
llvm::Expected<std::vector<PassSpec>> expandPipeline(llvm::StringRef pipeline,
                                                     const Target &target);

/// The options that a pass has when none are given, as the pass prints them.
std::vector<std::pair<std::string, std::string>> defaultOptions(llvm::StringRef pass);

} // namespace tilescope
