// Takes `linalg.matmul` on memrefs to workgroup-level XeGPU without layouts, which propagation then
// picks. Block accesses read zeros past the edge and drop what is stored there, so any M, N and K
// will do. What they do need is rows of at least 64 bytes that start at multiples of 16.
#include "passes/common/Search.h"
#include "passes/common/TilePass.h"
#include "passes/xegpu/Hardware.h"
#include "passes/xegpu/MatmulBuilder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope::xe {
namespace {

constexpr int64_t lanes = WorkgroupTile::lanes, rowAlignment = 64;

MemRefType typeOf(Value buffer) { return cast<MemRefType>(buffer.getType()); }

llvm::Error checkOperands(linalg::MatmulOp op) {
  if (!op.hasPureBufferSemantics())
    return makeError("it is on tensors; bufferize first");
  Type a = getElementTypeOrSelf(op.getInputs()[0]), b = getElementTypeOrSelf(op.getInputs()[1]),
       c = getElementTypeOrSelf(op.getOutputs()[0]);
  bool floats = (a.isF16() || a.isBF16()) && (c.isF32() || c == a);
  bool integers = a.isSignlessInteger(8) && c.isSignlessInteger(32) &&
                  op.getCast() == linalg::TypeFn::cast_signed;
  bool words = (a.isF32() || a.isSignlessInteger(32)) && c == a;
  if (a != b || !(floats || integers || words))
    return makeError("it takes {0} x {1} to {2}; the kernels take f16 or bf16 to f32 or to the "
                     "same type, signed i8 to i32, and f32 or i32 throughout",
                     a, b, c);
  for (AffineMap map : op.getIndexingMapsArray())
    if (map.getNumResults() != 2)
      return makeError("an operand is broadcast, by the map {0}", map);
  return llvm::Error::success();
}

/// Adds the host's side: buffers and copies.
class Builder : public MatmulBuilder {
public:
  using MatmulBuilder::MatmulBuilder;

  /// A buffer that the GPU can reach, with `host` in its corner and zeros around that.
  Value stage(Value host, bool transposed, bool padRows) {
    SmallVector<OpFoldResult> sizes = memref::getMixedSizes(*this, getLoc(), host);
    if (transposed)
      std::swap(sizes[0], sizes[1]);
    SmallVector<int64_t> shape;
    SmallVector<Value> dynamic;
    for (auto [dim, size] : llvm::enumerate(sizes)) {
      int64_t multiple = dim == 1 || padRows ? rowAlignment : 1;
      std::optional<int64_t> known = getConstantIntValue(size);
      shape.push_back(known ? llvm::alignTo(*known, multiple) : ShapedType::kDynamic);
      if (!known)
        dynamic.push_back(
            createOrFold<arith::MulIOp>(piecesOf(cast<Value>(size), multiple), index(multiple)));
    }
    Type element = typeOf(host).getElementType();
    Value device = gpu::AllocOp::create(*this, MemRefType::get(shape, element), Type(),
                                        ValueRange(), dynamic, ValueRange(), /*hostShared=*/true)
                       .getMemref();
    Value zero = arith::ConstantOp::create(*this, getZeroAttr(element));
    linalg::FillOp::create(*this, zero, device);
    SmallVector<OpFoldResult> zeros(2, getIndexAttr(0)), ones(2, getIndexAttr(1));
    Value corner = memref::SubViewOp::create(*this, device, zeros, sizes, ones);
    copy(host, corner, transposed);
    return corner;
  }

