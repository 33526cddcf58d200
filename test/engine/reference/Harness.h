// Runs functions through the reference, for its tests.
#pragma once

#include "core/engine/reference/Interpreter.h"

#include "mlir/IR/BuiltinOps.h"

namespace tilescope::test {

/// A context with all of MLIR's dialects and passes.
std::unique_ptr<mlir::MLIRContext> makeUpstreamContext();
/// One that the tests share.
mlir::MLIRContext &upstreamContext();
/// Fails the test where the text is not valid.
mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef text,
                                        mlir::MLIRContext &context = upstreamContext());
Signature signatureOf(mlir::ModuleOp module, llvm::StringRef entry);

/// A function that cannot be prepared ends as `NotRun`.
Execution interpret(mlir::ModuleOp module, const Signature &signature,
                    const std::vector<Tensor> &inputs, const reference::Options &options = {},
                    int64_t fuel = 1'000'000'000);

} // namespace tilescope::test
