#pragma once

#include "passes/common/Search.h"

namespace tilescope {

/// The stock passes that take the `async` ops in `root` to the LLVM dialect; none where it has no
/// such op. With `optimizeCounts`, they leave out the reference counts that cancel each other.
inline std::vector<std::string> asyncPasses(mlir::Operation *root, bool optimizeCounts) {
  auto isAsync = [](mlir::Operation *op) { return op->getName().getDialectNamespace() == "async"; };
  auto countsReferences = [](mlir::Operation *op) {
    llvm::StringRef name = op->getName().getStringRef();
    return name == "async.runtime.add_ref" || name == "async.runtime.drop_ref";
  };
  if (!anyOp(root, isAsync))
    return {};
  std::vector<std::string> passes{"async-func-to-async-runtime", "async-to-async-runtime"};
  // Counting references a second time would free each token twice.
  if (!anyOp(root, countsReferences)) {
    passes.emplace_back("async-runtime-ref-counting");
    if (optimizeCounts)
      passes.emplace_back("async-runtime-ref-counting-opt");
  }
  passes.emplace_back("convert-async-to-llvm");
  return passes;
}

} // namespace tilescope
