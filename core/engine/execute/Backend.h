// Other ways to run a step or to print its code add themselves with
//
//     static Registered<Backend> qemu({"qemu", nullptr, runUnderQemu});
//
// They are called in a forked copy of the worker, whose stdout and stderr are captured. Lowering.h,
// Machine.h and CallFrame.h have the parts to build one from.
#pragma once

#include "core/base/Registered.h"
#include "core/model/Program.h"
#include "core/protocol/requests/ExecuteRequest.h"
#include "passes/emulate/Emulator.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

struct ExecutionMode {
  /// Calls the entry again and again, for its best time.
  bool bench = false;
  /// Keeps the machine code on disk, and looks for it there.
  bool cache = false;
  /// Fills fresh memory with NaN instead of zeros, so that reading it shows.
  bool poison = false;
  /// Lets compile time count for more than the code's speed, where the program is short.
  bool quick = false;
};

struct Invocation {
  /// The step's IR after `isolateEntry`, to be lowered in place.
  mlir::ModuleOp module;
  const Experiment &experiment;
  const ExecutionSettings &settings;
  const Target &target;
  ExecutionMode mode;
  /// Call it when compiling is done, with `backend` and `machine` filled in. A crash before it is
  /// not the program's fault, and one after it is.
  std::function<void(const Execution &)> starting;
  /// Ends the run as one that could not be compiled. `stopExecution` ends it as one that broke.
  std::function<void(std::string)> giveUp;
  /// Further functions for the program to call.
  std::vector<RuntimeSymbol> symbols;
};

struct Backend {
  /// As `--backend` takes it and results show it.
  std::string name;
  /// Whether to use it where the user names none. It may be null.
  bool (*claims)(mlir::ModuleOp module, const ExecutionSettings &settings);
  /// An error means that the step cannot run this way.
  llvm::Expected<Execution> (*run)(const Invocation &invocation);
};

/// The built-in way: compiles for this host, with emulators for what it lacks, and calls the code.
/// Without `emulate`, ops such as `gpu.launch_func` must already be calls that `--shared-libs` has.
llvm::Expected<Execution> executeOnHost(const Invocation &invocation, bool emulate = true);

/// Prints the code of modules that are not for a CPU.
struct CodeEmitter {
  bool (*claims)(mlir::ModuleOp module);
  llvm::Expected<EmitRequest::Answer> (*emit)(mlir::ModuleOp module, CodeForm form);
};

} // namespace tilescope
