// Hands a step to the reference.
#pragma once

#include "core/engine/PrintedModule.h"
#include "core/engine/execute/Setup.h"
#include "core/engine/reference/Interpreter.h"

namespace tilescope {

/// Use it only in a forked copy of the worker, since it may run passes.
class InterpretedStep {
public:
  /// `module` does not change. Both arguments must outlive this object, and it its interpreters.
  InterpretedStep(mlir::ModuleOp module, const Setup &setup);

  /// The error names the op that has no meaning in the reference.
  llvm::Expected<std::unique_ptr<reference::Interpreter>> interpreter(reference::Options options);
  OpPlace placeOf(mlir::Operation *op);
  /// The branches and the functions that none of the interpreter's runs reached.
  std::vector<OpPlace> neverRan(const reference::Interpreter &interpreter);

  /// The ops that are taken from their stock lowering.
  std::vector<std::string> lowered;

private:
  mlir::ModuleOp module;
  const Setup &setup;
  mlir::OwningOpRef<mlir::ModuleOp> copy;
  std::optional<PrintedModule> printed;
};

} // namespace tilescope
