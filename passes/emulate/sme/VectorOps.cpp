// The vector dialect and elementwise ops, element by element, as their documentation defines them.
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "passes/emulate/sme/BufferBuilder.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope::emulate::sme {
namespace {

class VectorRules {
public:
  /// `result` and `mask` are those of the `vector.mask` around the op, where there is one.
  VectorRules(BufferBuilder &builder, Value result, Value mask, Value passthru)
      : builder(builder), result(result), mask(mask), passthru(passthru) {}

  bool apply(Operation *op) {
    if (op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1 && !mask)
      return elementwise(op), true;
    return TypeSwitch<Operation *, bool>(op)
        .Case<vector::TransferReadOp, vector::TransferWriteOp, vector::LoadOp, vector::StoreOp>(
            [&](auto access) {
              auto memory = dyn_cast<MemRefType>(access.getBase().getType());
              return memory && !isa<VectorType>(memory.getElementType()) && (emit(access), true);
            })
        .Case<arith::ConstantOp, ub::PoisonOp, vector::BroadcastOp, vector::TransposeOp,
              vector::ShapeCastOp, vector::ExtractOp, vector::InsertOp,
              vector::ExtractStridedSliceOp, vector::InsertStridedSliceOp, vector::CreateMaskOp,
              vector::ConstantMaskOp, vector::MultiDimReductionOp, vector::ContractionOp,
              vector::OuterProductOp, vector::PrintOp>(
            [&](auto typed) { return emit(typed), true; })
        .Default(false);
  }

private:
  Position numbers(ArrayRef<OpFoldResult> indices) {
    return llvm::map_to_vector(indices, [&](OpFoldResult index) {
      std::optional<int64_t> known = getConstantIntValue(index);
      return known ? builder.number(*known) : builder.toNumber(cast<Value>(index));
    });
  }

  Position shifted(Position position, ArrayAttr offsets) {
    for (auto [index, offset] : llvm::zip(position, offsets.getAsValueRange<IntegerAttr>()))
      index = builder.plus(index, builder.number(offset.getSExtValue()));
    return position;
  }

  Value both(Value a, Value b) { return a ? arith::AndIOp::create(builder, a, b).getResult() : b; }

