// The arm_sve dialect, ops and intrinsics alike.
#include "passes/emulate/sme/BufferBuilder.h"

#include "llvm/ADT/StringSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tilescope::emulate::sme {
namespace {

class SveRules {
public:
  SveRules(Operation *op, BufferBuilder &builder, int64_t vectorBytes)
      : op(op), builder(builder), vectorBytes(vectorBytes) {}

  bool apply() {
    StringRef name = op->getName().stripDialect();
    name.consume_front("intr.");
    if (name.ends_with("svbool"))
      convertPredicate();
    else if (name == "psel")
      selectPredicate();
    else if (name == "whilelt")
      whileLess();
    else if (name.starts_with("zip."))
      zip();
    else if (name == "dupq_lane")
      duplicateSegment();
    else if (name.consume_back("dot"))
      dotProducts(name, /*matrix=*/false);
    else if (name != "bfmmla" && name.consume_back("mmla"))
      dotProducts(name, /*matrix=*/true);
    else
      return predicated(name);
    return true;
  }

private:
  Array operand(unsigned index) { return builder.source(op->getOperand(index)); }
  Array result() { return builder.target(op->getResult(0)); }
  Value quotient(Value a, int64_t b) {
    return arith::DivUIOp::create(builder, a, builder.number(b));
  }
  Value remainder(Value a, int64_t b) {
    return arith::RemUIOp::create(builder, a, builder.number(b));
  }

  /// A predicate register has a bit for each byte, and a lane's is that of its lowest byte.
  void convertPredicate() {
    Array in = operand(0), out = result();
    int64_t lanes = std::min(in.shape.back(), out.shape.back());
    builder.fillBytes(out, 0);
    SmallVector<int64_t> shape = in.shape;
    shape.back() = lanes;
    builder.forEach(shape, [&](const Position &at) {
      auto within = [&](const Array &array) {
        Position position = at;
        position.back() = builder.times(at.back(), array.shape.back() / lanes);
        return position;
      };
      builder.set(out, within(out), builder.get(in, within(in)));
    });
  }

  void selectPredicate() {
    Array chooser = operand(1), in = operand(0), out = result();
    builder.fillBytes(out, 0);
    Value lane = remainder(builder.toNumber(op->getOperand(2)), chooser.shape[0]);
    builder.when(builder.get(chooser, lane), [&] { builder.copy(out, in); });
  }

  void whileLess() {
    builder.generate(result(), [&](const Position &at) {
      return arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                   builder.plus(op->getOperand(0), at[0]), op->getOperand(1));
    });
  }

  void zip() {
    auto type = cast<VectorType>(op->getOperand(0).getType());
    int64_t ways = op->getNumOperands(), lanes = type.getDimSize(0);
    Array zipped = builder.temporary(VectorType::get({lanes, ways}, type.getElementType()));
    for (int64_t way = 0; way < ways; ++way) {
      Array in = operand(way);
      builder.forEach(lanes, [&](const Position &at) {
        builder.set(zipped, {at[0], builder.number(way)}, builder.get(in, at));
      });
    }
    zipped.shape = {ways, lanes};
    // The intrinsics return their vectors in a struct.
    auto packed = dyn_cast<LLVM::LLVMStructType>(op->getResult(0).getType());
    Value whole = packed ? LLVM::PoisonOp::create(builder, packed) : Value();
    for (int64_t way = 0; way < ways; ++way) {
      Value piece = builder.load(builder.part(zipped, builder.number(way)), type);
      if (packed)
        whole = LLVM::InsertValueOp::create(builder, whole, piece, ArrayRef(way));
      else
        op->getResult(way).replaceAllUsesWith(piece);
    }
    if (packed)
      op->getResult(0).replaceAllUsesWith(whole);
  }

  void duplicateSegment() {
    Array in = operand(0), out = result();
    uint64_t segment = op->getAttrOfType<IntegerAttr>("lane").getInt();
    if (segment >= uint64_t(vectorBytes / 16))
      return builder.fillBytes(out, 0);
    int64_t lanes = 16 / in.elementBytes();
    builder.generate(out, [&](const Position &at) {
      return builder.get(in,
                         builder.plus(remainder(at[0], lanes), builder.number(segment * lanes)));
    });
  }

