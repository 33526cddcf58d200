#pragma once

#include "core/base/Error.h"
#include "core/engine/Client.h"
#include "core/engine/Loading.h"
#include "core/engine/inside/HookProbe.h"
#include "core/model/LineText.h"

#include "mlir/Pass/PassManager.h"

#include <list>
#include <set>

namespace tilescope {

struct KeptHistory;
class SourceNames;

/// Rebuilds the IR at any step by running the passes from the input, since printed IR does not
/// always parse back. It keeps the steps that were last asked for, up to a total size.
class Replay {
public:
  /// Parses the input. `sink` sees the diagnostics of that.
  static llvm::Expected<std::unique_ptr<Replay>> load(std::unique_ptr<mlir::MLIRContext> context,
                                                      const Program &program, Client &client,
                                                      const DiagnosticCollector::Sink &sink = {});

  /// Whether `program` starts from the same IR.
  bool holdsInputOf(const Program &program) const;
  /// Turns to `next`, keeping the steps that it shares with the present program. False where that
  /// would not give exactly the IR of a fresh start.
  bool adopt(const Program &next);

  const Program &program() const { return current; }
  mlir::MLIRContext &context() { return *ownContext; }
  Client &client() const { return ownClient; }
  const std::string &reproducerPipeline() const { return reproducer; }
  /// The names in the user's file, for a `PrintedModule`. They are read at the first call.
  const SourceNames &sourceNames();

  /// The IR after `step`, to read. It stays valid until the next call that takes a step.
  llvm::Expected<mlir::ModuleOp> viewAt(uint32_t step);
  /// The same as the caller's own copy.
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> copyAt(uint32_t step);
  /// Offers the IR after `step` for later calls to start from.
  void remember(uint32_t step, mlir::OwningOpRef<mlir::ModuleOp> module);

  /// Announces and runs the pass of `step` on `module`, which holds the step before. A pass that
  /// fails is a finding. `configure` may add instrumentation.
  llvm::Error runPass(uint32_t step, mlir::ModuleOp module,
                      const DiagnosticCollector::Sink &sink = {},
                      llvm::function_ref<void(mlir::PassManager &)> configure = {});

  /// "step 3 (cse)".
  std::string stepTitle(uint32_t step) const;

  /// What `historyThrough` last recorded.
  std::shared_ptr<KeptHistory> keptHistory;
  /// The hooks that libMLIR does not reach, once `checkHooks` has looked.
  std::optional<std::vector<Hook>> lostHooks;

private:
  struct Checkpoint {
    uint32_t step;
    mlir::OwningOpRef<mlir::ModuleOp> module;
    size_t ops = 0;
  };

  explicit Replay(Client &client) : ownClient(client) {}
  /// The dialects that a fresh start would have loaded by its first pass.
  std::set<std::string> dialectsAtStart(const std::set<std::string> &forPasses) const;
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> rebuild(uint32_t step);

  Client &ownClient;
  Program current;
  std::string reproducer;
  std::unique_ptr<mlir::MLIRContext> ownContext;
  /// The dialects that the passes have had loaded. They decide which patterns `canonicalize` has.
  std::set<std::string> passDialects, inputDialects;
  bool ranAnyPass = false;
  /// The steps that have put scripts into the context, which takes each only once.
  std::set<uint32_t> scriptsLoaded;
  mlir::OwningOpRef<mlir::ModuleOp> input;
  std::shared_ptr<const SourceNames> inputNames;
  /// Most recently used first.
  std::list<Checkpoint> checkpoints;
};

} // namespace tilescope
