#pragma once

#include "core/engine/reduce/OptTool.h"

#include "mlir/IR/MLIRContext.h"

namespace tilescope {

constexpr llvm::StringLiteral
    runnerLibrariesInShell("$MLIR_LIB/libmlir_runner_utils.so,$MLIR_LIB/libmlir_c_runner_utils.so");

/// How stock tools take a test's program from the pass at fault to its printed numbers.
struct StockRun {
  struct Result {
    /// What it printed, or how it broke.
    std::string printed;
    /// Whether the program's CHECK lines hold.
    bool passes = false;
  };
  /// The error says why the program did not run here.
  llvm::Expected<Result> run(llvm::StringRef program, llvm::ArrayRef<PassSpec> passes) const;

  bool uses(llvm::StringRef pass) const;
  /// What follows the first tool in a shell command, on lines of its own.
  std::string restOfCommand() const;

  OptTool tool;
  double limitSeconds = 0;
  std::vector<PassSpec> lowering;
  /// Ops to add to the program: a transform script for what no stock pass lowers. May be empty.
  std::string script;
};

/// The lowering also takes the program as it is, which is what a mended pass may leave. It runs
/// passes, so use it only in a forked copy of the worker.
llvm::Expected<StockRun> planStockRun(mlir::MLIRContext &context, llvm::StringRef program,
                                      llvm::ArrayRef<PassSpec> passes, const OptTool &tool,
                                      double limitSeconds);

} // namespace tilescope
