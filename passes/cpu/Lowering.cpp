#include "passes/cpu/Lowering.h"

#include "core/base/Error.h"
#include "passes/cpu/DotProducts.h"
#include "passes/version/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tilescope {

Steps joinSteps(std::initializer_list<Steps> parts) {
  Steps steps;
  for (const Steps &part : parts)
    steps.insert(steps.end(), part.begin(), part.end());
  return steps;
}

Steps inputSteps() { return {"tile-legalize"}; }

Steps bufferSteps(const Steps &onTensors, int64_t lanes) {
  const char *bufferize = "one-shot-bufferize{bufferize-function-boundaries "
                          "allow-return-allocs-from-loops "
                          "function-boundary-type-conversion=identity-layout-map}";
  return joinSteps({{formatText("tile-lower-packs{{lanes={0}}", lanes)},
                    onTensors,
                    {"tile-unshare-empties", bufferize, "canonicalize", "cse", "canonicalize",
                     "tile-free-buffers"}});
}

Steps loopSteps(unsigned threads) {
  Steps parallel = {"scf-forall-to-for"};
  if (threads > 1)
    parallel = {"scf-forall-to-parallel",
                formatText("convert-scf-to-openmp{{num-threads={0}}", threads)};
  return joinSteps({{"convert-linalg-to-loops"},
                    parallel,
                    {"tile-lower-vectors", "convert-vector-to-scf{full-unroll}"}});
}

Steps llvmSteps(const Machine &cpu) {
  Steps dialects{version::spelled("enable-x86vector"), version::spelled("enable-amx")};
  dialects.erase(llvm::unique(dialects), dialects.end());
  std::string convertVectors = "convert-vector-to-llvm{" + llvm::join(dialects, " ") +
                               " vector-contract-lowering=outerproduct}";
  return {formatText("tile-expand-ops{{native-bf16={0}}", hasBf16Dot(cpu)),
          "expand-strided-metadata",
          "lower-affine",
          "canonicalize",
          "cse",
          convertVectors,
          "tile-guide-llvm",
          "convert-scf-to-cf",
          "convert-to-llvm",
          "reconcile-unrealized-casts"};
}

} // namespace tilescope