  /// `buffer` at one index of `dim`, without that dimension.
  Value sliceAt(Value buffer, unsigned dim, Value at) {
    MemRefType type = typeOf(buffer);
    SmallVector<OpFoldResult> offsets(type.getRank(), getIndexAttr(0)),
        ones(type.getRank(), getIndexAttr(1)),
        sizes = memref::getMixedSizes(*this, getLoc(), buffer);
    offsets[dim] = at;
    sizes[dim] = getIndexAttr(1);
    SmallVector<int64_t> shape(type.getShape()), strides = type.getStridesAndOffset().first;
    shape.erase(shape.begin() + dim);
    strides.erase(strides.begin() + dim);
    auto layout = StridedLayoutAttr::get(getContext(), ShapedType::kDynamic, strides);
    auto sliced = MemRefType::get(shape, type.getElementType(), layout, type.getMemorySpace());
    return memref::SubViewOp::create(*this, sliced, buffer, offsets, sizes, ones);
  }

  void copy(Value from, Value to, bool transposed) {
    if (transposed)
      linalg::TransposeOp::create(*this, from, to, ArrayRef<int64_t>{1, 0});
    else
      linalg::CopyOp::create(*this, from, to);
  }

  Value piecesOf(Value extent, int64_t piece) {
    Value rounded = createOrFold<arith::AddIOp>(extent, index(piece - 1));
    return createOrFold<arith::DivUIOp>(rounded, index(piece));
  }
};

/// A kernel in a module of its own, in which each workgroup computes one tile.
gpu::GPUFuncOp makeKernel(Builder builder, ModuleOp root, TypeRange buffers, WorkgroupTile tile) {
  builder.setInsertionPointToStart(root.getBody());
  unsigned suffix = 0;
  auto taken = [&](StringRef name) { return root.lookupSymbol(name) != nullptr; };
  auto module = gpu::GPUModuleOp::create(
      builder, SymbolTable::generateSymbolName<32>("matmul_module", taken, suffix));
  builder.setInsertionPointToStart(module.getBody());
  auto kernel = gpu::GPUFuncOp::create(builder, "matmul", builder.getFunctionType(buffers, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), builder.getUnitAttr());
  kernel.setKnownBlockSize(ArrayRef{tile.threads(), 1, 1});
  builder.setInsertionPointToStart(&kernel.front());
  auto start = [&](gpu::Dimension dimension, int64_t side) -> Value {
    Value id = gpu::BlockIdOp::create(builder, dimension);
    return arith::MulIOp::create(builder, id, builder.index(side));
  };
  Value row = start(gpu::Dimension::x, tile.rows), column = start(gpu::Dimension::y, tile.columns);
  builder.multiply(kernel.getArguments(), tile, row, column);
  gpu::ReturnOp::create(builder);
  return kernel;
}

llvm::Error offload(linalg::MatmulOp op, PatternRewriter &rewriter) {
  if (llvm::Error error = checkOperands(op))
    return error;
  Builder builder(op.getLoc(), rewriter);
  SmallVector<AffineMap> usual = linalg::MatmulOp::getDefaultIndexingMaps(op.getContext());
  SmallVector<Value> buffers;
  Value result;
  bool transposed = false;
  for (auto [index, operand, map] : llvm::enumerate(op->getOperands(), op.getIndexingMapsArray())) {
    transposed = map != usual[index];
    result = builder.stage(operand, transposed, /*padRows=*/index == 1);
    buffers.push_back(result.getDefiningOp<memref::SubViewOp>().getSource());
  }

  auto root = op->getParentOfType<ModuleOp>();
  rewriter.modifyOpInPlace(root, [&] {
    root->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), rewriter.getUnitAttr());
  });
  WorkgroupTile tile = WorkgroupTile::covering(typeOf(result));
  gpu::GPUFuncOp kernel = makeKernel(builder, root, ValueRange(buffers).getTypes(), tile);
  Value one = builder.index(1);
  gpu::KernelDim3 grid{builder.piecesOf(builder.extent(result, 0), tile.rows),
                       builder.piecesOf(builder.extent(result, 1), tile.columns), one};
  gpu::LaunchFuncOp::create(builder, kernel, grid,
                            gpu::KernelDim3{builder.index(tile.threads()), one, one}, Value(),
                            buffers);
  builder.copy(result, op.getOutputs()[0], transposed);
  for (Value buffer : buffers)
    gpu::DeallocOp::create(builder, Type(), ValueRange(), buffer);
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

