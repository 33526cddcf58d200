#include "core/base/Error.h"
#include "passes/version/XeGpu.h"
#include "passes/xegpu/Anchors.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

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

/// MLIR 22 makes invalid XeVM of a 1D block with one element to a lane, and checks no 1D block's
/// bounds, so such an access becomes a masked gather or scatter.
void makeScattered(RewriterBase &rewriter, Operation *access) {
  Slot slot{access};
  auto maker = slot.descriptor()->get().getDefiningOp<xegpu::CreateNdDescOp>();
  auto memory = maker ? dyn_cast<MemRefType>(maker.getSourceType()) : nullptr;
  SmallVector<OpFoldResult> offsets = slot.offsets();
  if (!memory || memory.getRank() != 1 || !memory.getLayout().isIdentity() || offsets.size() != 1 ||
      !version::descriptorOffsets(maker).empty() || maker.getType().getArrayLength() != 1)
    return;
  if (isa<xegpu::PrefetchNdOp>(access))
    return rewriter.eraseOp(access);
  ImplicitLocOpBuilder builder(access->getLoc(), rewriter);
  builder.setInsertionPoint(access);
  auto type = VectorType::get(slot.shape(), builder.getIndexType());
  auto spread = [&](Value scalar) -> Value {
    return vector::BroadcastOp::create(builder, type, scalar);
  };
  Value first = spread(getValueOrCreateConstantIndexOp(builder, builder.getLoc(), offsets[0]));
  Value places = arith::AddIOp::create(builder, first, vector::StepOp::create(builder, type));
  Value size = spread(builder.createOrFold<memref::DimOp>(maker.getSource(), 0));
  Value mask = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, places, size);
  SmallVector<Value> operands{maker.getSource(), places, mask};
  Operation *scattered = nullptr;
  if (slot.result()) {
    scattered = xegpu::LoadGatherOp::create(builder, access->getResultTypes(), operands);
  } else {
    operands.insert(operands.begin(), access->getOperand(0));
    scattered = xegpu::StoreScatterOp::create(builder, TypeRange(), operands);
  }
  Slot{scattered}.write(rewriter, slot.written());
  rewriter.replaceOp(access, scattered);
}

/// `convert-xegpu-to-xevm` crashes on a dynamic memref whose sizes the descriptor leaves out. Of
/// more than two dimensions it takes the first two, where a block lies in the last two.
void stateSurface(RewriterBase &rewriter, xegpu::CreateNdDescOp op) {
  Value source = op.getSource();
  auto memory = dyn_cast<MemRefType>(source.getType());
  if ((memory && !memory.isStrided()) || !version::descriptorOffsets(op).empty())
    return;
  bool stated = op.getConstShapeAttr() != nullptr;
  bool dynamic =
      memory && !stated &&
      !(memory.hasStaticShape() && ShapedType::isStaticShape(memory.getStridesAndOffset().first));
  size_t rank = stated ? op.getMixedSizes().size() : memory.getRank();
  bool deep = op.getType().getRank() == 2 && rank > 2;
  if (!dynamic && !deep)
    return;

  rewriter.setInsertionPoint(op);
  memref::ExtractStridedMetadataOp actual;
  if (memory)
    actual = memref::ExtractStridedMetadataOp::create(rewriter, op.getLoc(), source);
  SmallVector<OpFoldResult> sizes = stated ? op.getMixedSizes() : actual.getConstifiedMixedSizes(),
                            strides =
                                stated ? op.getMixedStrides() : actual.getConstifiedMixedStrides();
  if (deep) {
    sizes.erase(sizes.begin(), sizes.end() - 2);
    strides.erase(strides.begin(), strides.end() - 2);
    if (memory)
      source = memref::ReinterpretCastOp::create(rewriter, op.getLoc(), source,
                                                 actual.getConstifiedMixedOffset(), sizes, strides);
  }
  rewriter.replaceOpWithNewOp<xegpu::CreateNdDescOp>(op, op.getType(), source, sizes, strides);
}

struct PreparePass : PassWrapper<PreparePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PreparePass)
  PreparePass() = default;
  PreparePass(const PreparePass &other) : PassWrapper(other) {}
  StringRef getArgument() const override { return "tile-xegpu-prepare"; }
  StringRef getDescription() const override {
    return "Gives GPU modules a target and kernels their subgroup and block size, and respells 1D, "
           "dynamic, transposing and packing block accesses. Later passes need the former and go "
           "wrong on the latter.";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<xevm::XeVMDialect, vector::VectorDialect, memref::MemRefDialect>();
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
    if (levelOf(function) != Level::Lane) {
      kernel.walk([&](xegpu::LoadNdOp load) { makePlain(rewriter, load); });
      kernel.walk([&](Operation *op) {
        if (blockAccessOf(op))
          makeScattered(rewriter, op);
      });
    }
    kernel.walk([&](xegpu::CreateNdDescOp op) {
      if (!version::descriptorOffsets(op).empty())
        emitWarning(op.getLoc(), "MLIR 22 lowers to XeVM only descriptors without offsets; put "
                                 "them on the loads and stores");
      stateSurface(rewriter, op);
    });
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

PassRegistration<PreparePass> registration;

} // namespace
} // namespace tilescope::xe
