// The vector dialect and elementwise ops, element by element, as their documentation defines them.
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "passes/emulate/sme/Frame.h"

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
  VectorRules(Frame &frame, Value result, Value mask, Value passthru)
      : frame(frame), result(result), mask(mask), passthru(passthru) {}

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
      return known ? frame.number(*known) : frame.toNumber(cast<Value>(index));
    });
  }

  Position shifted(Position position, ArrayAttr offsets) {
    for (auto [index, offset] : llvm::zip(position, offsets.getAsValueRange<IntegerAttr>()))
      index = frame.plus(index, frame.number(offset.getSExtValue()));
    return position;
  }

  Value both(Value a, Value b) { return a ? arith::AndIOp::create(frame, a, b).getResult() : b; }

  Value below(Value a, Value b) {
    return arith::CmpIOp::create(frame, arith::CmpIPredicate::slt, a, b);
  }

  /// Runs `body` at each position of `shape` that the mask leaves active.
  void forEachActive(ArrayRef<int64_t> shape, function_ref<void(const Position &)> body) {
    Array active = mask ? frame.source(mask) : Array();
    frame.forEach(shape, [&](const Position &at) {
      frame.when(mask ? frame.get(active, at) : Value(), [&] { body(at); });
    });
  }

  void elementwise(Operation *op) {
    auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value v) { return frame.source(v); });
    Array out = frame.target(result);
    frame.generate(out, [&](const Position &at) {
      OperationState scalar(op->getLoc(), isa<vector::FMAOp>(op) ? math::FmaOp::getOperationName()
                                                                 : op->getName().getStringRef());
      for (const Array &input : inputs)
        scalar.addOperands(frame.get(input, ArrayRef(at).take_back(input.shape.size())));
      scalar.addTypes(out.element);
      scalar.addAttributes(op->getAttrDictionary().getValue());
      return frame.OpBuilder::create(scalar)->getResult(0);
    });
  }

  void fill(Value element) {
    frame.generate(frame.target(result), [&](const Position &) { return element; });
  }

  void emit(arith::ConstantOp op) {
    fill(arith::ConstantOp::create(
        frame, cast<DenseElementsAttr>(op.getValue()).getSplatValue<TypedAttr>()));
  }

  void emit(ub::PoisonOp) { frame.fillBytes(frame.target(result), 0xff); }

  void emit(vector::BroadcastOp op) {
    Array in = frame.source(op.getSource());
    frame.generate(frame.target(result), [&](const Position &at) {
      Position from(ArrayRef(at).take_back(in.shape.size()));
      for (auto [index, size] : llvm::zip(from, in.shape))
        if (size == 1)
          index = frame.number(0);
      return frame.get(in, from);
    });
  }

  void emit(vector::TransposeOp op) {
    Array in = frame.source(op.getVector());
    frame.generate(frame.target(result), [&](const Position &at) {
      Position from(at.size());
      for (auto [index, dimension] : llvm::zip(at, op.getPermutation()))
        from[dimension] = index;
      return frame.get(in, from);
    });
  }

  void emit(vector::ShapeCastOp op) {
    frame.copy(frame.target(result), frame.source(op.getSource()));
  }

  void emit(vector::ExtractOp op) {
    frame.copy(frame.target(result),
               frame.part(frame.source(op.getSource()), numbers(op.getMixedPosition())));
  }

  void emit(vector::InsertOp op) {
    Array out = frame.target(result);
    frame.copy(out, frame.source(op.getDest()));
    frame.copy(frame.part(out, numbers(op.getMixedPosition())), frame.source(op.getValueToStore()));
  }

  void emit(vector::ExtractStridedSliceOp op) {
    Array in = frame.source(op.getSource());
    frame.generate(frame.target(result),
                   [&](const Position &at) { return frame.get(in, shifted(at, op.getOffsets())); });
  }

  void emit(vector::InsertStridedSliceOp op) {
    Array out = frame.target(result), in = frame.source(op.getValueToStore());
    frame.copy(out, frame.source(op.getDest()));
    frame.forEach(in.shape, [&](const Position &at) {
      Position to(out.shape.size() - at.size(), frame.number(0));
      to.append(at);
      frame.set(out, shifted(to, op.getOffsets()), frame.get(in, at));
    });
  }

  void box(const Position &bounds) {
    frame.generate(frame.target(result), [&](const Position &at) {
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
    Array active = mask ? frame.source(mask) : Array();
    frame.forEach(shape, [&](const Position &at) {
      Position indices, inMask;
      Value wanted;
      for (auto [dimension, origin] : llvm::enumerate(access.origin)) {
        indices.push_back(origin);
        auto axis = access.map.getResultPosition(getAffineDimExpr(dimension, frame.getContext()));
        if (!axis)
          continue;
        inMask.push_back(at[*axis]);
        indices.back() = frame.plus(origin, frame.toIndex(at[*axis]));
        if (!access.inBounds.empty() && !access.inBounds[*axis])
          wanted = both(wanted, below(indices.back(),
                                      memref::DimOp::create(frame, access.memory, dimension)));
      }
      if (mask) {
        inMask.resize(active.shape.size(), frame.number(0));
        wanted = both(wanted, frame.get(active, inMask));
      }
      frame.when(wanted, [&] { body(at, indices); });
    });
  }

  void read(const Access &access) {
    Array out = frame.target(result);
    forEachAccessed(access, out.shape, [&](const Position &at, ValueRange indices) {
      frame.set(out, at, memref::LoadOp::create(frame, access.memory, indices));
    });
  }

  void write(const Access &access, Value value) {
    Array in = frame.source(value);
    forEachAccessed(access, in.shape, [&](const Position &at, ValueRange indices) {
      memref::StoreOp::create(frame, frame.get(in, at), access.memory, indices);
    });
  }

  void emit(vector::TransferReadOp op) {
    mask = mask ? mask : op.getMask();
    if (passthru)
      frame.copy(frame.target(result), frame.source(passthru));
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
    frame.set(out, at,
              vector::makeArithReduction(frame, frame.getLoc(), kind, value, frame.get(out, at)));
  }

  Value product(Value a, Value b, Type type) {
    auto widened = [&](Value value) -> Value {
      if (value.getType() == type)
        return value;
      return isa<FloatType>(type) ? arith::ExtFOp::create(frame, type, value).getResult()
                                  : arith::ExtSIOp::create(frame, type, value).getResult();
    };
    return vector::makeArithReduction(frame, frame.getLoc(), vector::CombiningKind::MUL, widened(a),
                                      widened(b));
  }

  void emit(vector::MultiDimReductionOp op) {
    Array out = frame.target(result), in = frame.source(op.getSource());
    frame.copy(out, frame.source(op.getAcc()));
    forEachActive(in.shape, [&](const Position &at) {
      Position kept;
      for (auto [dimension, index] : llvm::enumerate(at))
        if (!op.isReducedDim(dimension))
          kept.push_back(index);
      combineInto(out, kept, op.getKind(), frame.get(in, at));
    });
  }

  void emit(vector::ContractionOp op) {
    Array out = frame.target(result), a = frame.source(op.getLhs()), b = frame.source(op.getRhs());
    frame.copy(out, frame.source(op.getAcc()));
    SmallVector<int64_t> bounds;
    op.getIterationBounds(bounds);
    SmallVector<AffineMap, 4> maps = op.getIndexingMapsArray();
    forEachActive(bounds, [&](const Position &at) {
      auto of = [&](int operand) { return applyPermutationMap<Value>(maps[operand], at); };
      combineInto(out, of(2), op.getKind(),
                  product(frame.get(a, of(0)), frame.get(b, of(1)), out.element));
    });
  }

  void emit(vector::OuterProductOp op) {
    Array out = frame.target(result), a = frame.source(op.getLhs()), b = frame.source(op.getRhs());
    if (op.getAcc())
      frame.copy(out, frame.source(op.getAcc()));
    else
      frame.fillBytes(out, 0);
    forEachActive(out.shape, [&](const Position &at) {
      Value x = frame.get(a, at[0]), y = frame.get(b, ArrayRef(at).drop_front());
      if (!op.getAcc())
        frame.set(out, at, product(x, y, out.element));
      else if (isa<FloatType>(out.element) && op.getKind() == vector::CombiningKind::ADD)
        frame.set(out, at, math::FmaOp::create(frame, x, y, frame.get(out, at)));
      else
        combineInto(out, at, op.getKind(), product(x, y, out.element));
    });
  }

  /// A tile prints a row to a line, as it does once it is lowered.
  void emit(vector::PrintOp op) {
    Array in = frame.source(op.getSource());
    frame.forEach(ArrayRef(in.shape).drop_back(), [&](const Position &at) {
      vector::PrintOp::create(
          frame, frame.load(frame.part(in, at), VectorType::get(in.shape.back(), in.element)));
    });
  }

  Frame &frame;
  Value result, mask, passthru;
};

} // namespace

bool emulateVectorOp(Operation *op, Frame &frame) {
  Value result = op->getNumResults() ? op->getResult(0) : Value();
  auto masked = dyn_cast<vector::MaskOp>(op);
  if (!masked)
    return VectorRules(frame, result, {}, {}).apply(op);
  Operation *inner = masked.getMaskableOp();
  return inner && VectorRules(frame, result, masked.getMask(), masked.getPassthru()).apply(inner);
}

} // namespace tilescope::emulate::sme