llvm::Error checkInKernel(linalg::MatmulOp op, gpu::GPUFuncOp kernel) {
  if (op.hasUserDefinedMaps())
    return makeError("inside a kernel its operands cannot be transposed");
  for (Value operand : op->getOperands()) {
    MemRefType type = typeOf(operand);
    int64_t rowBytes = type.hasStaticShape() ? type.getDimSize(1) * elementBits(type) / 8 : 0;
    if (!type.getLayout().isIdentity() || rowBytes < 64 || rowBytes % 16 != 0)
      return makeError(
          "a block access needs static, dense rows of at least 64 bytes and a multiple "
          "of 16, which {0} lacks; outside a kernel the matmul would be padded",
          type);
  }
  Operation *other = nullptr;
  kernel.getBody().walk([&](Operation *each) {
    if (each != op && (hasEffect<MemoryEffects::Write>(each) || isa<gpu::ThreadIdOp>(each)))
      other = each;
  });
  if (other)
    return makeError("the whole workgroup is to share it, and the kernel's {0} is for one thread",
                     other->getName().getStringRef());
  if (std::optional<ArrayRef<int32_t>> block = kernel.getKnownBlockSize()) {
    if ((*block)[0] < lanes || (*block)[0] % lanes != 0 || (*block)[1] != 1 || (*block)[2] != 1)
      return makeError("known_block_size is {0}, and must be whole subgroups of 16 along x",
                       shapeText(Dims(*block)));
  } else if (!SymbolTable::symbolKnownUseEmpty(kernel.getOperation(),
                                               kernel->getParentOfType<ModuleOp>())) {
    return makeError("its kernel is launched, and needs a known_block_size to share it out");
  }
  return llvm::Error::success();
}

