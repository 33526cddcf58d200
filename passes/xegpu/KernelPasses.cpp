// The passes that stand between a kernel and what MLIR's own XeGPU passes can take.
#include "core/model/Error.h"
#include "passes/xegpu/Mismatch.h"
#include "passes/xegpu/lower/LaneMatrices.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/XeGPU/Transforms/Passes.h"
#include "mlir/Dialect/XeGPU/Utils/XeGPUUtils.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

/// Above lane level, MLIR's passes choose the transposing and packing forms of a load themselves,
/// and go wrong on a load that already has one.
void makePlain(RewriterBase &rewriter, xegpu::LoadNdOp load) {
  xegpu::TensorDescType descriptor = load.getTensorDescType();
  Extents shape = descriptor.getShape();
  bool transposed =
      load.getTranspose() && shape.size() == 2 && shapeOf(load) == Extents{shape[1], shape[0]};
  bool packed = load.getPacked() && !load.getTranspose() && descriptor.getArrayLength() == 1 &&
                llvm::all_of(load->getUses(), [](OpOperand &use) {
                  return isa<xegpu::DpasOp>(use.getOwner()) && use.getOperandNumber() == 1;
                });
  if (!transposed && !packed)
    return;
  rewriter.setInsertionPoint(load);
  auto plain = cast<xegpu::LoadNdOp>(rewriter.clone(*load));
  rewriter.modifyOpInPlace(plain, [&] {
    plain.removeTransposeAttr();
    plain.removePackedAttr();
    plain.getValue().setType(VectorType::get(shape, descriptor.getElementType()));
  });
  Slot{plain}.write(rewriter, Slot{load}.forDescriptor(Slot{load}.written()));
  if (transposed)
    rewriter.replaceOpWithNewOp<vector::TransposeOp>(load, plain, Extents{1, 0});
  else
    rewriter.replaceOp(load, plain);
}

struct PreparePass : PassWrapper<PreparePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PreparePass)
  PreparePass() = default;
  PreparePass(const PreparePass &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "tile-xegpu-prepare"; }
  StringRef getDescription() const override {
    return "Gives each GPU module a target, and each kernel its subgroup size and the block size "
           "that its layouts imply. Later passes need the target, and shuffles are right only with "
           "16 lanes.";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<xevm::XeVMDialect, vector::VectorDialect>();
  }

  Option<std::string> chip{*this, "chip", llvm::cl::desc("The GPU, for a module that names none"),
                           llvm::cl::init("pvc")};

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](gpu::GPUModuleOp module) {
      if (!module.getTargetsAttr())
        rewriter.modifyOpInPlace(module, [&] {
          module.setTargetsAttr(rewriter.getArrayAttr(xevm::XeVMTargetAttr::get(
              &getContext(), 2, "spirv64-unknown-unknown", chip.getValue())));
        });
    });
    getOperation().walk([&](gpu::LaunchFuncOp launch) { launches.insert(launch.getKernel()); });
    for (FunctionOpInterface function : xegpuFunctions(getOperation()))
      if (llvm::Error error = prepare(rewriter, function)) {
        emitError(function.getLoc(), llvm::toString(std::move(error)));
        return signalPassFailure();
      }
  }

  llvm::Error prepare(RewriterBase &rewriter, FunctionOpInterface function) {
    auto kernel = dyn_cast<gpu::GPUFuncOp>(function.getOperation());
    if (!kernel)
      return makeError("@{0} has XeGPU ops, and MLIR lowers those only in a gpu.func",
                       function.getName());
    llvm::Expected<Hardware> hardware = Hardware::of(kernel);
    if (!hardware)
      return hardware.takeError();
    if (levelOf(function) != Level::Lane)
      kernel.walk([&](xegpu::LoadNdOp load) { makePlain(rewriter, load); });
    if (!kernel.isKernel())
      return llvm::Error::success();

    int32_t threads = subgroupsInLayouts(function) * hardware->lanes();
    auto name = SymbolRefAttr::get(kernel->getParentOfType<gpu::GPUModuleOp>().getSymNameAttr(),
                                   FlatSymbolRefAttr::get(kernel.getNameAttr()));
    std::optional<ArrayRef<int32_t>> known = kernel.getKnownBlockSize();
    if (known && threads > 0 && int64_t((*known)[0]) * (*known)[1] * (*known)[2] < threads)
      return makeError("the layouts of @{0} are for {1} threads, and its known_block_size is {2}",
                       kernel.getName(), threads, shapeText(Dims(*known)));
    rewriter.modifyOpInPlace(kernel, [&] {
      kernel->setAttr("intel_reqd_sub_group_size", rewriter.getI32IntegerAttr(hardware->lanes()));
      if (threads > 0 && !known && !launches.contains(name))
        kernel.setKnownBlockSize(ArrayRef{threads, 1, 1});
    });
    return llvm::Error::success();
  }

  DenseSet<Attribute> launches;
};