  Value below(Value a, Value b) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, a, b);
  }

  /// Runs `body` at each position of `shape` that the mask leaves active.
  void forEachActive(ArrayRef<int64_t> shape, function_ref<void(const Position &)> body) {
    Array active = mask ? builder.source(mask) : Array();
    builder.forEach(shape, [&](const Position &at) {
      builder.when(mask ? builder.get(active, at) : Value(), [&] { body(at); });
    });
  }

  void elementwise(Operation *op) {
    auto inputs =
        llvm::map_to_vector(op->getOperands(), [&](Value v) { return builder.source(v); });
    Array out = builder.target(result);
    builder.generate(out, [&](const Position &at) {
      OperationState scalar(op->getLoc(), isa<vector::FMAOp>(op) ? math::FmaOp::getOperationName()
                                                                 : op->getName().getStringRef());
      for (const Array &input : inputs)
        scalar.addOperands(builder.get(input, ArrayRef(at).take_back(input.shape.size())));
      scalar.addTypes(out.element);
      scalar.addAttributes(op->getAttrDictionary().getValue());
      return builder.OpBuilder::create(scalar)->getResult(0);
    });
  }

  void fill(Value element) {
    builder.generate(builder.target(result), [&](const Position &) { return element; });
  }

  void emit(arith::ConstantOp op) {
    fill(arith::ConstantOp::create(
        builder, cast<DenseElementsAttr>(op.getValue()).getSplatValue<TypedAttr>()));
  }

  void emit(ub::PoisonOp) { builder.fillBytes(builder.target(result), 0xff); }

  void emit(vector::BroadcastOp op) {
    Array in = builder.source(op.getSource());
    builder.generate(builder.target(result), [&](const Position &at) {
      auto from = Position(ArrayRef(at).take_back(in.shape.size()));
      for (auto [index, size] : llvm::zip(from, in.shape))
        if (size == 1)
          index = builder.number(0);
      return builder.get(in, from);
    });
  }

  void emit(vector::TransposeOp op) {
    Array in = builder.source(op.getVector());
    builder.generate(builder.target(result), [&](const Position &at) {
      Position from(at.size());
      for (auto [index, dimension] : llvm::zip(at, op.getPermutation()))
        from[dimension] = index;
      return builder.get(in, from);
    });
  }

  void emit(vector::ShapeCastOp op) {
    builder.copy(builder.target(result), builder.source(op.getSource()));
  }

  void emit(vector::ExtractOp op) {
    builder.copy(builder.target(result),
                 builder.part(builder.source(op.getSource()), numbers(op.getMixedPosition())));
  }

  void emit(vector::InsertOp op) {
    Array out = builder.target(result);
    builder.copy(out, builder.source(op.getDest()));
    builder.copy(builder.part(out, numbers(op.getMixedPosition())),
                 builder.source(op.getValueToStore()));
  }

  void emit(vector::ExtractStridedSliceOp op) {
    Array in = builder.source(op.getSource());
    builder.generate(builder.target(result), [&](const Position &at) {
      return builder.get(in, shifted(at, op.getOffsets()));
    });
  }

  void emit(vector::InsertStridedSliceOp op) {
    Array out = builder.target(result), in = builder.source(op.getValueToStore());
    builder.copy(out, builder.source(op.getDest()));
    builder.forEach(in.shape, [&](const Position &at) {
      Position to(out.shape.size() - at.size(), builder.number(0));
      to.append(at);
      builder.set(out, shifted(to, op.getOffsets()), builder.get(in, at));
    });
  }

  void box(const Position &bounds) {
    builder.generate(builder.target(result), [&](const Position &at) {
      Value inside;
      for (auto [index, bound] : llvm::zip(at, bounds))
        inside = both(inside, below(index, bound));
      return inside;
    });
  }

  void emit(vector::CreateMaskOp op) { box(numbers(getAsOpFoldResult(op.getOperands()))); }

  void emit(vector::ConstantMaskOp op) {
    box(numbers(getAsIndexOpFoldResult(op.getContext(), op.getMaskDimSizes())));
  }

  /// What a read or a write touches. Where `inBounds` is empty, no bounds are checked.
  struct Access {
    Value memory;
    ValueRange origin;
    AffineMap map;
    SmallVector<bool> inBounds;
  };

  static Access accessOf(VectorTransferOpInterface op) {
    return {op.getBase(), op.getIndices(), op.getPermutationMap(), op.getInBoundsValues()};
  }

  template <class Op>
  static Access plainAccessOf(Op op) {
    return {op.getBase(), op.getIndices(),
            AffineMap::getMinorIdentityMap(op.getIndices().size(), op.getVectorType().getRank(),
                                           op.getContext())};
  }

  /// Runs `body` on each element that is active and within bounds. A transfer's mask has its
  /// dimensions in the order of the memory's, and none for those that are broadcast.
  void forEachAccessed(const Access &access, ArrayRef<int64_t> shape,
                       function_ref<void(const Position &, ValueRange indices)> body) {
    Array active = mask ? builder.source(mask) : Array();
    builder.forEach(shape, [&](const Position &at) {
      Position indices, inMask;
      Value wanted;
      for (auto [dimension, origin] : llvm::enumerate(access.origin)) {
        indices.push_back(origin);
        auto axis = access.map.getResultPosition(getAffineDimExpr(dimension, builder.getContext()));
        if (!axis)
          continue;
        inMask.push_back(at[*axis]);
        indices.back() = builder.plus(origin, builder.toIndex(at[*axis]));
        if (!access.inBounds.empty() && !access.inBounds[*axis])
          wanted = both(wanted, below(indices.back(),
                                      memref::DimOp::create(builder, access.memory, dimension)));
      }
      if (mask) {
        inMask.resize(active.shape.size(), builder.number(0));
        wanted = both(wanted, builder.get(active, inMask));
      }
      builder.when(wanted, [&] { body(at, indices); });
    });
  }

  void read(const Access &access) {
    Array out = builder.target(result);
    forEachAccessed(access, out.shape, [&](const Position &at, ValueRange indices) {
      builder.set(out, at, memref::LoadOp::create(builder, access.memory, indices));
    });
  }

  void write(const Access &access, Value value) {
    Array in = builder.source(value);
    forEachAccessed(access, in.shape, [&](const Position &at, ValueRange indices) {
      memref::StoreOp::create(builder, builder.get(in, at), access.memory, indices);
    });
  }

  void emit(vector::TransferReadOp op) {
    mask = mask ? mask : op.getMask();
    if (passthru)
      builder.copy(builder.target(result), builder.source(passthru));
    else
      fill(op.getPadding());
    read(accessOf(op));
  }

  void emit(vector::TransferWriteOp op) {
    mask = mask ? mask : op.getMask();
    write(accessOf(op), op.getVector());
  }

  void emit(vector::LoadOp op) { read(plainAccessOf(op)); }
  void emit(vector::StoreOp op) { write(plainAccessOf(op), op.getValueToStore()); }

  void combineInto(const Array &out, ValueRange at, vector::CombiningKind kind, Value value) {
    builder.set(
        out, at,
        vector::makeArithReduction(builder, builder.getLoc(), kind, value, builder.get(out, at)));
  }

  Value product(Value a, Value b, Type type) {
    auto widened = [&](Value value) -> Value {
      if (value.getType() == type)
        return value;
      return isa<FloatType>(type) ? arith::ExtFOp::create(builder, type, value).getResult()
                                  : arith::ExtSIOp::create(builder, type, value).getResult();
    };
    return vector::makeArithReduction(builder, builder.getLoc(), vector::CombiningKind::MUL,
                                      widened(a), widened(b));
  }

  void emit(vector::MultiDimReductionOp op) {
    Array out = builder.target(result), in = builder.source(op.getSource());
    builder.copy(out, builder.source(op.getAcc()));
    forEachActive(in.shape, [&](const Position &at) {
      Position kept;
      for (auto [dimension, index] : llvm::enumerate(at))
        if (!op.isReducedDim(dimension))
          kept.push_back(index);
      combineInto(out, kept, op.getKind(), builder.get(in, at));
    });
  }

  void emit(vector::ContractionOp op) {
    Array out = builder.target(result), a = builder.source(op.getLhs()),
          b = builder.source(op.getRhs());
    builder.copy(out, builder.source(op.getAcc()));
    SmallVector<int64_t> bounds;
    op.getIterationBounds(bounds);
    SmallVector<AffineMap, 4> maps = op.getIndexingMapsArray();
    forEachActive(bounds, [&](const Position &at) {
      auto of = [&](int operand) { return applyPermutationMap<Value>(maps[operand], at); };
      combineInto(out, of(2), op.getKind(),
                  product(builder.get(a, of(0)), builder.get(b, of(1)), out.element));
    });
  }

  void emit(vector::OuterProductOp op) {
    Array out = builder.target(result), a = builder.source(op.getLhs()),
          b = builder.source(op.getRhs());
    if (op.getAcc())
      builder.copy(out, builder.source(op.getAcc()));
    else
      builder.fillBytes(out, 0);
    forEachActive(out.shape, [&](const Position &at) {
      Value x = builder.get(a, at[0]), y = builder.get(b, ArrayRef(at).drop_front());
      if (!op.getAcc())
        builder.set(out, at, product(x, y, out.element));
      else if (isa<FloatType>(out.element) && op.getKind() == vector::CombiningKind::ADD)
        builder.set(out, at, math::FmaOp::create(builder, x, y, builder.get(out, at)));
      else
        combineInto(out, at, op.getKind(), product(x, y, out.element));
    });
  }

  /// A tile prints a row to a line, as it does once it is lowered.
  void emit(vector::PrintOp op) {
    Array in = builder.source(op.getSource());
    builder.forEach(ArrayRef(in.shape).drop_back(), [&](const Position &at) {
      vector::PrintOp::create(builder, builder.load(builder.part(in, at),
                                                    VectorType::get(in.shape.back(), in.element)));
    });
  }

  BufferBuilder &builder;
  Value result, mask, passthru;
};

} // namespace

bool emulateVectorOp(Operation *op, BufferBuilder &builder) {
  Value result = op->getNumResults() ? op->getResult(0) : Value();
  auto masked = dyn_cast<vector::MaskOp>(op);
  if (!masked)
    return VectorRules(builder, result, {}, {}).apply(op);
  Operation *inner = masked.getMaskableOp();
  return inner && VectorRules(builder, result, masked.getMask(), masked.getPassthru()).apply(inner);
}

} // namespace tilescope::emulate::sme
