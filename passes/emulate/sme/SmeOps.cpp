// The arm_sme dialect. An op on a virtual tile makes a new value; an intrinsic changes the one ZA
// array, in which tiles of different element sizes overlap.
#include "passes/emulate/sme/BufferBuilder.h"
#include "passes/emulate/sme/Runtime.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope::emulate::sme {
namespace {

/// Elements at a constant distance in memory.
struct Strided {
  Value address, stepBytes;
  /// Whether they are the program's own, and no register.
  bool inMemory = false;
};

struct Tile {
  Value address;
  int64_t rowBytes, size, elementBytes;
};

int64_t integerAttribute(Operation *op, StringRef name) {
  return op->getAttrOfType<IntegerAttr>(name).getInt();
}

/// `prefix` is what a mnemonic has before `mop`: `s`, `u`, `su` or `us`.
std::pair<bool, bool> unsignedOperands(StringRef prefix) {
  return {prefix.starts_with("u"), prefix.ends_with("u")};
}

LaneType laneType(Type element, bool isUnsigned) {
  if (element.isInteger(8))
    return isUnsigned ? LaneType::U8 : LaneType::S8;
  if (element.isInteger(16))
    return isUnsigned ? LaneType::U16 : LaneType::S16;
  if (element.getIntOrFloatBitWidth() == 16)
    return element.isBF16() ? LaneType::BF16 : LaneType::F16;
  return element.isF32() ? LaneType::F32 : LaneType::F64;
}

class SmeRules {
public:
  SmeRules(BufferBuilder &builder, int64_t vectorBytes)
      : builder(builder), vectorBytes(vectorBytes) {}

  bool apply(Operation *op) {
    StringRef name = op->getName().stripDialect();
    if (name.consume_front("intr."))
      return intrinsic(op, name);
    if (name.contains("mop"))
      return widening(op, name), true;
    return TypeSwitch<Operation *, bool>(op)
        .Case<arm_sme::GetTileOp, arm_sme::ZeroOp, arm_sme::CopyTileOp, arm_sme::TileLoadOp,
              arm_sme::TileStoreOp, arm_sme::LoadTileSliceOp, arm_sme::StoreTileSliceOp,
              arm_sme::InsertTileSliceOp, arm_sme::ExtractTileSliceOp, arm_sme::OuterProductOp>(
            [&](auto typed) { return emit(typed); })
        .Default(false);
  }

private:
  static Tile tileOf(const Array &array) {
    return {array.address, array.shape[1] * array.elementBytes(), array.shape[0],
            array.elementBytes()};
  }

  /// Row r of tile t, with elements of e bytes, is row t + e * r of the array.
  Tile zaTile(Operation *op, int64_t elementBytes) {
    Value za = builder.call("tilescope_sme_za", {}, builder.addressType());
    int64_t tile = integerAttribute(op, "tile_id") % elementBytes;
    return {builder.offset(za, builder.number(tile * zaPitchBytes)), elementBytes * zaPitchBytes,
            vectorBytes / elementBytes, elementBytes};
  }

  /// The result of an op that updates `initial`, which is null for a zeroed tile.
  Tile updated(Value result, Value initial) {
    Array out = builder.target(result);
    if (initial)
      builder.copy(out, builder.source(initial));
    else
      builder.fillBytes(out, 0);
    return tileOf(out);
  }

  /// Slice numbers wrap.
  Strided slice(const Tile &tile, Value index, bool vertical) {
    index = arith::RemUIOp::create(builder, builder.toNumber(index), builder.number(tile.size));
    return {builder.offset(tile.address,
                           builder.times(index, vertical ? tile.elementBytes : tile.rowBytes)),
            builder.number(vertical ? tile.rowBytes : tile.elementBytes)};
  }

  template <class Op>
  static bool isVertical(Op op) {
    return op.getLayout() == arm_sme::TileSliceLayout::Vertical;
  }

  Strided lanesOf(const Array &vector) {
    return {vector.address, builder.number(vector.elementBytes())};
  }

  /// The elements from `indices` along the last dimension, by the memref's own strides.
  Strided rowOf(Value memory, ValueRange indices, int64_t elementBytes) {
    auto layout = memref::ExtractStridedMetadataOp::create(builder, memory);
    Value elements = builder.toNumber(layout.getOffset()), stride = builder.number(1);
    for (auto [index, step] : llvm::zip(indices, layout.getStrides())) {
      stride = builder.toNumber(step);
      elements =
          builder.plus(elements, arith::MulIOp::create(builder, builder.toNumber(index), stride));
    }
    Value base = LLVM::IntToPtrOp::create(
        builder, builder.addressType(),
        builder.toNumber(memref::ExtractAlignedPointerAsIndexOp::create(builder, memory)));
    return {builder.offset(base, builder.times(elements, elementBytes)),
            builder.times(stride, elementBytes), /*inMemory=*/true};
  }

