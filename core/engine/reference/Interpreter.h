// Runs a function by our own meaning of its ops, with no pass and no compiler.
//
// It knows poison, undefined values, bounds, freed memory, read-only buffers, and races between the
// iterations of a parallel loop. For each float it can say how far another sound way of rounding
// may move it.
#pragma once

#include "core/engine/reference/Boundary.h"

#include "llvm/Support/Error.h"

namespace tilescope::reference {

/// Whether the op has a meaning, at least in some of its forms.
bool hasMeaning(mlir::Operation *op);

class Interpreter {
public:
  /// Says where an op stands.
  using Locator = std::function<OpPlace(mlir::Operation *)>;

  /// `function` is the entry of `signature` as a step has it. Both must outlive the interpreter.
  /// The error names an op that has no meaning.
  static llvm::Expected<std::unique_ptr<Interpreter>> create(mlir::FunctionOpInterface function,
                                                             const Signature &signature,
                                                             const Options &options,
                                                             Locator locate);

  /// A run that needs more than `fuel`, which counts about nanoseconds, ends as `TimedOut`. One
  /// that meets a form of an op that has no meaning ends as `NotRun`.
  Execution run(const DataSet &data, int64_t fuel);

  /// The blocks that no run has entered, but for those within others of them.
  std::vector<mlir::Block *> blocksNeverRun() const;

private:
  Interpreter(mlir::FunctionOpInterface function, const Signature &signature,
              const Options &options, Locator locate);
  Cells giveArgument(size_t index, const DataSet &data, llvm::ArrayRef<Cells> earlier);
  void call(const DataSet &data, Execution &execution);
  void addGlobals(Execution &execution);

  mlir::FunctionOpInterface function;
  const Signature &signature;
  Locator locate;
  Machine machine;
  std::optional<Boundary> boundary;
  Slots arguments, results;
};

} // namespace tilescope::reference