/// `xegpu-blocking` drops the leading ones of a tile on any op but an anchor, and then cuts the op
/// by a tile of the wrong rank.
bool blockingWouldBreak(Value value, const Tiling &tiling) {
  return tiling.has(Kind::Inst) && shapeOf(value).size() > 1 &&
         tiling.tileShape(shapeOf(value)).front() == 1;
}

struct LimitBlockingPass : PassWrapper<LimitBlockingPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LimitBlockingPass)
  StringRef getArgument() const override { return "tile-xegpu-limit-blocking"; }
  StringRef getDescription() const override {
    return "Takes the instruction tile off reductions, broadcasts and ops whose tile is one row "
           "high, so that they stay whole. xegpu-blocking makes invalid IR of such tiles.";
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (FunctionOpInterface function : xegpuFunctions(getOperation()))
      if (levelOf(function) == Level::Subgroup)
        function->walk<WalkOrder::PreOrder>([&](Operation *op) { keepWhole(rewriter, op); });
  }

  static void keepWhole(RewriterBase &rewriter, Operation *op) {
    if (isa<xegpu::AnchorLayoutInterface>(op))
      return;
    bool reduces = isa<vector::MultiDimReductionOp>(op);
    for (OpResult result : op->getResults())
      if (Tiling tiling = writtenLayout(result);
          isVector(result) && tiling.has(Kind::Inst) &&
          (reduces || isa<vector::BroadcastOp>(op) || blockingWouldBreak(result, tiling)))
        writeTemporary(rewriter, result, tiling.only(Kind::Lane));
    // These take their tile from the operand's producer.
    for (OpOperand &use : op->getOpOperands()) {
      Carried carried = carriedFrom(use);
      if (!isVector(use.get()) || (!reduces && carried.values.empty()))
        continue;
      Tiling have = Tiling::of(xegpu::getDistributeLayoutAttr(use.get()));
      Tiling want = reduces || !isa<OpResult>(carried.values.back())
                        ? have.only(Kind::Lane)
                        : writtenLayout(carried.values.back());
      if (have.has(Kind::Inst) == want.has(Kind::Inst) || have.empty() || want.empty())
        continue;
      rewriter.setInsertionPoint(op);
      Value whole = xegpu::ConvertLayoutOp::create(rewriter, op->getLoc(), use.get().getType(),
                                                   use.get(), have.attribute(op->getContext()),
                                                   want.attribute(op->getContext()));
      rewriter.modifyOpInPlace(op, [&] { use.set(whole); });
    }
  }
};

/// Blocking is done with them, and distribution compares layouts field by field.
void dropTiles(RewriterBase &rewriter, Operation *root) {
  root->walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (Tiling tiling = Tiling::of(attribute.getValue()); tiling.has(Kind::Lane))
        rewriter.modifyOpInPlace(op, [&] {
          op->setAttr(attribute.getName(), tiling.only(Kind::Lane).attribute(op->getContext()));
        });
  });
}

struct DistributeLanesPass : PassWrapper<DistributeLanesPass, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DistributeLanesPass)
  StringRef getArgument() const override { return "tile-xegpu-distribute-lanes"; }
  StringRef getDescription() const override {
    return "Runs xegpu-subgroup-distribute on a module that is at subgroup level. That pass fails "
           "on lane-level code and can leave ops undistributed in silence, which here is an error.";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    xegpu::createXeGPUSubgroupDistribute()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    auto functions = xegpuFunctions(module);
    size_t atLaneLevel =
        llvm::count_if(functions, [](auto f) { return levelOf(f) == Level::Lane; });
    if (atLaneLevel == functions.size())
      return;
    if (atLaneLevel > 0) {
      emitError(module.getLoc(), "this module has kernels at lane level and above it; MLIR "
                                 "distributes a whole gpu.module, so give each level its own");
      return signalPassFailure();
    }
    if (failed(reportConflicts(module)))
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    dropTiles(rewriter, module);
    OpPassManager stock(gpu::GPUModuleOp::getOperationName());
    stock.addPass(xegpu::createXeGPUSubgroupDistribute());
    auto distribute = [&] { return runPipeline(stock, module); };
    if (failed(distributeWithMatrices(rewriter, module, distribute)) ||
        failed(reportConflicts(module)))
      signalPassFailure();
  }

  static LogicalResult reportConflicts(Operation *root) {
    std::vector<Mismatch> found = findMismatches(root);
    if (found.empty() || found.front().weight != Mismatch::Weight::Conflict)
      return success();
    return emitError(found.front().op->getLoc(), found.front().message);
  }
};

PassRegistration<PreparePass> prepareRegistration;
PassRegistration<LimitBlockingPass> limitRegistration;
PassRegistration<DistributeLanesPass> distributeRegistration;

} // namespace
} // namespace tilescope::xe
