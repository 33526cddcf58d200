#pragma once

#include "core/engine/Diagnostics.h"
#include "core/model/Program.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tilescope {

struct LoadedModule {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The pipeline of a reproducer block, or empty.
  std::string reproducerPipeline;
};

/// Parses and verifies text or bytecode as `mlir-opt` does. The error quotes the diagnostics.
llvm::Expected<LoadedModule> loadModule(mlir::MLIRContext &context, const Source &source,
                                        const DiagnosticCollector::Sink &sink = {});

/// A copy that passes cannot tell from the original: unlike `clone`, it keeps the order of uses.
mlir::OwningOpRef<mlir::ModuleOp> copyExactly(mlir::ModuleOp module);

} // namespace tilescope
