// Finds the function to run, and reads what it takes and gives.
#pragma once

#include "core/model/Execution.h"
#include "core/model/Program.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tilescope {

/// The element type of a scalar or of a shaped type, where a `Tensor` can hold it.
std::optional<ElementType> elementTypeOf(mlir::Type type);

/// The function with a body that has this name, in any nested module, or null.
mlir::FunctionOpInterface findFunction(mlir::ModuleOp module, llvm::StringRef name);

/// The functions that nothing calls, the likeliest entry first. Just `main` where there is one.
std::vector<std::string> entryCandidates(mlir::ModuleOp module);

struct CallableFunction {
  std::string name;
  /// Whether another function calls it too.
  bool called = false;
};
/// The candidates, and then every other public function.
std::vector<CallableFunction> callableFunctions(mlir::ModuleOp module);

/// The signature of `entry`, or of the first candidate where that is empty. A bare kernel gets the
/// launch size in its attributes.
llvm::Expected<Signature> readSignature(mlir::ModuleOp module, llvm::StringRef entry,
                                        const Target &target);

/// Passes may turn a tensor into a memref, but other changes would make the data mean otherwise.
llvm::Error checkStillTakes(mlir::FunctionOpInterface function, const Signature &signature);

/// The public globals beside `entry` that may change.
std::vector<Parameter> readGlobals(mlir::FunctionOpInterface entry, const Target &target);
/// The functions beside `entry` that have no body, and for which a stand-in can be made.
std::vector<External> readExternals(mlir::FunctionOpInterface entry, const Target &target);

/// The argument of `value`'s function that it is, is a cast of, or is computed into.
std::optional<uint32_t> argumentBehind(mlir::Value value);

/// Erases the transform scripts in `module`.
void eraseSchedules(mlir::ModuleOp module);

/// Erases all that the entry does not need, and gives a bare kernel a host function that launches
/// it. Returns the module that holds the function to call, which `calledName` names.
llvm::Expected<mlir::ModuleOp> isolateEntry(mlir::ModuleOp module, const Signature &signature);
std::string calledName(const Signature &signature);

} // namespace tilescope