  /// A predicate's bytes. Where there is none, every lane is active.
  Value predicate(Value mask) {
    if (mask)
      return builder.source(mask).address;
    Array all = builder.temporary(VectorType::get(vectorBytes, builder.getI1Type()));
    builder.fillBytes(all, 1);
    return all.address;
  }

  void move(Strided to, Strided from, Value active, const Tile &tile, bool zeroInactive = false) {
    builder.call(from.inMemory ? "tilescope_sme_load_lanes"
                 : to.inMemory ? "tilescope_sme_store_lanes"
                               : "tilescope_sme_copy_lanes",
                 {to.address, to.stepBytes, from.address, from.stepBytes, active,
                  builder.number(tile.size), builder.number(tile.elementBytes),
                  builder.number(zeroInactive)});
  }

  /// All bits set: a NaN or -1, so that a use of an undefined tile shows.
  bool emit(arm_sme::GetTileOp op) { return builder.fillBytes(builder.target(op), 0xff), true; }
  bool emit(arm_sme::ZeroOp op) { return updated(op, {}), true; }
  bool emit(arm_sme::CopyTileOp op) { return updated(op, op.getTile()), true; }

  /// Slice i goes with row i of the memory and of the mask, whichever way slices run.
  template <class Op>
  void transfer(Op op, const Tile &tile, bool toMemory) {
    Array mask = op.getMask() ? builder.source(op.getMask()) : Array();
    Value all = op.getMask() ? Value() : predicate({});
    builder.forEach(tile.size, [&](const Position &at) {
      SmallVector<Value> indices = op.getIndices();
      indices[0] = builder.plus(indices[0], builder.toIndex(at[0]));
      Strided row = rowOf(op.getBase(), indices, tile.elementBytes);
      Strided lanes = slice(tile, at[0], isVertical(op));
      move(toMemory ? row : lanes, toMemory ? lanes : row,
           all ? all : builder.part(mask, at).address, tile);
    });
  }

  bool emit(arm_sme::TileLoadOp op) {
    Array out = builder.target(op);
    if (op.getPadding())
      builder.generate(out, [&](const Position &) { return op.getPadding(); });
    return transfer(op, tileOf(out), /*toMemory=*/false), true;
  }

  bool emit(arm_sme::TileStoreOp op) {
    return transfer(op, tileOf(builder.source(op.getValueToStore())), /*toMemory=*/true), true;
  }

  bool emit(arm_sme::LoadTileSliceOp op) {
    Tile tile = updated(op, op.getTile());
    move(slice(tile, op.getTileSliceIndex(), isVertical(op)),
         rowOf(op.getBase(), op.getIndices(), tile.elementBytes), predicate(op.getMask()), tile,
         /*zeroInactive=*/true);
    return true;
  }

  bool emit(arm_sme::StoreTileSliceOp op) {
    Tile tile = tileOf(builder.source(op.getTile()));
    move(rowOf(op.getBase(), op.getIndices(), tile.elementBytes),
         slice(tile, op.getTileSliceIndex(), isVertical(op)), predicate(op.getMask()), tile);
    return true;
  }

  bool emit(arm_sme::InsertTileSliceOp op) {
    Tile tile = updated(op, op.getTile());
    move(slice(tile, op.getTileSliceIndex(), isVertical(op)),
         lanesOf(builder.source(op.getVector())), predicate({}), tile);
    return true;
  }

  bool emit(arm_sme::ExtractTileSliceOp op) {
    Tile tile = tileOf(builder.source(op.getTile()));
    move(lanesOf(builder.target(op)), slice(tile, op.getTileSliceIndex(), isVertical(op)),
         predicate({}), tile);
    return true;
  }

  void outerProduct(const Tile &tile, StringRef mnemonic, ValueRange sources, Value lhsMask,
                    Value rhsMask) {
    auto [prefix, suffix] = mnemonic.split("mop");
    auto [lhsUnsigned, rhsUnsigned] = unsignedOperands(prefix);
    Array lhs = builder.source(sources[0]), rhs = builder.source(sources[1]);
    builder.call("tilescope_sme_outer_product",
                 {tile.address, builder.number(tile.rowBytes), builder.number(tile.size),
                  builder.number(tile.elementBytes / lhs.elementBytes()),
                  builder.number(suffix.starts_with("s")),
                  builder.number(int64_t(laneType(lhs.element, lhsUnsigned))),
                  builder.number(int64_t(laneType(rhs.element, rhsUnsigned))), lhs.address,
                  rhs.address, predicate(lhsMask), predicate(rhsMask)});
  }

