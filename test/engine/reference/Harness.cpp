#include "test/engine/reference/Harness.h"

#include "core/engine/Loading.h"
#include "core/engine/execute/Entry.h"
#include "passes/common/Upstream.h"
#include "test/support/Test.h"

namespace tilescope::test {

std::unique_ptr<mlir::MLIRContext> makeUpstreamContext() {
  static mlir::DialectRegistry registry;
  [[maybe_unused]] static bool registered = (registerUpstream(registry), true);
  return std::make_unique<mlir::MLIRContext>(registry, mlir::MLIRContext::Threading::DISABLED);
}

mlir::MLIRContext &upstreamContext() {
  static std::unique_ptr<mlir::MLIRContext> context = makeUpstreamContext();
  return *context;
}

mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef text, mlir::MLIRContext &context) {
  return unwrap(loadModule(context, {"input.mlir", text.str()})).module;
}

Signature signatureOf(mlir::ModuleOp module, llvm::StringRef entry) {
  return unwrap(readSignature(module, entry, {}));
}

Execution interpret(mlir::ModuleOp module, const Signature &signature,
                    const std::vector<Tensor> &inputs, const reference::Options &options,
                    int64_t fuel) {
  auto locate = [](mlir::Operation *op) {
    auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    return OpPlace{op->getName().getStringRef().str(), place ? place.getLine() : 0};
  };
  auto interpreter = reference::Interpreter::create(findFunction(module, signature.entry),
                                                    signature, options, locate);
  if (!interpreter)
    return {.ending = Ending::NotRun, .problem = llvm::toString(interpreter.takeError())};
  return (*interpreter)->run({.inputs = inputs}, fuel);
}

} // namespace tilescope::test
