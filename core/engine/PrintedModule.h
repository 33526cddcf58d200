#pragma once

#include "core/model/Program.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

/// The text of `op` as `mlir-opt` writes it. IR that does not verify comes out in generic form.
std::string printIr(mlir::Operation *op, const mlir::OpPrintingFlags &flags = {});

/// Links a module's ops and values to the lines and names that the user sees in its snapshot.
/// The module must not change while this lives.
class PrintedModule {
public:
  explicit PrintedModule(mlir::ModuleOp module, const mlir::OpPrintingFlags &flags = {});

  mlir::ModuleOp module() const { return root; }
  const std::string &text() const { return printed; }
  /// The line on which `op` starts. An op that its parent's syntax hides has the parent's line.
  uint32_t lineOf(mlir::Operation *op) const;
  /// The line of the op that defines `value` or owns its block.
  uint32_t lineOf(mlir::Value value) const;
  /// The op that starts on `line`, else the last one that starts before it. Null before the first.
  mlir::Operation *opAt(uint32_t line) const;
  /// `%3`, `%arg0`, `%5#1`.
  std::string nameOf(mlir::Value value) const;

  /// The value that `name` means on `line`. For line 0, the values of that name in any function.
  llvm::SmallVector<mlir::Value> valuesNamed(llvm::StringRef name, uint32_t line = 0) const;
  /// The values that `source`, from which the module was loaded, calls `name`.
  llvm::SmallVector<mlir::Value> valuesNamedInSource(const Source &source,
                                                     llvm::StringRef name) const;

private:
  mlir::ModuleOp root;
  mlir::AsmState::LocationMap positions;
  mutable mlir::AsmState state;
  std::string printed;
  /// Ascending.
  std::vector<std::pair<uint32_t, mlir::Operation *>> opsByLine;
};

} // namespace tilescope