  bool emit(arm_sme::OuterProductOp op) {
    Tile tile = updated(op, op.getAcc());
    bool subtract = op.getKind() == arm_sme::CombiningKind::Sub;
    if (isa<FloatType>(op.getLhsType().getElementType()))
      outerProduct(tile, subtract ? "mops" : "mopa", {op.getLhs(), op.getRhs()}, op.getLhsMask(),
                   op.getRhsMask());
    else
      integerProduct(op, subtract);
    return true;
  }

  /// No instruction does this, but the op stands between conversion and fusion.
  void integerProduct(arm_sme::OuterProductOp op, bool subtract) {
    Array out = builder.target(op), a = builder.source(op.getLhs()),
          b = builder.source(op.getRhs());
    Array rows{predicate(op.getLhsMask()), a.shape, builder.getI1Type()};
    Array columns{predicate(op.getRhsMask()), b.shape, builder.getI1Type()};
    builder.generate(out, [&](const Position &at) {
      Value old = builder.get(out, at);
      Value term = arith::MulIOp::create(builder, builder.get(a, at[0]), builder.get(b, at[1]));
      Value sum = subtract ? arith::SubIOp::create(builder, old, term).getResult()
                           : builder.plus(old, term);
      Value active =
          arith::AndIOp::create(builder, builder.get(rows, at[0]), builder.get(columns, at[1]));
      return arith::SelectOp::create(builder, active, sum, old);
    });
  }

  /// The fourteen 2-way and 4-way ops all take two sources, two masks or none, and perhaps a tile.
  void widening(Operation *op, StringRef mnemonic) {
    OperandRange rest = op->getOperands().drop_front(2);
    bool masked = rest.size() >= 2;
    outerProduct(updated(op->getResult(0), rest.size() % 2 ? rest.back() : Value()), mnemonic,
                 op->getOperands(), masked ? rest[0] : Value(), masked ? rest[1] : Value());
  }

  static int64_t elementBytes(Value vector) {
    return Array::of({}, vector.getType()).elementBytes();
  }

  bool intrinsic(Operation *op, StringRef name) {
    OperandRange in = op->getOperands();
    bool vertical = name.ends_with(".vert");
    if (name == "zero") {
      builder.call("tilescope_sme_zero", {builder.number(integerAttribute(op, "tile_mask")),
                                          builder.number(vectorBytes)});
    } else if (name.contains("mop")) {
      int64_t bytes = elementBytes(in[2]);
      if (name.contains("."))
        bytes *= name.ends_with(".wide") && getElementTypeOrSelf(in[2]).isInteger() ? 4 : 2;
      outerProduct(zaTile(op, bytes), name, in.drop_front(2), in[0], in[1]);
    } else if (name.starts_with("ld1") || name.starts_with("st1")) {
      Tile tile = zaTile(op, int64_t(1) << StringRef("bhwdq").find(name[3]));
      Strided memory{in[1], builder.number(tile.elementBytes), /*inMemory=*/true},
          lanes = slice(tile, in[2], vertical);
      bool load = name.starts_with("ld1");
      move(load ? lanes : memory, load ? memory : lanes, predicate(in[0]), tile, load);
    } else if (name.starts_with("write.")) {
      Tile tile = zaTile(op, elementBytes(in[2]));
      move(slice(tile, in[0], vertical), lanesOf(builder.source(in[2])), predicate(in[1]), tile);
    } else if (name.starts_with("read.")) {
      Tile tile = zaTile(op, elementBytes(in[0]));
      Array out = builder.target(op->getResult(0));
      builder.copy(out, builder.source(in[0]));
      move(lanesOf(out), slice(tile, in[2], vertical), predicate(in[1]), tile);
    } else if (name == "str") {
      storeArrayRow(in[0], in[1], builder.toNumber(in[2]));
    } else {
      return false;
    }
    return true;
  }

  /// STR adds its offset both to the row and, in vectors, to the address.
  void storeArrayRow(Value row, Value address, Value offset) {
    Tile whole{builder.call("tilescope_sme_za", {}, builder.addressType()), zaPitchBytes,
               vectorBytes, 1};
    move({builder.offset(address, builder.times(offset, vectorBytes)), builder.number(1),
          /*inMemory=*/true},
         slice(whole, builder.plus(builder.toNumber(row), offset), false), predicate({}), whole);
  }

  BufferBuilder &builder;
  int64_t vectorBytes;
};

} // namespace

bool emulateSmeOp(Operation *op, BufferBuilder &builder, int64_t vectorBytes) {
  return SmeRules(builder, vectorBytes).apply(op);
}

} // namespace tilescope::emulate::sme
