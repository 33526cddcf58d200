// Emulation is a lowering: before a step runs, each emulator that finds ops which the host lacks
// turns them into portable code or into calls to its runtime. An emulator adds itself with
//
//     static Registered<Emulator> amx({.name = "AMX", .needed = needsAmx, .steps = amxSteps});
#pragma once

#include "core/base/Registered.h"
#include "core/model/Program.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
}

namespace tilescope {

struct RuntimeSymbol {
  std::string name;
  void *address;
};

/// Which of a target's instructions are emulated.
enum class Emulation : uint8_t { None, WhatHostLacks, All };

struct Emulator {
  /// What it imitates, as shown to the user.
  std::string name;
  /// Emulators lower a module one after another, the lowest first.
  int order = 0;
  /// Whether `module`, at whatever level it stands, holds ops for it to replace.
  bool (*needed)(mlir::ModuleOp module, Emulation emulation);
  /// Passes that replace those ops, each as `--pass-pipeline` spells it. They run after
  /// bufferization, and leave upstream dialects that lower to the host's LLVM in the plain way.
  std::vector<std::string> (*steps)(const Target &target) = nullptr;
  /// Host functions that the replacements, or the user's program, may call. They are on offer in
  /// every run. Each run has a process of its own, so they may keep their state in globals.
  std::vector<RuntimeSymbol> (*runtime)() = nullptr;
  /// Replaces intrinsics after translation to LLVM IR, and before that is optimized.
  llvm::Error (*rewriteLlvm)(llvm::Module &module, Emulation emulation) = nullptr;
};

/// Whether `root` or an op inside it passes `test`.
inline bool holdsOp(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> test) {
  auto visit = [&](mlir::Operation *op) { return mlir::WalkResult(mlir::failure(test(op))); };
  return root->walk(visit).wasInterrupted();
}

/// For an emulator's runtime: tells the user of something that the hardware would get wrong or
/// refuse, such as a race. `line` is in the user's file, or 0. Any thread may call it, and repeats
/// are dropped.
void reportHazard(llvm::StringRef message, uint32_t line = 0);
/// Reports a hazard after which the run cannot go on, such as a deadlock, and ends the run.
[[noreturn]] void stopExecution(llvm::StringRef message, uint32_t line = 0);

/// Sets where hazards go. By default they are printed.
void setHazardSink(std::function<void(llvm::StringRef message, uint32_t line, bool fatal)> sink);

} // namespace tilescope
