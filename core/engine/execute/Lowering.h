// Finishes lowering a step, whatever mix of dialects it holds, by the plainest route.
#pragma once

#include "passes/emulate/Emulator.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class LLVMContext;
}

namespace tilescope {

/// Runs passes, each as `--pass-pipeline` spells it. The error names the op that stopped them.
llvm::Error runPasses(mlir::ModuleOp module, llvm::ArrayRef<std::string> passes);

llvm::Error lowerTosa(mlir::ModuleOp module);
/// Gives every tensor a buffer.
llvm::Error bufferize(mlir::ModuleOp module);

/// Whether all of it translates to LLVM IR with no further pass.
bool isLoweredInFull(mlir::ModuleOp module);

/// Whether any op's name starts with one of `prefixes`, such as `vector.`.
bool holdsOps(mlir::ModuleOp module, llvm::ArrayRef<llvm::StringRef> prefixes);

/// Whether any value has a type that `matches`.
bool holdsType(mlir::ModuleOp module, llvm::function_ref<bool(mlir::Type)> matches);

/// Takes `module` to the LLVM dialect by the same route, but with no rewrite of ours, and returns
/// the passes with which `mlir-opt` does the same.
llvm::Expected<std::vector<std::string>> lowerWithStockPasses(mlir::ModuleOp module);

struct Lowered {
  std::unique_ptr<llvm::Module> module;
  /// The names of the emulators that it took.
  std::vector<std::string> emulated;
};

/// Takes `module` to LLVM IR. With emulation that runs on this host. With none, the target's ops
/// become its own intrinsics. The error names an op that cannot be lowered, and its line.
llvm::Expected<Lowered> lowerToLlvm(mlir::ModuleOp module, llvm::LLVMContext &context,
                                    const Target &target, Emulation emulation,
                                    llvm::function_ref<void()> beforeTranslating = {});

} // namespace tilescope
