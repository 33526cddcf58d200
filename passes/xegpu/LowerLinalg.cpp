// Makes plain GPU kernels of the linalg ops around a matmul. Each thread computes one element of
// the result, and walks the reductions itself.
#include "passes/common/Contraction.h"
#include "passes/common/Search.h"
#include "passes/common/TilePass.h"
#include "passes/xegpu/HostBuilder.h"
#include "passes/xegpu/OffloadMatmul.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

constexpr int32_t threadsPerGroup = 64;

/// Fills, copies and transposes only move data, which the host does as well.
bool computes(linalg::LinalgOp op) {
  return llvm::any_of(op.getBlock()->without_terminator(),
                      [](Operation &each) { return !isa<arith::ConstantOp>(each); });
}

bool isDeviceScalar(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type, IndexType>(type) ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64);
}

/// The math ops are those that reach SPIR-V as LLVM's intrinsics, and `erf`, which becomes a
/// polynomial.
bool runsOnDevice(Operation &op) {
  using namespace math;
  if (auto erf = dyn_cast<ErfOp>(op))
    return isa<Float16Type, BFloat16Type, Float32Type>(erf.getType());
  return llvm::all_of(op.getResultTypes(), isDeviceScalar) &&
         (isa<arith::ArithDialect>(op.getDialect()) ||
          isa<linalg::IndexOp, AbsFOp, AbsIOp, CeilOp, CopySignOp, CosOp, ExpOp, Exp2Op, FloorOp,
              FmaOp, LogOp, Log2Op, PowFOp, RoundOp, RoundEvenOp, RsqrtOp, SinOp, SqrtOp, TanhOp,
              TruncOp>(op));
}

llvm::Error checkKernel(linalg::LinalgOp op) {
  if (!op.hasPureBufferSemantics())
    return makeError("it is on tensors; bufferize first");
  for (Operation &each : op.getBlock()->without_terminator())
    if (!runsOnDevice(each))
      return makeError("{0} in its body has no form on the GPU", each.getName());
  for (Value operand : op->getOperands()) {
    auto buffer = dyn_cast<MemRefType>(operand.getType());
    bool fits = buffer ? buffer.isStrided() && !buffer.getMemorySpace() &&
                             fillsVectors(buffer.getElementType()) &&
                             isDeviceScalar(buffer.getElementType())
                       : isDeviceScalar(operand.getType());
    if (!fits)
      return makeError("a kernel takes no {0}", operand.getType());
  }
  for (OpOperand &output : op.getDpsInitsMutable()) {
    AffineMap map = op.getMatchingIndexingMap(&output);
    for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray()))
      if (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
          map.isFunctionOfDim(loop) == linalg::isReductionIterator(iterator))
        return makeError("its output is indexed by {0}, so threads would share elements", map);
  }
  return llvm::Error::success();
}

Value allocationBehind(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>())
    buffer = view.getViewSource();
  return buffer;
}

/// Whether only ops that are done with `buffer` when they end ever see it.
bool staysLocal(Value buffer) {
  return llvm::all_of(buffer.getUsers(), [](Operation *user) {
    if (isa<ViewLikeOpInterface>(user))
      return llvm::all_of(user->getResults(), staysLocal);
    return isa<linalg::LinalgOp, memref::CopyOp, memref::DimOp, memref::LoadOp, gpu::LaunchFuncOp>(
        user);
  });
}

/// Lets the GPU reach `buffer` where it lies, if it is a temporary. Results then pass from one
/// kernel to the next without a copy.
bool shareWithDevice(PatternRewriter &rewriter, Value buffer) {
  Value root = allocationBehind(buffer);
  if (auto shared = root.getDefiningOp<gpu::AllocOp>())
    return shared.getHostShared();
  auto temporary = root.getDefiningOp<memref::AllocOp>();
  if (!temporary || !temporary.getType().getLayout().isIdentity() ||
      !temporary->getParentRegion()->hasOneBlock() ||
      !temporary->getBlock()->mightHaveTerminator() || !staysLocal(root))
    return false;
  HostBuilder builder(temporary.getLoc(), rewriter);
  builder.setInsertionPoint(temporary);
  Value shared = builder.allocate(temporary.getMixedSizes(), temporary.getType().getElementType());
  builder.setInsertionPoint(temporary->getBlock()->getTerminator());
  builder.release(shared);
  rewriter.replaceOp(temporary, shared);
  return true;
}

