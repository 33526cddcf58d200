// Ops on big vectors become loops over memory, or one strided copy. The code is therefore as
// small for a workgroup's tile as for a lane's.
#include "passes/emulate/xegpu/Lowerings.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;

namespace tilescope::simulator {
namespace {

ArrayRef<int64_t> shapeOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

SmallVector<int64_t> stridesOf(Value value) { return computeStrides(shapeOf(value)); }
int64_t elementBytes(Emitter &emit, Value value) {
  return emit.bytesOf(getElementTypeOrSelf(value));
}

/// How many of `count` elements one trip of a loop handles.
int64_t chunkOf(int64_t count) { return std::gcd(count, int64_t(16)); }

/// The address of the element of `like`, which lies at `start`, whose leading indices are given.
Value addressAt(Emitter &emit, Value start, Value like, ArrayRef<OpFoldResult> position) {
  Value offset = emit.number(0);
  for (auto [index, stride] : llvm::zip(position, stridesOf(like)))
    offset = emit.add(offset, emit.multiply(emit.word(index), emit.number(stride)));
  return emit.advance(start, offset, elementBytes(emit, like));
}

Value copyOf(Emitter &emit, Value value) {
  Value copy = emit.buffer(value.getType());
  emit.copy(copy, emit.addressOf(value), emit.bytesOf(value.getType()));
  return copy;
}

/// A buffer for `result` whose elements come from `from` by `strides`.
Value gather(Emitter &emit, Value result, Value from, ArrayRef<int64_t> strides) {
  Value to = emit.buffer(result.getType());
  emit.copyStrided(to, stridesOf(result), from, strides, shapeOf(result),
                   elementBytes(emit, result));
  return to;
}

/// A buffer for `result` whose elements `element` computes from their indices.
Value tabulate(Emitter &emit, Value result, function_ref<Value(ValueRange)> element) {
  Value to = emit.buffer(result.getType());
  emit.forEachIndex(shapeOf(result), [&](ValueRange at) {
    emit.store(element(at), addressAt(emit, to, result, getAsOpFoldResult(at)));
  });
  return to;
}

// Each `lower` returns the address of the op's result, or null to leave the op as it is.

Value lower(Emitter &emit, arith::ConstantOp op) {
  auto elements = dyn_cast<DenseElementsAttr>(op.getValue());
  if (!elements)
    return {};
  std::string bytes;
  for (Attribute element : elements.getValues<Attribute>()) {
    auto number = dyn_cast<FloatAttr>(element);
    const uint64_t bits =
        (number ? number.getValue().bitcastToAPInt() : cast<IntegerAttr>(element).getValue())
            .getZExtValue();
    bytes.append(reinterpret_cast<const char *>(&bits), elementBytes(emit, op));
    if (elements.isSplat())
      return gather(emit, op, emit.constant(bytes), SmallVector<int64_t>(shapeOf(op).size()));
  }
  return emit.constant(bytes);
}

Value lower(Emitter &emit, ub::PoisonOp op) { return emit.buffer(op.getType()); }
Value lower(Emitter &emit, vector::ShapeCastOp op) { return emit.addressOf(op.getSource()); }

Value lower(Emitter &emit, vector::BitCastOp op) {
  const bool sameBytes = emit.bytesOf(op.getType()) == emit.bytesOf(op.getSourceVectorType());
  return sameBytes ? emit.addressOf(op.getSource()) : Value();
}

Value lower(Emitter &emit, vector::BroadcastOp op) {
  SmallVector<int64_t> strides(shapeOf(op).size() - shapeOf(op.getSource()).size());
  for (auto [size, stride] : llvm::zip(shapeOf(op.getSource()), stridesOf(op.getSource())))
    strides.push_back(size == 1 ? 0 : stride);
  return gather(emit, op, emit.addressOf(op.getSource()), strides);
}

Value lower(Emitter &emit, vector::TransposeOp op) {
  return gather(emit, op, emit.addressOf(op.getVector()),
                applyPermutation(stridesOf(op.getVector()), op.getPermutation()));
}

SmallVector<OpFoldResult> positionOf(ArrayAttr offsets) {
  return SmallVector<OpFoldResult>(offsets.begin(), offsets.end());
}

Value lower(Emitter &emit, vector::ExtractOp op) {
  return addressAt(emit, emit.addressOf(op.getSource()), op.getSource(), op.getMixedPosition());
}

Value lower(Emitter &emit, vector::ExtractStridedSliceOp op) {
  Value source = op.getSource();
  return gather(emit, op,
                addressAt(emit, emit.addressOf(source), source, positionOf(op.getOffsets())),
                stridesOf(source));
}

Value insert(Emitter &emit, Value part, Value into, ArrayRef<OpFoldResult> position) {
  // Blocking builds a vector by a chain of insertions, which can all share the first one's buffer.
  Value result = emit.knownAddress(into);
  if (!emit.unsharedBuffers.contains(result))
    result = copyOf(emit, into);
  Operation *op = &*emit.getInsertionPoint();
  if (op->hasOneUse() && op->user_begin()->getBlock() == op->getBlock() &&
      isa<vector::InsertOp, vector::InsertStridedSliceOp>(*op->user_begin()))
    emit.unsharedBuffers.insert(result);
  else
    emit.unsharedBuffers.erase(result);
  emit.copyStrided(addressAt(emit, result, into, position),
                   ArrayRef<int64_t>(stridesOf(into)).take_back(shapeOf(part).size()),
                   emit.addressOf(part), stridesOf(part), shapeOf(part), elementBytes(emit, part));
  return result;
}

Value lower(Emitter &emit, vector::InsertOp op) {
  return insert(emit, op.getValueToStore(), op.getDest(), op.getMixedPosition());
}

Value lower(Emitter &emit, vector::InsertStridedSliceOp op) {
  return insert(emit, op.getValueToStore(), op.getDest(), positionOf(op.getOffsets()));
}

Value lower(Emitter &emit, vector::StepOp op) {
  return tabulate(emit, op, [](ValueRange at) { return at[0]; });
}

Value allBelow(Emitter &emit, ValueRange indices, ArrayRef<OpFoldResult> limits) {
  Value all = arith::ConstantIntOp::create(emit, 1, 1);
  for (auto [index, limit] : llvm::zip_equal(indices, limits))
    all = arith::AndIOp::create(
        emit, all, arith::CmpIOp::create(emit, arith::CmpIPredicate::slt, index, emit.word(limit)));
  return all;
}

Value lower(Emitter &emit, vector::CreateMaskOp op) {
  const SmallVector<OpFoldResult> limits = getAsOpFoldResult(op.getOperands());
  return tabulate(emit, op, [&](ValueRange at) { return allBelow(emit, at, limits); });
}

Value lower(Emitter &emit, vector::ConstantMaskOp op) {
  const auto limits = getAsIndexOpFoldResult(emit.getContext(), op.getMaskDimSizes());
  return tabulate(emit, op, [&](ValueRange at) { return allBelow(emit, at, limits); });
}

/// With the reduced dimensions moved to the front, a reduction adds up rows.
Value lower(Emitter &emit, vector::MultiDimReductionOp op) {
  Value source = op.getSource();
  auto order = llvm::to_vector(llvm::seq<int64_t>(shapeOf(source).size()));
  llvm::stable_sort(order,
                    [&](int64_t a, int64_t b) { return op.isReducedDim(a) > op.isReducedDim(b); });
  const SmallVector<int64_t> shape = applyPermutation(shapeOf(source), order);
  const int64_t bytes = elementBytes(emit, source), kept = llvm::product_of(shapeOf(op));
  Value rows = emit.buffer(source.getType()), result = copyOf(emit, op.getAcc());
  emit.copyStrided(rows, computeStrides(shape), emit.addressOf(source),
                   applyPermutation(stridesOf(source), order), shape, bytes);
  const int64_t chunk = chunkOf(kept);
  auto type = VectorType::get({chunk}, getElementTypeOrSelf(source));
  emit.forEachIndex({llvm::product_of(shape) / kept, kept / chunk}, [&](ValueRange at) {
    Value row = emit.advance(rows, at[0], kept * bytes);
    Value sums = emit.advance(result, at[1], chunk * bytes);
    emit.store(vector::makeArithReduction(emit, op.getLoc(), op.getKind(),
                                          emit.load(emit.advance(row, at[1], chunk * bytes), type),
                                          emit.load(sums, type)),
               sums);
  });
  return result;
}

Value lower(Emitter &emit, vector::ContractionOp op) {
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  const SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  const Value starts[] = {emit.addressOf(op.getLhs()), emit.addressOf(op.getRhs()),
                          copyOf(emit, op.getAcc())};
  Type type = getElementTypeOrSelf(op.getAcc());
  emit.forEachIndex(bounds, [&](ValueRange at) {
    Value address, terms[3];
    for (int i = 0; i < 3; ++i) {
      Value operand = op->getOperand(i);
      address = addressAt(emit, starts[i], operand,
                          applyPermutationMap<OpFoldResult>(maps[i], getAsOpFoldResult(at)));
      terms[i] = convertScalarToDtype(emit, op.getLoc(),
                                      emit.load(address, getElementTypeOrSelf(operand)), type,
                                      /*isUnsignedCast=*/false);
    }
    Value product = vector::makeArithReduction(emit, op.getLoc(), vector::CombiningKind::MUL,
                                               terms[0], terms[1]);
    emit.store(vector::makeArithReduction(emit, op.getLoc(), op.getKind(), product, terms[2]),
               address);
  });
  return starts[2];
}

/// Calls `move` for each element of `vector`, which lies at `start`, that is within the memref.
Value forEachTransferred(Emitter &emit, VectorTransferOpInterface op, Value vector, Value start,
                         function_ref<void(Value held, ValueRange indices)> move) {
  const SmallVector<OpFoldResult> sizes = memref::getMixedSizes(emit, op.getLoc(), op.getBase());
  emit.forEachIndex(shapeOf(vector), [&](ValueRange at) {
    auto place = llvm::map_to_vector(op.getIndices(), [&](Value i) { return emit.word(i); });
    for (auto [expression, index] : llvm::zip_equal(op.getPermutationMap().getResults(), at))
      if (auto dimension = dyn_cast<AffineDimExpr>(expression))
        place[dimension.getPosition()] = emit.add(place[dimension.getPosition()], index);
    emit.setInsertionPointToStart(
        scf::IfOp::create(emit, allBelow(emit, place, sizes)).thenBlock());
    move(
        addressAt(emit, start, vector, getAsOpFoldResult(at)),
        llvm::map_to_vector(place, [&](Value i) { return emit.fromWord(i, emit.getIndexType()); }));
  });
  return start;
}

bool isPlain(VectorTransferOpInterface op) {
  auto memory = dyn_cast<MemRefType>(op.getShapedType());
  return memory && !isa<VectorType>(memory.getElementType()) && !op.getMask();
}

Value lower(Emitter &emit, vector::TransferReadOp op) {
  if (!isPlain(op))
    return {};
  Value padded =
      gather(emit, op, emit.addressOf(op.getPadding()), SmallVector<int64_t>(shapeOf(op).size()));
  return forEachTransferred(emit, op, op, padded, [&](Value held, ValueRange indices) {
    emit.store(memref::LoadOp::create(emit, op.getBase(), indices), held);
  });
}

Value lower(Emitter &emit, vector::TransferWriteOp op) {
  if (!isPlain(op))
    return {};
  Value vector = op.getValueToStore();
  return forEachTransferred(
      emit, op, vector, emit.addressOf(vector), [&](Value held, ValueRange at) {
        memref::StoreOp::create(emit, emit.load(held, getElementTypeOrSelf(vector)), op.getBase(),
                                at);
      });
}

Lowered lowerElementwise(Emitter &emit, Operation *op) {
  const int64_t count = llvm::product_of(shapeOf(op->getResult(0))), chunk = chunkOf(count);
  auto chunkType = [&](Value value) {
    return VectorType::get({chunk}, getElementTypeOrSelf(value));
  };
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return isa<VectorType>(operand.getType()) ? emit.addressOf(operand) : Value();
  });
  auto results = llvm::map_to_vector(op->getResultTypes(), [&](Type t) { return emit.buffer(t); });
  emit.forEachIndex(count / chunk, [&](ValueRange i) {
    Operation *piece = op->clone();
    for (auto [operand, start] : llvm::zip_equal(piece->getOpOperands(), operands))
      if (start) {
        Type type = chunkType(operand.get());
        operand.set(emit.load(emit.advance(start, i[0], emit.bytesOf(type)), type));
      }
    emit.insert(piece);
    for (auto [result, start] : llvm::zip_equal(piece->getResults(), results)) {
      result.setType(chunkType(result));
      emit.store(result, emit.advance(start, i[0], emit.bytesOf(result.getType())));
    }
  });
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = emit.valueAt(result, type);
  return replace(op, results);
}

} // namespace

Lowered lowerVectorOp(Emitter &emit, Operation *op) {
  if (isa<vector::MaskOp>(op->getParentOp()) ||
      (llvm::none_of(op->getOperandTypes(), livesInMemory) &&
       llvm::none_of(op->getResultTypes(), livesInMemory)))
    return Lowered::No;
  if (OpTrait::hasElementwiseMappableTraits(op) && op->getNumResults() > 0)
    return lowerElementwise(emit, op);
  Value result =
      llvm::TypeSwitch<Operation *, Value>(op)
          .Case<arith::ConstantOp, ub::PoisonOp, vector::ShapeCastOp, vector::BitCastOp,
                vector::BroadcastOp, vector::TransposeOp, vector::ExtractOp,
                vector::ExtractStridedSliceOp, vector::InsertOp, vector::InsertStridedSliceOp,
                vector::StepOp, vector::CreateMaskOp, vector::ConstantMaskOp,
                vector::MultiDimReductionOp, vector::ContractionOp, vector::TransferReadOp,
                vector::TransferWriteOp>([&](auto known) { return lower(emit, known); })
          .Default(Value());
  return result ? replaceWithBuffer(emit, op, result) : Lowered::No;
}

} // namespace tilescope::simulator