  /// DOT sums groups of four. MMLA multiplies, in each 128 bits, 2x8 by the transpose of 2x8.
  void dotProducts(StringRef signedness, bool matrix) {
    Array out = result(), a = operand(1), b = operand(2);
    builder.copy(out, operand(0));
    int64_t depth = matrix ? 8 : 4;
    builder.forEach({out.shape[0], depth}, [&](const Position &at) {
      Value row = matrix ? quotient(at[0], 2) : at[0];
      Value column =
          matrix ? builder.plus(builder.times(quotient(at[0], 4), 2), remainder(at[0], 2)) : at[0];
      auto factor = [&](const Array &from, Value group, bool isUnsigned) -> Value {
        Value narrow = builder.get(from, builder.plus(builder.times(group, depth), at[1]));
        return isUnsigned ? arith::ExtUIOp::create(builder, out.element, narrow).getResult()
                          : arith::ExtSIOp::create(builder, out.element, narrow).getResult();
      };
      Value term = arith::MulIOp::create(builder, factor(a, row, signedness.starts_with("u")),
                                         factor(b, column, signedness.ends_with("u")));
      builder.set(out, at[0], builder.plus(builder.get(out, at[0]), term));
    });
  }

  /// Inactive lanes keep the first source. So that nothing traps, division works one size up, and
  /// gives zero for a zero divisor as the hardware does.
  bool predicated(StringRef name) {
    StringRef scalar = llvm::StringSwitch<StringRef>(name)
                           .Cases({"masked.addi", "add"}, "arith.addi")
                           .Cases({"masked.subi", "sub"}, "arith.subi")
                           .Cases({"masked.muli", "mul"}, "arith.muli")
                           .Cases({"masked.addf", "fadd"}, "arith.addf")
                           .Cases({"masked.subf", "fsub"}, "arith.subf")
                           .Cases({"masked.mulf", "fmul"}, "arith.mulf")
                           .Cases({"masked.divf", "fdiv"}, "arith.divf")
                           .Cases({"masked.divi_signed", "sdiv"}, "arith.divsi")
                           .Cases({"masked.divi_unsigned", "udiv"}, "arith.divui")
                           .Default("");
    if (scalar.empty())
      return false;
    Array active = operand(0), a = operand(1), b = operand(2), out = result();
    builder.copy(out, a);
    builder.forEach(out.shape, [&](const Position &at) {
      builder.when(builder.get(active, at), [&] {
        Value x = builder.get(a, at), y = builder.get(b, at);
        if (scalar == "arith.divsi" || scalar == "arith.divui")
          return divide(out, at, x, y, scalar == "arith.divsi");
        builder.set(out, at, binary(scalar, x, y));
      });
    });
    return true;
  }

  Value binary(StringRef name, Value x, Value y) {
    return builder
        .OpBuilder::create(builder.getLoc(), builder.getStringAttr(name), {x, y}, x.getType())
        ->getResult(0);
  }

  void divide(const Array &out, const Position &at, Value x, Value y, bool isSigned) {
    Value zero = arith::ConstantIntOp::create(builder, out.element, 0);
    builder.set(out, at, zero);
    builder.when(arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, y, zero), [&] {
      if (!isSigned)
        return builder.set(out, at, binary("arith.divui", x, y));
      Type wide = builder.getIntegerType(16 * out.elementBytes());
      Value exact = binary("arith.divsi", arith::ExtSIOp::create(builder, wide, x),
                           arith::ExtSIOp::create(builder, wide, y));
      builder.set(out, at, arith::TruncIOp::create(builder, out.element, exact));
    });
  }

  Operation *op;
  BufferBuilder &builder;
  int64_t vectorBytes;
};

} // namespace

bool emulateSveOp(Operation *op, BufferBuilder &builder, int64_t vectorBytes) {
  return SveRules(op, builder, vectorBytes).apply();
}

} // namespace tilescope::emulate::sme