/// Writes a kernel's body.
class Thread {
public:
  /// `inKernel` has the op's operands, its loops' extents, and what its body takes from outside.
  Thread(HostBuilder &builder, linalg::LinalgOp op, const IRMapping &inKernel,
         ArrayRef<Value> extents)
      : builder(builder), op(op), inKernel(inKernel), extents(extents), at(op.getNumLoops()) {
    op.getParallelDims(parallel);
    op.getReductionDims(reductions);
  }

  void create() {
    Value id = arith::MulIOp::create(builder, gpu::BlockIdOp::create(builder, gpu::Dimension::x),
                                     builder.index(threadsPerGroup));
    id = arith::AddIOp::create(builder, id, gpu::ThreadIdOp::create(builder, gpu::Dimension::x));
    Value count = builder.index(1);
    for (unsigned loop : parallel)
      count = builder.createOrFold<arith::MulIOp>(count, extents[loop]);
    auto inside = scf::IfOp::create(
        builder, arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, id, count));
    gpu::ReturnOp::create(builder);

    builder.setInsertionPointToStart(inside.thenBlock());
    for (unsigned loop : llvm::reverse(parallel)) {
      at[loop] = builder.createOrFold<arith::RemUIOp>(id, extents[loop]);
      id = builder.createOrFold<arith::DivUIOp>(id, extents[loop]);
    }
    for (unsigned loop : reductions)
      at[loop] = builder.index(0);
    SmallVector<Value> outputs;
    for (OpOperand &output : op.getDpsInitsMutable())
      outputs.push_back(read(output));
    SmallVector<Value> start = at;
    outputs = walk(reductions, outputs);
    at = start;
    for (auto [value, output] : llvm::zip(outputs, op.getDpsInitsMutable()))
      memref::StoreOp::create(builder, value, inKernel.lookup(output.get()), indicesOf(output));
  }

private:
  SmallVector<Value> indicesOf(OpOperand &operand) {
    return *affine::expandAffineMap(builder, op.getLoc(), op.getMatchingIndexingMap(&operand), at);
  }

  /// Null where the body has no use for it.
  Value read(OpOperand &operand) {
    bool isCarried = op.isDpsInit(&operand) && !reductions.empty();
    if (!op.payloadUsesValueFromOperand(&operand) && !isCarried)
      return nullptr;
    Value given = inKernel.lookup(operand.get());
    if (!isa<MemRefType>(given.getType()))
      return given;
    return memref::LoadOp::create(builder, given, indicesOf(operand));
  }

  SmallVector<Value> walk(ArrayRef<unsigned> loops, ValueRange outputs) {
    if (loops.empty())
      return compute(outputs);
    Value first = builder.index(0), step = builder.index(1);
    auto loop = scf::ForOp::create(builder, first, extents[loops.front()], step, outputs);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(loop.getBody());
    at[loops.front()] = loop.getInductionVar();
    scf::YieldOp::create(builder, walk(loops.drop_front(), loop.getRegionIterArgs()));
    return loop.getResults();
  }

  SmallVector<Value> compute(ValueRange outputs) {
    IRMapping values = inKernel;
    for (OpOperand *input : op.getOpOperandsMatchingBBargs())
      if (op.isDpsInput(input))
        values.map(op.getMatchingBlockArgument(input), read(*input));
    values.map(op.getRegionOutputArgs(), outputs);
    for (Operation &each : op.getBlock()->without_terminator()) {
      if (auto index = dyn_cast<linalg::IndexOp>(each))
        values.map(index.getResult(), at[index.getDim()]);
      else if (Operation *copy = builder.clone(each, values); isa<UnknownLoc>(copy->getLoc()))
        copy->setLoc(op.getLoc());
    }
    return llvm::map_to_vector(op.getBlock()->getTerminator()->getOperands(),
                               [&](Value value) { return values.lookup(value); });
  }

  HostBuilder &builder;
  linalg::LinalgOp op;
  const IRMapping &inKernel;
  ArrayRef<Value> extents;
  SmallVector<unsigned> parallel, reductions;
  /// The index of each loop.
  SmallVector<Value> at;
};

