// Emulation is a lowering: before a step runs, each emulator that finds ops which the host lacks
// turns them into portable code or into calls to its runtime. An emulator adds itself with
//
//     static Registered<Emulator> amx({"AMX", needsAmx, amxSteps, amxRuntime});
#pragma once

#include "core/model/Program.h"
#include "core/model/Registered.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

struct RuntimeSymbol {
  std::string name;
  void *address;
};

struct Emulator {
  /// What it imitates, as shown to the user.
  std::string name;
  /// Whether `module`, at whatever level it stands, holds ops that this host cannot run natively.
  bool (*needed)(mlir::ModuleOp module);
  /// Passes that replace those ops, each as `--pass-pipeline` spells it. They run after
  /// bufferization, and leave upstream dialects that lower to the host's LLVM in the plain way.
  std::vector<std::string> (*steps)(const Target &target);
  /// Host functions that the replacements, or the user's program, may call.
  std::vector<RuntimeSymbol> (*runtime)();
};

} // namespace tilescope
