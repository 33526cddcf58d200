// XeGPU ops become calls of the runtime. An op's types say whether it handles a whole block or
// one lane's share; its layouts are never read.
#include "passes/emulate/xegpu/Lowerings.h"
#include "passes/version/XeGpu.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

using namespace mlir;

namespace tilescope::simulator {
namespace {

constexpr int64_t wordBytes = sizeof(int64_t);

/// The last `maxBlockRank` of `values` as words, with `filler` in front where there are fewer.
SmallVector<Value> padded(Emitter &emit, ArrayRef<OpFoldResult> values, int64_t filler) {
  values = values.take_back(maxBlockRank);
  SmallVector<Value> words(maxBlockRank - values.size(), emit.number(filler));
  for (OpFoldResult value : values)
    words.push_back(emit.word(value));
  return words;
}

void fillLast(int64_t (&field)[maxBlockRank], ArrayRef<int64_t> values) {
  llvm::copy(values, std::end(field) - values.size());
}

Lowered replaceWithWords(Emitter &emit, Operation *op, ValueRange words) {
  Value result = emit.buffer(op->getResult(0).getType());
  for (auto [i, word] : llvm::enumerate(words))
    emit.store(word, emit.advance(result, i * wordBytes));
  return replaceWithBuffer(emit, op, result);
}

Lowered lower(Emitter &emit, xegpu::CreateNdDescOp op) {
  if (op.getType().getRank() > maxBlockRank)
    return refuse(op, "a block has at most 4 dimensions");
  SmallVector<OpFoldResult> sizes, strides, offsets = version::descriptorOffsets(op);
  if (op.getConstShapeAttr()) {
    sizes = op.getMixedSizes();
    strides = op.getMixedStrides();
  } else {
    auto metadata = memref::ExtractStridedMetadataOp::create(emit, op.getSource());
    sizes = metadata.getConstifiedMixedSizes();
    strides = metadata.getConstifiedMixedStrides();
  }
  const int64_t bytes = emit.bytesOf(op.getElementType());
  Value base = emit.basePointer(op.getSource());
  for (int64_t d = 0; d + maxBlockRank < int64_t(offsets.size()); ++d)
    base = emit.advance(base, emit.multiply(emit.word(offsets[d]), emit.word(strides[d])), bytes);

  SmallVector<Value> surface{base};
  surface.append(padded(emit, sizes, 1));
  for (Value stride : padded(emit, strides, 0))
    surface.push_back(emit.multiply(stride, emit.number(bytes)));
  surface.append(padded(emit, offsets, 0));
  return replaceWithWords(emit, op, surface);
}

Lowered moveBlock(Emitter &emit, Operation *op) {
  Value old = emit.addressOf(op->getOperand(0)), moved = emit.buffer(op->getResult(0).getType());
  emit.copy(moved, old, sizeof(Surface));
  for (auto [d, step] : llvm::enumerate(padded(emit, version::descriptorOffsets(op), 0))) {
    Value offset = emit.advance(moved, offsetof(Surface, offsets) + d * wordBytes);
    emit.store(emit.add(emit.load(offset, emit.getI64Type()), step), offset);
  }
  return replaceWithBuffer(emit, op, moved);
}

/// Where the runtime finds the value that `op` stores, or puts the one that it loads.
Value valueAddress(Emitter &emit, Operation *op, Value value) {
  return value.getDefiningOp() == op ? emit.buffer(value.getType()) : emit.addressOf(value);
}

template <class Access>
Lowered lowerBlock(Emitter &emit, Access op, BlockSite site) {
  xegpu::TensorDescType block = op.getTensorDescType();
  auto type = cast<VectorType>(op.getValue().getType());
  if (block.getRank() > maxBlockRank || op.getMixedOffsets().size() > maxBlockRank)
    return refuse(op, "a block has at most 4 dimensions");
  site.elementBytes = emit.bytesOf(block.getElementType());
  site.rank = block.getRank();
  fillLast(site.shape, block.getShape());
  if (type.getNumElements() < site.count * block.getNumElements()) {
    site.laneBytes = emit.bytesOf(type);
    site.packing = site.packing > 1 ? std::max<int64_t>(1, 4 / site.elementBytes) : 1;
  } else if (site.packing > 1) {
    site.packing = type.getRank() > block.getRank() ? type.getShape().back() : 1;
  }
  Value value = valueAddress(emit, op, op.getValue());
  SmallVector<Value> arguments{emit.site(site), emit.addressOf(op.getTensorDesc()), value};
  arguments.append(padded(emit, op.getMixedOffsets(), 0));
  emit.call("accessBlock", arguments);
  return replaceWithBuffer(emit, op, value);
}

Lowered lower(Emitter &emit, xegpu::LoadNdOp op) {
  BlockSite site;
  site.count = op.getTensorDescType().getArrayLength();
  ArrayRef<int64_t> order = op.getTranspose().value_or(ArrayRef<int64_t>());
  site.transpose = !llvm::is_sorted(order);
  if (site.transpose && order.size() != 2)
    return refuse(op, "only blocks of 2 dimensions can be transposed");
  site.packing = op.getPacked().value_or(false) && op.getTensorDescType().getRank() == 2 ? 2 : 1;
  return lowerBlock(emit, op, site);
}

Lowered lower(Emitter &emit, xegpu::StoreNdOp op) {
  BlockSite site;
  site.isStore = true;
  return lowerBlock(emit, op, site);
}

/// A scattered descriptor is a vector of addresses. `start` gives each before `offsets` move it.
Lowered replaceWithAddresses(Emitter &emit, Operation *op, Value offsets,
                             function_ref<Value(Value index)> start) {
  auto type = cast<xegpu::TensorDescType>(op->getResult(0).getType());
  Value result = emit.buffer(type), steps = emit.addressOf(offsets);
  emit.forEachIndex(emit.bytesOf(type) / wordBytes, [&](ValueRange i) {
    Value step = emit.load(emit.advance(steps, i[0], wordBytes), emit.getI64Type());
    emit.store(emit.advance(start(i[0]), step, emit.bytesOf(type.getElementType())),
               emit.advance(result, i[0], wordBytes));
  });
  return replaceWithBuffer(emit, op, result);
}

Value addressIn(Emitter &emit, Value addresses, Value index) {
  return emit.load(emit.advance(addresses, index, wordBytes), emit.pointerType());
}

Lowered makeAddresses(Emitter &emit, Operation *op) {
  Value base = emit.basePointer(op->getOperand(0));
  return replaceWithAddresses(emit, op, op->getOperand(1), [&](Value) { return base; });
}

Lowered moveAddresses(Emitter &emit, Operation *op) {
  Value old = emit.addressOf(op->getOperand(0));
  return replaceWithAddresses(emit, op, op->getOperand(1),
                              [&](Value i) { return addressIn(emit, old, i); });
}

template <class Access>
Lowered lowerScattered(Emitter &emit, Access op, Value memory) {
  AccessSite site;
  site.elementBytes = emit.bytesOf(op.getElementType());
  site.count = emit.bytesOf(op.getMaskType());
  site.chunk = emit.bytesOf(op.getValue().getType()) / site.elementBytes / site.count;
  site.isStore = op->getNumResults() == 0;
  const bool described = isa<xegpu::TensorDescType>(memory.getType());
  Value offsets = described ? memory : Value(op.getOffsets());
  if (site.chunk == 0 || emit.bytesOf(offsets.getType()) != site.count * wordBytes)
    return refuse(op, "it needs one mask bit for each address");

  Value limit = emit.number(-1);
  if (auto type = dyn_cast<MemRefType>(memory.getType()); type && type.getLayout().isIdentity())
    limit = emit.multiply(emit.word(memref::DimOp::create(emit, memory, 0).getResult()),
                          emit.number(emit.bytesOf(type.getElementType())));
  Value value = valueAddress(emit, op, op.getValue());
  emit.call("accessScattered",
            {emit.site(site), emit.basePointer(described ? emit.number(0) : memory), limit,
             emit.addressOf(offsets), emit.number(described ? 1 : site.elementBytes),
             emit.addressOf(op.getMask()), value});
  return replaceWithBuffer(emit, op, value);
}

Lowered lower(Emitter &emit, xegpu::LoadGatherOp op) {
  return lowerScattered(emit, op, op.getSource());
}

Lowered lower(Emitter &emit, xegpu::StoreScatterOp op) {
  return lowerScattered(emit, op, op.getDest());
}

/// Fibers are never interrupted, so a load and a store are atomic.
Lowered lower(Emitter &emit, xegpu::AtomicRMWOp op) {
  xegpu::TensorDescType type = op.getTensorDesc().getType();
  const int64_t chunk = version::scatteredChunk(type).value_or(0);
  if (chunk == 0)
    return refuse(op, "it needs a scattered descriptor");
  Type element = type.getElementType();
  const int64_t bytes = emit.bytesOf(element);
  const bool maskPerElement = op.getMask().getType().getNumElements() == type.getNumElements();
  Value addresses = emit.addressOf(op.getTensorDesc()), mask = emit.addressOf(op.getMask());
  Value operands = emit.addressOf(op.getValue()), result = emit.buffer(op.getType());
  emit.forEachIndex({type.getNumElements() / chunk, chunk}, [&](ValueRange at) {
    Value i = emit.add(emit.multiply(at[0], emit.number(chunk)), at[1]);
    Value held = emit.advance(result, i, bytes);
    emit.store(arith::ConstantOp::create(emit, emit.getZeroAttr(element)), held);
    Value active = emit.load(emit.advance(mask, maskPerElement ? i : at[0]), emit.getI1Type());
    emit.setInsertionPointToStart(scf::IfOp::create(emit, active).thenBlock());
    Value address = emit.advance(addressIn(emit, addresses, at[0]), at[1], bytes);
    Value old = emit.load(address, element);
    Value next = emit.load(emit.advance(operands, i, bytes), element);
    if (op.getKind() != arith::AtomicRMWKind::assign)
      next = arith::getReductionOp(op.getKind(), emit, op.getLoc(), old, next);
    emit.store(next, address);
    emit.store(old, held);
  });
  return replaceWithBuffer(emit, op, result);
}

Lowered lower(Emitter &emit, xegpu::CreateMemDescOp op) {
  return replaceWithWords(emit, op, emit.basePointer(op.getSource()));
}

template <class Access>
Lowered lowerMatrix(Emitter &emit, Access op, Value data) {
  xegpu::MemDescType matrix = op.getMemDesc().getType();
  const size_t rank = matrix.getRank();
  if (rank > maxBlockRank || op.getDataShape().size() > maxBlockRank)
    return refuse(op, "a matrix has at most 4 dimensions");
  MatrixSite site;
  site.elementBytes = emit.bytesOf(matrix.getElementType());
  fillLast(site.sizes, matrix.getShape());
  fillLast(site.block, matrix.getBlockShape());
  const SmallVector<int64_t> strides = matrix.getStrideShape();
  fillLast(site.outerStride, ArrayRef(strides).take_front(rank));
  fillLast(site.innerStride, ArrayRef(strides).take_back(rank));
  fillLast(site.shape, op.getDataShape());
  site.isRun = op.getDataShape().size() < rank;
  site.isBlockIo = op.getSubgroupBlockIoAttr() != nullptr;
  site.isStore = op->getNumResults() == 0;
  Value value = valueAddress(emit, op, data);
  SmallVector<Value> arguments{emit.site(site), emit.addressOf(op.getMemDesc()), value};
  arguments.append(padded(emit, op.getMixedOffsets(), 0));
  emit.call("accessMatrix", arguments);
  return replaceWithBuffer(emit, op, value);
}

Lowered lower(Emitter &emit, xegpu::LoadMatrixOp op) { return lowerMatrix(emit, op, op.getRes()); }
Lowered lower(Emitter &emit, xegpu::StoreMatrixOp op) {
  return lowerMatrix(emit, op, op.getData());
}

std::optional<Element> elementOf(Value value) {
  Type type = getElementTypeOrSelf(value);
  if (type.isInteger(8))
    return type.isUnsignedInteger() ? Element::U8 : Element::S8;
  if (type.isInteger(32))
    return Element::I32;
  if (type.isF16() || type.isBF16())
    return type.isF16() ? Element::F16 : Element::BF16;
  return type.isF32() ? std::optional(Element::F32) : std::nullopt;
}

Lowered lower(Emitter &emit, xegpu::DpasOp op) {
  auto operand = elementOf(op.getLhs()), result = elementOf(op.getResult());
  auto accumulator = op.getAcc() ? elementOf(op.getAcc()) : result;
  if (!operand || !result || !accumulator)
    return refuse(op, "the matrix unit takes f16, bf16, f32 or 8-bit integers");
  VectorType right = op.getRhsType(), sums = op.getResultType();
  DpasSite site{{}, sums.getDimSize(0), xeLanes, 0, *operand, *operand, *accumulator, *result};
  site.perLane = sums.getRank() == 1;
  if (!site.perLane)
    site.n = sums.getDimSize(1);
  site.k = right.getNumElements() / (site.perLane ? 1 : site.n);
  site.packing = right.getRank() == 3 ? right.getDimSize(2) : 1;
  return replaceWithDpas(emit, op, site, op.getLhs(), op.getRhs(), op.getAcc());
}

Lowered lower(Emitter &emit, xegpu::InitNbarrierOp op) {
  auto unsignedWord = [&](Value byte) -> Value {
    return arith::ExtUIOp::create(emit, emit.getI64Type(), byte);
  };
  return replaceWithWords(
      emit, op, {unsignedWord(op.getNbarrierId()), unsignedWord(op.getParticipantThreadNum())});
}

} // namespace

Lowered replaceWithDpas(Emitter &emit, Operation *op, const DpasSite &site, Value a, Value b,
                        Value c) {
  auto isInteger = [](Element element) { return element >= Element::S8; };
  const bool integers = isInteger(site.a);
  if (isInteger(site.b) != integers || site.a == Element::I32 || site.b == Element::I32 ||
      (integers ? site.c != Element::I32 || site.d != Element::I32
                : isInteger(site.c) || isInteger(site.d)))
    return refuse(op, "8-bit integers need an i32 accumulator, and floats a floating-point one");

  // What the runtime reads and writes must be what the operands hold.
  const int64_t lanes = site.perLane ? xeLanes : 1;
  auto holds = [&](Value value, Element element, int64_t count) {
    return !value ||
           emit.bytesOf(value.getType()) == llvm::divideCeilSigned(count, lanes) * bytesOf(element);
  };
  const bool isInstruction = site.m <= 8 && site.n == xeLanes && site.k * bytesOf(site.a) == 32 &&
                             bytesOf(site.a) == bytesOf(site.b);
  if ((site.perLane && !isInstruction) || !holds(a, site.a, site.m * site.k) ||
      !holds(b, site.b, site.k * site.n) || !holds(c, site.c, site.m * site.n) ||
      !holds(op->getResult(0), site.d, site.m * site.n))
    return refuse(op, "its operands do not make a product of " + Twine(site.m) + "x" +
                          Twine(site.k) + " and " + Twine(site.k) + "x" + Twine(site.n) +
                          (site.perLane ? " with at most 8 rows and 256 bits of K" : ""));
  Value result = emit.buffer(op->getResult(0).getType());
  emit.call("dpas", {emit.site(site), emit.addressOf(a), emit.addressOf(b),
                     c ? emit.addressOf(c) : emit.basePointer(emit.number(0)), result});
  return replaceWithBuffer(emit, op, result);
}

Lowered lowerXeGpuOp(Emitter &emit, Operation *op) {
  if (!isa_and_nonnull<xegpu::XeGPUDialect>(op->getDialect()))
    return Lowered::No;
  for (Type type : llvm::concat<Type>(llvm::to_vector(op->getOperandTypes()),
                                      llvm::to_vector(op->getResultTypes())))
    if (Type element = getElementTypeOrSelf(type); element.isInteger(4) || element.isTF32())
      return refuse(op, "the host has no 4-bit integers and no tf32 type");
  auto named = [&](StringRef name) {
    emit.call(name, {emit.site(), emit.addressOf(op->getOperand(0))});
    return replace(op);
  };
  if (version::movesBlockDescriptor(op))
    return moveBlock(emit, op);
  if (version::makesScatteredDescriptor(op))
    return makeAddresses(emit, op);
  if (version::movesScatteredDescriptor(op))
    return moveAddresses(emit, op);
  return llvm::TypeSwitch<Operation *, Lowered>(op)
      .Case<xegpu::CreateNdDescOp, xegpu::LoadNdOp, xegpu::StoreNdOp, xegpu::LoadGatherOp,
            xegpu::StoreScatterOp, xegpu::AtomicRMWOp, xegpu::CreateMemDescOp, xegpu::LoadMatrixOp,
            xegpu::StoreMatrixOp, xegpu::DpasOp, xegpu::InitNbarrierOp>(
          [&](auto known) { return lower(emit, known); })
      .Case<xegpu::PrefetchNdOp, xegpu::PrefetchOp, xegpu::FenceOp, xegpu::AllocNbarrierOp>(
          [&](auto) { return replace(op); })
      .Case([&](xegpu::ConvertLayoutOp) { return replace(op, op->getOperands()); })
      .Case([&](xegpu::NbarrierArriveOp) { return named("arriveAtNamedBarrier"); })
      .Case([&](xegpu::NbarrierWaitOp) { return named("waitAtNamedBarrier"); })
      .Default(Lowered::No);
}

} // namespace tilescope::simulator