llvm::Error offloadByElements(linalg::LinalgOp op, PatternRewriter &rewriter) {
  if (llvm::Error reason = checkKernel(op))
    return reason;
  llvm::SetVector<Value> needed;
  getUsedValuesDefinedAbove(op->getRegion(0), needed);
  for (Value value : needed)
    if (!isDeviceScalar(value.getType()))
      return makeError("a kernel takes no {0}", value.getType());

  HostBuilder builder(op.getLoc(), rewriter);
  IRMapping staged;
  for (OpOperand &operand : op->getOpOperands())
    if (isa<MemRefType>(operand.get().getType()) && !shareWithDevice(rewriter, operand.get()) &&
        !staged.contains(operand.get())) {
      Value host = operand.get();
      staged.map(host, builder.allocate(memref::getMixedSizes(builder, op.getLoc(), host),
                                        getElementTypeOrSelf(host)));
      linalg::CopyOp::create(builder, host, staged.lookup(host));
    }
  auto extents = llvm::map_to_vector(op.createLoopRanges(builder, op.getLoc()), [&](Range range) {
    return getValueOrCreateConstantIndexOp(builder, op.getLoc(), range.size);
  });
  needed.insert_range(op->getOperands());
  needed.insert_range(extents);
  auto isPassed = [](Value value) { return !value.getDefiningOp<arith::ConstantOp>(); };
  SmallVector<Value> arguments;
  for (Value value : llvm::make_filter_range(needed, isPassed))
    arguments.push_back(staged.lookupOrDefault(value));

  gpu::GPUFuncOp kernel = builder.makeKernel(op, op.getNumReductionLoops() ? "reduce" : "map",
                                             ValueRange(arguments).getTypes(), threadsPerGroup);
  HostBuilder device(op.getLoc(), rewriter);
  device.setInsertionPointToStart(&kernel.front());
  IRMapping inKernel;
  inKernel.map(llvm::filter_to_vector(needed, isPassed), kernel.getArguments());
  for (Value constant : llvm::make_filter_range(needed, std::not_fn(isPassed)))
    device.clone(*constant.getDefiningOp(), inKernel);
  Thread(device, op, inKernel,
         llvm::map_to_vector(extents, [&](Value extent) { return inKernel.lookup(extent); }))
      .create();

  Value count = builder.index(1);
  for (auto [extent, iterator] : llvm::zip(extents, op.getIteratorTypesArray()))
    if (linalg::isParallelIterator(iterator))
      count = builder.createOrFold<arith::MulIOp>(count, extent);
  Value one = builder.index(1);
  builder.launch(
      kernel, builder.createOrFold<arith::MaxUIOp>(builder.piecesOf(count, threadsPerGroup), one),
      one, arguments);
  for (Value output : op.getDpsInits())
    if (Value copy = staged.lookupOrNull(output))
      linalg::CopyOp::create(builder, copy, output);
  for (Value operand : needed)
    if (Value copy = staged.lookupOrNull(operand))
      builder.release(copy);
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

llvm::Error approximateErf(gpu::GPUModuleOp device) {
  Rewrites widening(device);
  populateMathF32ExpansionPatterns(widening.setFor<math::ErfOp>(), [](StringRef) { return true; });
  if (llvm::Error error = widening.apply())
    return error;
  Rewrites polynomial(device);
  populatePolynomialApproximateErfPattern(polynomial.setFor<math::ErfOp>());
  return polynomial.apply();
}

struct LowerLinalgPass : TilePass<LowerLinalgPass, gpu::GPUDialect, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-lower-linalg";
  static constexpr const char *description =
      "Makes kernels of the linalg ops that dpas cannot do: matmuls of 32-bit values, elementwise "
      "ops and reductions. A whole block of a model then runs on the GPU.";

  llvm::Error apply() {
    if (hasOwnKernels(getOperation()))
      return llvm::Error::success();
    auto byLanes = [](linalg::LinalgOp op, PatternRewriter &rewriter) {
      return offloadMatmul(op, rewriter, /*onlyDpas=*/false);
    };
    if (llvm::Error error =
            Rewrites(getOperation())
                .add<linalg::LinalgOp>("OffloadMatmulToXeGpu", byLanes, resemblesContraction)
                .add<linalg::LinalgOp>("OffloadElementsToThreads", offloadByElements, computes)
                .apply())
      return error;
    for (gpu::GPUModuleOp device : collect<gpu::GPUModuleOp>(getOperation()))
      if (llvm::Error error = approximateErf(device))
        return error;
    return llvm::Error::success();
  }
};

PassRegistration<LowerLinalgPass> registration;

} // namespace
} // namespace tilescope::xe
