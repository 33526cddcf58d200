// `mlir-opt` has these three, and many RUN lines name them, but libMLIR leaves them out.

#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace tilescope {
namespace {

struct EraseSchedule : mlir::PassWrapper<EraseSchedule, mlir::OperationPass<mlir::ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(EraseSchedule)
  llvm::StringRef getArgument() const override { return "test-transform-dialect-erase-schedule"; }
  llvm::StringRef getDescription() const override {
    return "Erases the transform script. Later passes could not lower it.";
  }

  void runOnOperation() override {
    getOperation()->walk<mlir::WalkOrder::PreOrder>([](mlir::Operation *op) {
      if (op->getName().getDialectNamespace() != "transform")
        return mlir::WalkResult::advance();
      op->dropAllUses();
      op->erase();
      return mlir::WalkResult::skip();
    });
  }
};

void addSteps(mlir::OpPassManager &manager, const std::vector<std::string> &steps) {
  if (mlir::failed(mlir::parsePassPipeline(llvm::join(steps, ","), manager)))
    llvm::reportFatalInternalError("a stock pass is not registered");
}

struct LlvmOptions : mlir::PassPipelineOptions<LlvmOptions> {
  Option<bool> reassociate{*this, "reassociate-fp-reductions",
                           llvm::cl::desc("Let floating-point reductions sum in any order")};
};

void lowerToLlvm(mlir::OpPassManager &manager, const LlvmOptions &options) {
  addSteps(manager, {"func.func(convert-vector-to-scf,convert-linalg-to-loops)", "lower-affine",
                     "convert-scf-to-cf", "canonicalize", "cse",
                     options.reassociate ? "convert-vector-to-llvm{reassociate-fp-reductions}"
                                         : "convert-vector-to-llvm",
                     "func.func(convert-math-to-llvm)", "expand-strided-metadata", "lower-affine",
                     "finalize-memref-to-llvm", "convert-func-to-llvm", "convert-arith-to-llvm",
                     "convert-cf-to-llvm", "convert-index-to-llvm", "convert-ub-to-llvm",
                     "reconcile-unrealized-casts"});
}

struct SmeOptions : mlir::PassPipelineOptions<SmeOptions> {
  Option<bool> fuse{*this, "fuse-outer-products",
                    llvm::cl::desc("Fuse outer products into 2-way and 4-way ones"),
                    llvm::cl::init(true)};
  Option<bool> dumpRanges{*this, "dump-tile-live-ranges",
                          llvm::cl::desc("Print when each tile is live")};
};

void lowerToArmSme(mlir::OpPassManager &manager, const SmeOptions &options) {
  const char *streaming = "func.func(enable-arm-streaming{streaming-mode=streaming-locally "
                          "za-mode=new-za if-required-by-ops})";
  addSteps(manager, {"arm-sme-vector-legalization", "canonicalize", "cse",
                     "convert-arith-to-arm-sme", "convert-vector-to-arm-sme"});
  if (options.fuse)
    addSteps(manager, {"func.func(arm-sme-outer-product-fusion)"});
  addSteps(manager,
           {"convert-arm-sme-to-scf", "convert-vector-to-scf{full-unroll}", streaming,
            "convert-scf-to-cf",
            options.dumpRanges ? "func.func(convert-arm-sme-to-llvm{dump-tile-live-ranges})"
                               : "func.func(convert-arm-sme-to-llvm)",
            "canonicalize", "cse"});
}

mlir::PassRegistration<EraseSchedule> eraseSchedule;
mlir::PassPipelineRegistration<LlvmOptions> toLlvm(
    "test-lower-to-llvm",
    "Lowers the core dialects to LLVM, with the passes that mlir-opt's pipeline of this name has.",
    lowerToLlvm);
mlir::PassPipelineRegistration<SmeOptions>
    toArmSme("test-lower-to-arm-sme",
             "Lowers scalable tiles to SME intrinsics, with the passes that mlir-opt's pipeline of "
             "this name has.",
             lowerToArmSme);

} // namespace
} // namespace tilescope
