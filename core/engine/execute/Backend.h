// A back end compiles a step once, and gives back an `Executable`. `execute` calls it.
//
// Both happen in a forked copy of the worker, whose stdout and stderr are captured. Lowering.h,
// CodeGenerator.h and Trampoline.h have the parts to build a back end from, and TargetHooks.h lists
// it.
#pragma once

#include "core/base/Registered.h"
#include "core/engine/execute/Trampoline.h"
#include "core/model/Program.h"
#include "core/protocol/requests/ExecuteRequest.h"
#include "passes/emulate/Emulator.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

class CodeObserver;

struct ExecutionMode {
  /// Calls the entry again and again, for its best time.
  bool bench = false;
  /// Keeps the machine code on disk, and looks for it there.
  bool cache = false;
  /// Fills fresh memory with NaN instead of zeros, so that reading it shows.
  bool poison = false;
  /// Lets compile time count for more than the code's speed, where the program is short.
  bool quick = false;
  /// Makes runs repeatable: the globals start anew for each data set, and the clock stands still.
  bool repeatable = false;
  /// For how long `bench` calls the entry.
  double benchSeconds = 0.3;
  /// It may be null.
  CodeObserver *observer = nullptr;
};

struct Invocation {
  /// The step's IR after `isolateEntry`, to be lowered in place.
  mlir::ModuleOp module;
  const Experiment &experiment;
  const ExecutionSettings &settings;
  const Target &target;
  ExecutionMode mode;
  /// Ends the run as one that could not be compiled. `stopExecution` ends it as one that broke.
  std::function<void(std::string)> giveUp;
  /// Further functions for the program to call.
  std::vector<RuntimeSymbol> symbols;
};

/// Code that is ready to be called on images, which CallFrame.h describes. A call that cannot go on
/// ends the run with `stopExecution`.
class Executable {
public:
  using Image = llvm::MutableArrayRef<uint8_t>;

  virtual ~Executable() = default;

  /// Memory that the code sees at the same address, aligned to 64 bytes.
  virtual Image allocateImage(size_t bytes) = 0;
  /// The code's bytes at an address, or null where it has none.
  virtual const uint8_t *bytesAt(uint64_t address, size_t size) const = 0;

  /// Readies the heap for the calls on one data set, and runs the module's constructors.
  virtual void start(Image image) = 0;
  /// Calls the entry, and returns the seconds that it took.
  virtual double call(Image image) = 0;
  /// Ends the run if the code has written beside a block of its heap.
  virtual void checkHeap() {}
  /// Switches to a heap that checks nothing. False where there is no room for `callAgain`.
  virtual bool startTiming() = 0;
  /// As `call`, and frees the blocks that this call has kept.
  virtual double callAgain(Image image) = 0;
  /// Runs the module's destructors.
  virtual void stop() = 0;

  Trampoline trampoline;
  /// What is known before any call: `backend`, `machine`, `cached` and `offloaded`.
  Execution facts;
};

/// The error says why the step cannot run this way.
using Compiled = llvm::Expected<std::unique_ptr<Executable>>;

struct Backend {
  BackendId id;
  Compiled (*compile)(const Invocation &invocation);
  /// Whether to use it where the user names none. It may be null.
  bool (*claims)(mlir::ModuleOp module) = nullptr;
  /// False where it lowers with the very passes that the input's results are to judge.
  bool mayRunInput = true;
};

/// The built-in way: compiles for this process. With no emulation, ops such as `gpu.launch_func`
/// must already be calls that `--shared-libs` has.
Compiled compileForHost(const Invocation &invocation, Emulation emulation);

/// The back end that a target has registered as `id`, or null.
const Backend *findBackend(const BackendId &id);
/// An error where `id` names a back end that there is not.
llvm::Error checkBackend(const BackendId &id);
/// Compiles with the back end that the settings name, else with the one that suits the step.
Compiled compile(const Invocation &invocation);

/// Prints the code of modules that are not for a CPU.
struct CodeEmitter {
  bool (*claims)(mlir::ModuleOp module);
  llvm::Expected<EmitRequest::Answer> (*emit)(mlir::ModuleOp module, CodeForm form);
};

} // namespace tilescope
