// The half of a `TargetDescriptor` that works on live IR. Only the worker has it.
#pragma once

#include "core/engine/execute/Backend.h"
#include "core/engine/figures/FigureReader.h"
#include "core/model/Conflict.h"
#include "core/model/Machine.h"

namespace tilescope {

/// What a target with GPU kernels can tell of them. All of it is required.
struct KernelHooks {
  bool (*holdsKernels)(mlir::Operation *scope);
  /// The subgroup size that `scope` calls for, if it says.
  std::optional<int64_t> (*statedLanes)(mlir::Operation *scope);
  /// Gives `module` a subgroup size for the case that it states none itself.
  void (*assumeLanes)(mlir::ModuleOp module, int64_t lanes);
  /// The launch size that a bare kernel calls for, if it says.
  std::optional<LaunchSize> (*launchSize)(mlir::Operation *kernel);
  /// The type in which the host gives a kernel's argument.
  mlir::Type (*hostType)(mlir::Type argument);
};

/// Passes that a step needs on its way to LLVM, each as `--pass-pipeline` spells it.
using ExtraPasses = std::vector<std::string> (*)(mlir::ModuleOp module);

/// `static Registered<TargetHooks> hooks({.order = 50, .backends = {...}});`
///
/// Whatever a target has no use for is left out.
struct TargetHooks {
  /// Where several targets would answer, the lowest is asked first.
  int order = 0;
  std::vector<FigureReader> figures;
  std::vector<Conflict> (*findConflicts)(mlir::ModuleOp module) = nullptr;
  /// The operand to which one of its multiplies adds the products, or null for other ops.
  mlir::OpOperand *(*accumulatorOf)(mlir::Operation *op) = nullptr;
  /// The machines to try in turn for the code of its ops, where the user names none.
  std::vector<Machine> (*machinesFor)(mlir::ModuleOp module) = nullptr;
  std::optional<CodeEmitter> emitter;
  std::vector<Backend> backends;
  std::optional<KernelHooks> kernels;
  /// They run before any op is lowered, and before vector transfers are.
  ExtraPasses beforeLowering = nullptr, beforeTransfers = nullptr;
  /// What follows "step 3" in a note, where `module` needs a device that this computer lacks. An
  /// earlier step then runs in its place.
  std::optional<std::string> (*missingDevice)(mlir::ModuleOp module,
                                              const ExecutionSettings &settings) = nullptr;
};

inline llvm::ArrayRef<TargetHooks> allTargetHooks() { return Registered<TargetHooks>::all(); }

} // namespace tilescope
