#include "passes/common/Preset.h"

#include "passes/common/Search.h"
#include "passes/common/TilePass.h"
#include "passes/sme/Steps.h"

using namespace mlir;

namespace tilescope::sme {
namespace {

struct ApplyScript : TilePass<ApplyScript> {
  static constexpr llvm::StringLiteral argument = "tile-apply-script";
  static constexpr llvm::StringLiteral description =
      "Runs the file's transform script, if it has one. A schedule that was written by hand then "
      "takes the place of the preset's own for the ops that it handles.";

  void getDependentDialects(DialectRegistry &registry) const override {
    insertDialectsOf("transform-interpreter", registry);
  }

  llvm::Error apply() {
    if (!hasTransformScript(getOperation()))
      return llvm::Error::success();
    return runStockPasses(getOperation(), "transform-interpreter");
  }
};

PresetSteps smeSteps(const PresetOptions &) {
  Steps kernels = {"tile-find-matmuls{keep-matmuls}", "tile-sme-transpose-operands",
                   "tile-sme-tile", "tile-sme-vectorize", "tile-sme-outer-products"};
  Steps loops = {"convert-linalg-to-loops", "scf-forall-to-for"};
  Steps llvm = {"func.func(arm-sve-legalize-vector-storage)",
                "tile-expand-ops{native-bf16}",
                "expand-strided-metadata",
                "lower-affine",
                "convert-scf-to-cf",
                "convert-vector-to-llvm{enable-arm-sve}",
                "convert-to-llvm",
                "reconcile-unrealized-casts"};
  return joinSteps({{"tile-sme-mask-bounds", "tile-apply-script", "tile-sme-mask-bounds"},
                    inputSteps(),
                    kernels,
                    bufferSteps(),
                    loops,
                    tileSteps(),
                    llvm});
}

PassRegistration<ApplyScript> applyScript;
PresetRegistration<> preset("sme", "Matmuls and scalable vector code on Arm's matrix extension",
                            smeSteps);

} // namespace

Steps tileSteps() {
  std::string streaming = "func.func(enable-arm-streaming{streaming-mode=streaming-locally "
                          "za-mode=new-za if-required-by-ops})";
  return {"tile-sme-split-reads",
          "tile-sme-tile-ops",
          "tile-sme-fit-transfers",
          "arm-sme-vector-legalization",
          "canonicalize",
          "cse",
          "tile-sme-fit-transfers",
          "convert-arith-to-arm-sme",
          "convert-vector-to-arm-sme",
          "func.func(arm-sme-outer-product-fusion)",
          "tile-sme-negate-products",
          "tile-sme-follow-strides",
          "tile-sme-copy-tiles",
          "convert-arm-sme-to-scf",
          "convert-vector-to-scf{full-unroll}",
          streaming,
          "lower-affine",
          "convert-scf-to-cf",
          "tile-sme-allocate-tiles",
          "func.func(convert-arm-sme-to-llvm)",
          "canonicalize",
          "cse"};
}

} // namespace tilescope::sme
