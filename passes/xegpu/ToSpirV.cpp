// What MLIR's way from XeVM to a SPIR-V binary and its launch cannot take as it comes.
#include "passes/cpu/TilePass.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

bool isSharedAndAsync(gpu::AllocOp op) { return op.getHostShared() && op.getAsyncToken(); }

llvm::Error allocateAtOnce(gpu::AllocOp op, PatternRewriter &rewriter) {
  Value memory = gpu::AllocOp::create(rewriter, op.getLoc(), op.getType(), Type(), ValueRange(),
                                      op.getDynamicSizes(), op.getSymbolOperands(), true)
                     .getMemref();
  ValueRange before = op.getAsyncDependencies();
  Value token = before.size() == 1 ? before[0]
                                   : gpu::WaitOp::create(rewriter, op.getLoc(),
                                                         op.getAsyncToken().getType(), before)
                                         .getAsyncToken();
  rewriter.replaceOp(op, {memory, token});
  return llvm::Error::success();
}

struct PrepareLaunchPass : TilePass<PrepareLaunchPass> {
  static constexpr const char *argument = "tile-xegpu-prepare-launch";
  static constexpr const char *description =
      "Makes host-shared allocations synchronous again, since gpu-to-llvm leaves asynchronous ones "
      "unlowered. It also refuses descriptors as arguments, for which SPIR-V has no type.";

  llvm::Error apply() {
    getOperation()->walk([&](gpu::GPUFuncOp function) {
      for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
        if (!isa<xegpu::MemDescType, xegpu::TensorDescType>(type))
          continue;
        emitError(function.getLoc(),
                  formatText("argument {0} of @{1} is a descriptor, and SPIR-V has no type for "
                             "one. Make it inside the function, with {2}, or stop before SPIR-V "
                             "with -p 'xegpu{{until=xevm}'",
                             index, function.getName(),
                             isa<xegpu::MemDescType>(type)
                                 ? "xegpu.create_mem_desc on a memref in address space 3"
                                 : "xegpu.create_nd_tdesc on a memref argument"));
        signalPassFailure();
      }
    });
    return Rewrites(getOperation())
        .add<gpu::AllocOp>("AllocateSharedAtOnce", allocateAtOnce, isSharedAndAsync)
        .apply();
  }
};

/// The longest vector that SPIR-V has.
constexpr int64_t longestVector = 16;

bool readsLongVector(LLVM::ShuffleVectorOp op) {
  return op.getV1().getType().getNumElements() > longestVector;
}

/// Follows the shuffle's source back through casts and earlier slices to a load.
llvm::Error loadSliceAlone(LLVM::ShuffleVectorOp op, PatternRewriter &rewriter) {
  int64_t start = 0, count = op.getMask().size();
  Value source = op;
  while (!source.getDefiningOp<LLVM::LoadOp>()) {
    auto length = [](Value value) {
      auto type = dyn_cast<VectorType>(value.getType());
      return type ? type.getNumElements() : 0;
    };
    auto bitcast = source.getDefiningOp<LLVM::BitcastOp>();
    if (bitcast && length(bitcast.getArg()) == length(source)) {
      source = bitcast.getArg();
      continue;
    }
    auto slice = source.getDefiningOp<LLVM::ShuffleVectorOp>();
    if (!slice)
      return makeError("its source is not a load");
    int32_t first = slice.getMask().front(), end = first + length(source);
    if (first < 0 || end > length(slice.getV1()) ||
        !llvm::equal(slice.getMask(), llvm::seq(first, end)))
      return makeError("it does not take consecutive elements of one vector");
    start += first;
    source = slice.getV1();
  }
  auto load = source.getDefiningOp<LLVM::LoadOp>();
  Type element = getElementTypeOrSelf(source);
  if (load.getVolatile_() || !element.isIntOrFloat() || element.getIntOrFloatBitWidth() % 8 != 0)
    return makeError("the load is volatile, or its elements are not whole bytes");
  rewriter.setInsertionPoint(load);
  Value address = LLVM::GEPOp::create(rewriter, load.getLoc(), load.getAddr().getType(), element,
                                      load.getAddr(), ArrayRef<LLVM::GEPArg>{int32_t(start)});
  auto part = LLVM::LoadOp::create(rewriter, load.getLoc(), VectorType::get(count, element),
                                   address, element.getIntOrFloatBitWidth() / 8);
  rewriter.modifyOpInPlace(
      part, [&] { part->setDiscardableAttrs(load->getDiscardableAttrDictionary()); });
  replaceAndPrune(rewriter, op,
                  rewriter.createOrFold<LLVM::BitcastOp>(op.getLoc(), op.getType(), part));
  return llvm::Error::success();
}

/// By now bf16 values are only moved about, which 16-bit integers do as well.
llvm::Error turnBf16IntoBits(Operation *root) {
  auto isBf16 = [](Type type) { return getElementTypeOrSelf(type).isBF16(); };
  Operation *computing = nullptr;
  root->walk([&](Operation *op) {
    if ((llvm::any_of(op->getOperandTypes(), isBf16) ||
         llvm::any_of(op->getResultTypes(), isBf16)) &&
        !op->hasTrait<OpTrait::IsTerminator>() &&
        !isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::BitcastOp, LLVM::ConstantOp, LLVM::PoisonOp,
             LLVM::UndefOp, LLVM::ZeroOp, LLVM::SelectOp, LLVM::ShuffleVectorOp, LLVM::CallOp,
             LLVM::InsertElementOp, LLVM::ExtractElementOp, LLVM::InsertValueOp,
             LLVM::ExtractValueOp>(op))
      computing = op;
  });
  if (computing)
    return makeError("{0} computes in bf16, which SPIR-V cannot; extend its operands to f32",
                     computing->getName().getStringRef());
  Type bits = IntegerType::get(root->getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](BFloat16Type) { return bits; });
  replacer.addReplacement([&](FloatAttr number) -> Attribute {
    if (!number.getType().isBF16())
      return number;
    return IntegerAttr::get(bits, number.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr numbers) -> Attribute {
    return numbers.getElementType().isBF16() ? numbers.bitcast(bits) : numbers;
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  return llvm::Error::success();
}

struct FitSpirVPass : TilePass<FitSpirVPass> {
  static constexpr const char *argument = "tile-xegpu-fit-spirv";
  static constexpr const char *description =
      "Loads the slices of a long vector one by one, and turns bf16 into 16-bit integers. LLVM's "
      "SPIR-V back end aborts on vectors of 64 elements and on the bf16 type.";

  llvm::Error apply() {
    if (llvm::Error error =
            Rewrites(getOperation())
                .add<LLVM::ShuffleVectorOp>("LoadSliceAlone", loadSliceAlone, readsLongVector)
                .apply(Rewrites::Order::UsersFirst))
      return error;
    return turnBf16IntoBits(getOperation());
  }
};

PassRegistration<PrepareLaunchPass> prepareLaunch;
PassRegistration<FitSpirVPass> fitSpirV;

} // namespace
} // namespace tilescope::xe
