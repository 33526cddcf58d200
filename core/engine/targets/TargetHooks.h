// The half of a `TargetDescriptor` that works on live IR. Only the worker has it.
#pragma once

#include "core/engine/execute/Backend.h"
#include "core/engine/figures/FigureReader.h"
#include "core/model/Checklist.h"
#include "core/model/Conflict.h"
#include "core/model/Machine.h"
#include "core/model/figures/PackFigure.h"

#include "llvm/TargetParser/Triple.h"

namespace llvm {
class Type;
}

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

/// What the plain route to LLVM takes where a module has a target's scalable vectors.
struct ScalableVectors {
  bool (*areUsedBy)(mlir::ModuleOp module);
  /// It runs once vector transfers are lowered.
  std::string storagePass;
  /// An option of `convert-vector-to-llvm`.
  std::string option;
};

/// Ops with that prefix are lowered by `convert-vector-to-llvm` with that option.
struct VectorDialect {
  std::string prefix, option;
};

/// What LLVM's code generator for one architecture needs looking after. All of it is required.
struct CodeHooks {
  llvm::Triple::ArchType architecture;
  /// Whether it is a matrix register's type, which only an optimizing register allocator can place.
  bool (*isTile)(const llvm::Type *type);
  /// Readies this process to run `module`, or says why it cannot.
  llvm::Error (*prepareHost)(const llvm::Module &module);
  void (*beforeEmitting)(llvm::Module &module);
  /// Whether the loops of a long function may each be given a function of their own.
  bool mayExtractLoops;
};

/// What a preset means its contractions to be multiplied by.
struct MatrixUnit {
  std::string preset;
  /// Completes "misses ...": `the AMX tiles`.
  std::string name;
  /// The preset's pass that takes whatever contractions are left.
  std::string fallback;
  /// Fails where the unit has no multiply of these element types. Null for a unit that takes any.
  llvm::Error (*checkTypes)(mlir::Type lhs, mlir::Type rhs, mlir::Type sum) = nullptr;
  /// Whether the preset leaves a program's contractions alone on purpose.
  bool (*isPassedOver)(mlir::Operation *module) = nullptr;
};

/// Passes that a step needs on its way to LLVM, each as `--pass-pipeline` spells it.
using ExtraPasses = std::vector<std::string> (*)(mlir::ModuleOp module);

/// `static Registered<TargetHooks> hooks({.order = 50, .backends = {...}});`
///
/// Whatever a target has no use for is left out.
struct TargetHooks {
  /// Where several targets would answer, the lowest is asked first.
  int order = 0;
  std::vector<MatrixUnit> units;
  std::vector<FigureReader> figures;
  std::vector<Conflict> (*findConflicts)(mlir::ModuleOp module) = nullptr;
  /// All that the pattern with that debug name needs of `op`, where the target knows the pattern.
  std::optional<Checklist> (*checklistOf)(mlir::Operation *op, llvm::StringRef pattern) = nullptr;
  /// What the pipeline is going to load a packed tensor into, as far as its passes tell.
  Holder (*holderFor)(const Program &program) = nullptr;
  /// The operand to which one of its multiplies adds the products, or null for other ops.
  mlir::OpOperand *(*accumulatorOf)(mlir::Operation *op) = nullptr;
  /// The machines to try in turn for the code of its ops, where the user names none.
  std::vector<Machine> (*machinesFor)(mlir::ModuleOp module) = nullptr;
  std::optional<CodeEmitter> emitter;
  std::vector<Backend> backends;
  std::optional<KernelHooks> kernels;
  /// They run before any op is lowered, and before vector transfers are.
  ExtraPasses beforeLowering = nullptr, beforeTransfers = nullptr;
  std::optional<ScalableVectors> scalable;
  std::vector<VectorDialect> vectorDialects;
  std::optional<CodeHooks> code;
  /// The dialects of the GPU targets whose binary LLVM makes in memory, with no vendor's tool.
  std::vector<std::string> compiledInMemory;
  /// What follows "step 3" in a note, where `module` needs a device that this computer lacks. An
  /// earlier step then runs in its place.
  std::optional<std::string> (*missingDevice)(mlir::ModuleOp module,
                                              const ExecutionSettings &settings) = nullptr;
};

inline llvm::ArrayRef<TargetHooks> allTargetHooks() { return Registered<TargetHooks>::all(); }

} // namespace tilescope