/// One workgroup goes over all the tiles.
llvm::Error lowerInKernel(linalg::MatmulOp op, PatternRewriter &rewriter) {
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (llvm::Error error = checkOperands(op))
    return error;
  if (llvm::Error error = checkInKernel(op, kernel))
    return error;
  MemRefType result = typeOf(op.getOutputs()[0]);
  WorkgroupTile tile = WorkgroupTile::covering(result);
  if (std::optional<ArrayRef<int32_t>> block = kernel.getKnownBlockSize())
    tile = WorkgroupTile::forSubgroups(block->front() / lanes);
  rewriter.modifyOpInPlace(kernel,
                           [&] { kernel.setKnownBlockSize(ArrayRef{tile.threads(), 1, 1}); });

  Builder builder(op.getLoc(), rewriter);
  auto starts = [&](int64_t extent, int64_t side) {
    Value first = builder.index(0);
    if (extent <= side)
      return first;
    Value end = builder.index(extent), step = builder.index(side);
    auto loop = scf::ForOp::create(builder, first, end, step);
    builder.setInsertionPointToStart(loop.getBody());
    return loop.getInductionVar();
  };
  Value row = starts(result.getDimSize(0), tile.rows);
  Value column = starts(result.getDimSize(1), tile.columns);
  builder.multiply(op->getOperands(), tile, row, column);
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

bool isEmpty(linalg::MatmulOp op) { return llvm::is_contained(op.getStaticLoopRanges(), 0); }

/// A loop over the first dimension of the iteration space, with a matmul on slices inside.
template <class Op>
llvm::Error unbatch(Op op, PatternRewriter &rewriter) {
  if (!op.hasPureBufferSemantics())
    return makeError("it is on tensors; bufferize first");
  Builder builder(op.getLoc(), rewriter);
  Value batched;
  unsigned position = 0;
  if (failed(cast<linalg::LinalgOp>(*op).mapIterationSpaceDimToOperandDim(0, batched, position)))
    return makeError("no operand has the batch dimension");
  Value first = builder.index(0), end = builder.extent(batched, position), step = builder.index(1);
  auto loop = scf::ForOp::create(builder, first, end, step);
  builder.setInsertionPointToStart(loop.getBody());

  SmallVector<Value> slices;
  SmallVector<AffineMap> maps;
  llvm::SmallBitVector batch(4);
  batch.set(0);
  for (auto [operand, map] : llvm::zip(op->getOperands(), op.getIndexingMapsArray())) {
    std::optional<unsigned> dim = map.getResultPosition(builder.getAffineDimExpr(0));
    slices.push_back(dim ? builder.sliceAt(operand, *dim, loop.getInductionVar()) : operand);
    maps.push_back(compressDims(dim ? map.dropResult(*dim) : map, batch));
  }
  auto matmul = linalg::MatmulOp::create(builder, ValueRange(slices).take_front(2), slices[2]);
  rewriter.modifyOpInPlace(matmul, [&] {
    matmul.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
    matmul.setCast(op.getCast());
    matmul.getRegion().takeBody(op.getRegion());
  });
  rewriter.eraseOp(op);
  return llvm::Error::success();
}

template <class Op>
bool inKernel(Op op) {
  return op->template getParentOfType<gpu::GPUFuncOp>() != nullptr;
}

struct LowerMatmulPass : TilePass<LowerMatmulPass, gpu::GPUDialect, xegpu::XeGPUDialect> {
  static constexpr const char *argument = "tile-xegpu-lower-matmul";
  static constexpr const char *description =
      "Turns linalg.matmul into block loads, dpas and a block store for a whole workgroup. On the "
      "host it first pads the operands into GPU buffers and launches a kernel over them.";

  llvm::Error apply() {
    // A program that has kernels keeps its host's matmuls, which are what it checks them against.
    bool hasKernels = anyOp(getOperation(), llvm::IsaPred<gpu::GPUModuleOp>);
    Rewrites batches(getOperation());
    using linalg::BatchMatmulOp, linalg::BatchReduceMatmulOp;
    batches.add<BatchMatmulOp>("LoopOverBatch", unbatch<BatchMatmulOp>,
                               hasKernels ? inKernel<BatchMatmulOp> : nullptr);
    batches.add<BatchReduceMatmulOp>("LoopOverReducedBatch", unbatch<BatchReduceMatmulOp>,
                                     hasKernels ? inKernel<BatchReduceMatmulOp> : nullptr);
    if (llvm::Error error = batches.apply())
      return error;
    llvm::Error error = lowerMatmuls(hasKernels);
    if (!hasKernels)
      getOperation()->walk([](linalg::LinalgOp op) {
        if (!isa<linalg::MatmulOp>(op) && linalg::isaContractionOpInterface(op))
          emitWarning(op.getLoc()) << op->getName() << " stays on the host: only linalg.matmul, "
                                   << "batch_matmul and batch_reduce_matmul become kernels";
      });
    return error;
  }

  llvm::Error lowerMatmuls(bool hasKernels) {
    const char *lead = "this matmul cannot run on an Xe GPU: ";
    Rewrites rewrites(getOperation());
    auto erase = [](linalg::MatmulOp op, PatternRewriter &rewriter) {
      rewriter.replaceOp(op, ValueRange(op.getOutputs()).take_front(op->getNumResults()));
    };
    rewrites.add<linalg::MatmulOp>("EraseEmptyMatmul", erase, isEmpty);
    rewrites.add<linalg::MatmulOp>("MatmulInKernelToXeGpu", required(lead, lowerInKernel),
                                   inKernel);
    if (!hasKernels)
      rewrites.add<linalg::MatmulOp>("OffloadMatmulToXeGpu", required(lead, offload));
    return rewrites.apply();
  }
};

PassRegistration<LowerMatmulPass> registration;

} // namespace
} // namespace tilescope::xe
