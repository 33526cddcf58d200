#pragma once

#include "llvm/Support/Error.h"
#include "mlir/Pass/PassOptions.h"
#include "mlir/Pass/PassRegistry.h"

#include <string>
#include <vector>

namespace tilescope {

/// What every preset takes. `--target` and `--threads` fill these in where the pipeline does not.
struct PresetOptions : mlir::PassPipelineOptions<PresetOptions> {
  Option<std::string> target{*this, "target", llvm::cl::desc("The CPU to compile for"),
                             llvm::cl::init("native")};
  Option<unsigned> threads{*this, "threads", llvm::cl::desc("How many threads the kernel uses"),
                           llvm::cl::init(1)};
};

/// A preset's steps, each a pass as `--pass-pipeline` spells it, or why there are none.
using PresetSteps = llvm::Expected<std::vector<std::string>>;

mlir::LogicalResult
addPresetSteps(mlir::OpPassManager &manager, PresetSteps steps,
               llvm::function_ref<mlir::LogicalResult(const llvm::Twine &)> reportError);

/// Registers, as a pass pipeline, a preset that a `TargetDescriptor` lists. `Options` derives from
/// `PresetOptions`.
template <class Options = PresetOptions>
struct PresetRegistration {
  PresetRegistration(llvm::StringRef name, llvm::StringRef description,
                     PresetSteps (*steps)(const Options &)) {
    mlir::registerPassPipeline(
        name, description,
        [steps](mlir::OpPassManager &manager, llvm::StringRef text, auto reportError) {
          Options options;
          std::string problem;
          llvm::raw_string_ostream stream(problem);
          if (mlir::failed(options.parseFromString(text, stream)))
            return reportError(problem);
          return addPresetSteps(manager, steps(options), reportError);
        },
        [](auto visit) { visit(Options()); });
  }
};

} // namespace tilescope
