// GPU ops inside a kernel: ids, barriers, and the ops by which lanes exchange values.
#include "passes/emulate/xegpu/Lowerings.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::simulator {
namespace {

/// The address of a copy of what `fromLane` has at its `address`.
Value fetch(Emitter &emit, Value address, Type type, Value fromLane) {
  Value result = emit.buffer(type);
  emit.call("shuffle", {emit.site(), address, result, emit.number(emit.bytesOf(type)), fromLane});
  return result;
}

Value fetchValue(Emitter &emit, Value value, Value fromLane) {
  Type type = value.getType();
  return emit.valueAt(fetch(emit, emit.addressOf(value), type, fromLane), type);
}

/// The address of all lanes' `value`s, and the mask of the lanes that took part.
std::pair<Value, Value> gatherAll(Emitter &emit, Value value) {
  const int64_t bytes = emit.bytesOf(value.getType());
  Value all = emit.buffer(emit.lanes * bytes);
  return {all, emit.call("allGather", {emit.site(), emit.addressOf(value), all, emit.number(bytes)},
                         emit.getI64Type())};
}

Value isBelow(Emitter &emit, Value a, Value b) {
  return arith::CmpIOp::create(emit, arith::CmpIPredicate::ult, a, b);
}

Lowered lower(Emitter &emit, gpu::ShuffleOp op) {
  auto [value, lane] = emitShuffle(emit, op.getMode(), op.getValue(), op.getOffset());
  return replace(op, {value, isBelow(emit, lane, emit.word(op.getWidth()))});
}

Lowered lower(Emitter &emit, gpu::RotateOp op) {
  Value lane = emit.query(Query::LaneId), low = emit.number(op.getWidth() - 1);
  Value within = arith::AndIOp::create(emit, emit.add(lane, emit.number(op.getOffset())), low);
  Value first = arith::AndIOp::create(emit, lane, emit.number(-int64_t(op.getWidth())));
  return replace(op, {fetchValue(emit, op.getValue(), emit.add(first, within)),
                      isBelow(emit, lane, emit.number(op.getWidth()))});
}

Value firstLaneOf(Emitter &emit, Value mask) {
  return LLVM::CountTrailingZerosOp::create(emit, emit.getI64Type(), mask, false);
}

Lowered lower(Emitter &emit, gpu::SubgroupBroadcastOp op) {
  if (op.getLane())
    return replace(op, fetchValue(emit, op.getSrc(), op.getLane()));
  auto [all, active] = gatherAll(emit, op.getSrc());
  return replaceWithBuffer(
      emit, op, emit.advance(all, firstLaneOf(emit, active), emit.bytesOf(op.getType())));
}

/// Every lane adds up the active lanes of its cluster, in the same order.
Lowered lower(Emitter &emit, gpu::SubgroupReduceOp op) {
  const int64_t stride = op.getClusterStride(), size = op.getClusterSize().value_or(emit.lanes);
  if (size * stride > emit.lanes)
    return refuse(op,
                  "its cluster spans more than the " + Twine(emit.lanes) + " lanes of a subgroup");
  Type type = op.getType();
  auto [all, active] = gatherAll(emit, op.getValue());
  int64_t firstCluster = 0;
  for (int64_t i = 0; i < size; ++i)
    firstCluster |= int64_t(1) << i * stride;
  Value start =
      arith::AndIOp::create(emit, emit.query(Query::LaneId), emit.number(~((size - 1) * stride)));
  Value members = arith::AndIOp::create(
      emit, active, arith::ShLIOp::create(emit, emit.number(firstCluster), start));
  Value first = firstLaneOf(emit, members), sum = emit.buffer(type);
  const int64_t bytes = emit.bytesOf(type);
  emit.copy(sum, emit.advance(all, first, bytes), bytes);
  emit.forEachIndex(emit.lanes, [&, all = all](ValueRange lane) {
    Value isMember =
        emit.fromWord(arith::ShRUIOp::create(emit, members, lane[0]), emit.getI1Type());
    Value counts = arith::AndIOp::create(emit, isMember, isBelow(emit, first, lane[0]));
    Value old = emit.load(sum, type);
    Value next =
        vector::makeArithReduction(emit, op.getLoc(), gpu::convertReductionKind(op.getOp()),
                                   emit.load(emit.advance(all, lane[0], bytes), type), old);
    emit.store(arith::SelectOp::create(emit, counts, next, old), sum);
  });
  return replaceWithBuffer(emit, op, sum);
}

Lowered lower(Emitter &emit, gpu::PrintfOp op) {
  emitPrintf(emit, emit.constant(op.getFormat().str() + '\0'), op.getArgs());
  return replace(op);
}

/// Sends an ordinary store through the runtime, which watches for races.
Lowered watchStore(Emitter &emit, Operation *op, Value value, Value memory, ValueRange indices) {
  Type element = getElementTypeOrSelf(value);
  auto vector = dyn_cast<VectorType>(value.getType());
  auto type = dyn_cast<MemRefType>(memory.getType());
  const bool isWholeBytes =
      element.isIndex() ||
      (element.isIntOrFloat() &&
       llvm::is_contained({8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()));
  if (!isWholeBytes || (vector && vector.getRank() > 1) || (type && !type.isStrided()) ||
      isa<vector::MaskOp>(op->getParentOp()) || memory.getDefiningOp<LLVM::AllocaOp>() ||
      isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(memory.getDefiningOp()))
    return Lowered::No;
  const AccessSite site{{}, emit.bytesOf(element), 1, vector ? vector.getNumElements() : 1, true};
  emit.call("store", {emit.site(site),
                      type ? emit.elementAddress(memory, indices) : emit.basePointer(memory),
                      emit.addressOf(value)});
  return replace(op);
}

/// How a warp region's vector is shared out: each lane has one block of it, in row-major order.
struct Shares {
  VectorType whole, share;

  SmallVector<int64_t> lanesAlong() const {
    return *computeShapeRatio(whole.getShape(), share.getShape());
  }
  Value offsetOf(Emitter &emit, Value lane) const {
    const SmallVector<int64_t> lanes = lanesAlong(), strides = computeStrides(whole.getShape());
    Value offset = emit.number(0);
    for (int64_t d = whole.getRank() - 1; d >= 0; --d) {
      Value block = arith::RemUIOp::create(emit, lane, emit.number(lanes[d]));
      offset =
          emit.add(offset, emit.multiply(block, emit.number(share.getDimSize(d) * strides[d])));
      lane = arith::DivUIOp::create(emit, lane, emit.number(lanes[d]));
    }
    return offset;
  }
};

Value collectShares(Emitter &emit, Value value, Type type) {
  if (value.getType() == type)
    return value;
  const Shares shares{cast<VectorType>(type), cast<VectorType>(value.getType())};
  const int64_t bytes = emit.bytesOf(shares.whole.getElementType());
  Value all = gatherAll(emit, value).first, whole = emit.buffer(type);
  emit.forEachIndex(emit.lanes, [&](ValueRange lane) {
    emit.copyStrided(emit.advance(whole, shares.offsetOf(emit, lane[0]), bytes),
                     computeStrides(shares.whole.getShape()),
                     emit.advance(all, lane[0], emit.bytesOf(shares.share)),
                     computeStrides(shares.share.getShape()), shares.share.getShape(), bytes);
  });
  return emit.valueAt(whole, type);
}

Value takeShare(Emitter &emit, Value whole, Type wholeType, Type type, Value lane) {
  if (wholeType == type)
    return emit.valueAt(whole, type);
  const Shares shares{cast<VectorType>(wholeType), cast<VectorType>(type)};
  const int64_t bytes = emit.bytesOf(shares.whole.getElementType());
  Value share = emit.buffer(type);
  emit.copyStrided(share, computeStrides(shares.share.getShape()),
                   emit.advance(whole, shares.offsetOf(emit, lane), bytes),
                   computeStrides(shares.whole.getShape()), shares.share.getShape(), bytes);
  return emit.valueAt(share, type);
}

} // namespace

std::pair<Value, Value> emitShuffle(Emitter &emit, gpu::ShuffleMode mode, Value value,
                                    Value offset) {
  Value lane = emit.word(offset);
  if (mode == gpu::ShuffleMode::XOR)
    lane = arith::XOrIOp::create(emit, emit.query(Query::LaneId), lane);
  else if (mode == gpu::ShuffleMode::DOWN)
    lane = emit.add(emit.query(Query::LaneId), lane);
  else if (mode == gpu::ShuffleMode::UP)
    lane = arith::SubIOp::create(emit, emit.query(Query::LaneId), lane);
  return {fetchValue(emit, value, lane), lane};
}

void lowerWarpRegion(Emitter &emit, gpu::WarpExecuteOnLane0Op op) {
  emit.at(op);
  Region &region = op.getWarpRegion();
  Block *entry = &region.front(), *before = op->getBlock();
  for (auto [argument, operand] : llvm::zip_equal(entry->getArguments(), op.getArgs()))
    argument.replaceAllUsesWith(collectShares(emit, operand, argument.getType()));
  entry->eraseArguments(0, entry->getNumArguments());
  Value lane = emit.word(op.getLaneid());
  Value isFirst = isBelow(emit, lane, emit.number(1));
  Block *after = before->splitBlock(op);
  emit.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(emit, isFirst, entry, after);

  Operation *yield = region.back().getTerminator();
  for (auto [result, yielded] : llvm::zip_equal(op.getResults(), yield->getOperands())) {
    Type type = yielded.getType();
    emit.setInsertionPoint(yield);
    Value kept = emit.buffer(type);
    emit.copy(kept, emit.addressOf(yielded), emit.bytesOf(type));
    emit.setInsertionPoint(op);
    result.replaceAllUsesWith(
        takeShare(emit, fetch(emit, kept, type, emit.number(0)), type, result.getType(), lane));
  }
  // The other lanes wait for the first, so that they see what it has stored.
  emit.setInsertionPoint(op);
  fetchValue(emit, lane, emit.number(0));
  emit.setInsertionPoint(yield);
  cf::BranchOp::create(emit, after);
  yield->erase();
  after->getParent()->getBlocks().splice(after->getIterator(), region.getBlocks());
  op.erase();
}

Lowered lowerGpuOp(Emitter &emit, Operation *op) {
  auto id = [&](Query what) {
    return [&, what](auto known) {
      int64_t dimension = 0;
      if constexpr (requires { known.getDimension(); })
        dimension = int64_t(known.getDimension());
      return replace(op, emit.fromWord(emit.query(what, emit.number(dimension)), known.getType()));
    };
  };
  return llvm::TypeSwitch<Operation *, Lowered>(op)
      .Case<gpu::ThreadIdOp>(id(Query::ThreadId))
      .Case<gpu::BlockIdOp>(id(Query::BlockId))
      .Case<gpu::BlockDimOp>(id(Query::BlockDim))
      .Case<gpu::GridDimOp>(id(Query::GridDim))
      .Case<gpu::GlobalIdOp>(id(Query::GlobalId))
      .Case<gpu::LaneIdOp>(id(Query::LaneId))
      .Case<gpu::SubgroupIdOp>(id(Query::SubgroupId))
      .Case<gpu::NumSubgroupsOp>(id(Query::SubgroupCount))
      .Case<gpu::SubgroupSizeOp>(id(Query::SubgroupSize))
      .Case<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupBroadcastOp, gpu::SubgroupReduceOp,
            gpu::PrintfOp>([&](auto known) { return lower(emit, known); })
      .Case([&](gpu::BarrierOp) {
        emit.call("barrier", emit.site());
        return replace(op);
      })
      .Case([&](memref::StoreOp store) {
        return watchStore(emit, op, store.getValue(), store.getMemref(), store.getIndices());
      })
      .Case([&](vector::StoreOp store) {
        return watchStore(emit, op, store.getValueToStore(), store.getBase(), store.getIndices());
      })
      .Case([&](LLVM::StoreOp store) {
        return watchStore(emit, op, store.getValue(), store.getAddr(), {});
      })
      .Default(Lowered::No);
}

Value emitPrintf(Emitter &emit, Value format, ValueRange values) {
  SmallVector<Value> arguments{format};
  for (Value argument : values) {
    if (!isa<FloatType>(argument.getType()))
      argument = emit.word(argument);
    else if (!argument.getType().isF64())
      argument = arith::ExtFOp::create(emit, emit.getF64Type(), argument);
    arguments.push_back(argument);
  }
  const std::string name = (runtimePrefix + "printf").str();
  if (!emit.symbols.lookup(name)) {
    OpBuilder detached(emit.getContext());
    emit.symbols.insert(LLVM::LLVMFuncOp::create(
        detached, emit.getLoc(), name,
        LLVM::LLVMFunctionType::get(emit.getI32Type(), emit.pointerType(), /*isVarArg=*/true)));
  }
  return LLVM::CallOp::create(emit, emit.symbols.lookup<LLVM::LLVMFuncOp>(name), arguments)
      .getResult();
}

} // namespace tilescope::simulator
