// The elementwise ops on integers.
#include "core/engine/reference/ops/Elementwise.h"

#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

LaneMeaning integer(IntegerOp kind) {
  return [kind](const Ports &ports) {
    Integers rules = ports.machine.integers(ports.op, ports.from());
    // Most integer ops work out an address.
    if (kind == IntegerOp::Add && !rules.noSignedWrap && !rules.noUnsignedWrap)
      return lanewise(ports, 1, [type = rules.type](Cell a, Cell b, Cell) {
        return Cell::ofInteger(type.wrap(a.bits + b.bits), std::max(a.state, b.state));
      });
    return lanewise(ports, kind == IntegerOp::Power ? 60 : 5,
                    [=](Cell a, Cell b, Cell) { return rules.compute(kind, a, b); });
  };
}

LaneMeaning ofBits(uint64_t (*function)(uint64_t bits, unsigned width)) {
  return [function](const Ports &ports) {
    NumberType type = NumberType::of(ports.from());
    auto isSet = [&](StringRef name) {
      auto flag = ports.op->getAttrOfType<BoolAttr>(name);
      return flag && flag.getValue();
    };
    std::optional<int64_t> poisonous;
    if (isSet("is_zero_poison") || isSet("is_int_min_poison"))
      poisonous = isSet("is_zero_poison") ? 0 : type.leastInteger();
    return lanewise(ports, 3, [=](Cell a, Cell, Cell) {
      if (a.integer() == poisonous)
        return Cell::poison();
      return Cell::ofInteger(type.wrap(function(a.bits, type.width)), a.state);
    });
  };
}

LaneMeaning integerCast(bool isSigned) {
  return [isSigned](const Ports &ports) {
    Integers rules = ports.machine.integers(ports.op, ports.to());
    NumberType from = NumberType::of(ports.from());
    bool nonNegative = ports.op->hasAttr("nonNeg");
    return lanewise(ports, 3, [=](Cell a, Cell, Cell) {
      return nonNegative && a.integer() < 0 ? Cell::poison() : rules.convert(a, from, isSigned);
    });
  };
}

/// The three dialects give their predicates the same names.
template <class Op>
Action compareIntegers(const Ports &ports) {
  Integers rules{NumberType::of(ports.from())};
  arith::CmpIPredicate predicate =
      *arith::symbolizeCmpIPredicate(stringifyEnum(cast<Op>(ports.op).getPredicate()));
  return lanewise(ports, 4, [=](Cell a, Cell b, Cell) { return rules.compare(predicate, a, b); });
}

Action compareIndices(const Ports &ports) {
  arith::CmpIPredicate predicate =
      *arith::symbolizeCmpIPredicate(stringifyEnum(cast<index::CmpOp>(ports.op).getPred()));
  return lanewise(ports, 4, [=](Cell a, Cell b, Cell) {
    return Integers{NumberType()}.compare(predicate, a, b);
  });
}

} // namespace

void addIntegerOps(Meanings &meanings) {
  using enum IntegerOp;
  const std::pair<const char *, IntegerOp> table[]{
      {"arith.addi index.add llvm.add", Add},
      {"arith.subi index.sub llvm.sub", Subtract},
      {"arith.muli index.mul llvm.mul", Multiply},
      {"arith.divsi index.divs llvm.sdiv", DivideSigned},
      {"arith.divui index.divu llvm.udiv", DivideUnsigned},
      {"arith.ceildivsi index.ceildivs", CeilDivideSigned},
      {"arith.ceildivui index.ceildivu", CeilDivideUnsigned},
      {"arith.floordivsi index.floordivs", FloorDivide},
      {"arith.remsi index.rems llvm.srem", RemainderSigned},
      {"arith.remui index.remu llvm.urem", RemainderUnsigned},
      {"arith.andi index.and llvm.and", And},
      {"arith.ori index.or llvm.or", Or},
      {"arith.xori index.xor llvm.xor", Xor},
      {"arith.shli index.shl llvm.shl", ShiftLeft},
      {"arith.shrsi index.shrs llvm.ashr", ShiftRightSigned},
      {"arith.shrui index.shru llvm.lshr", ShiftRightUnsigned},
      {"arith.maxsi index.maxs llvm.intr.smax", MaxSigned},
      {"arith.maxui index.maxu llvm.intr.umax", MaxUnsigned},
      {"arith.minsi index.mins llvm.intr.smin", MinSigned},
      {"arith.minui index.minu llvm.intr.umin", MinUnsigned},
      {"math.ipowi", Power}};
  for (auto [names, kind] : table)
    define(meanings, names, {integer(kind)});
  define(meanings, "arith.addui_extended", {integer(Add), integer(Carry)});
  define(meanings, "arith.subui_extended", {integer(Subtract), integer(Borrow)});
  define(meanings, "arith.mulsi_extended", {integer(Multiply), integer(MultiplyHighSigned)});
  define(meanings, "arith.mului_extended", {integer(Multiply), integer(MultiplyHighUnsigned)});

  define(meanings, "math.absi llvm.intr.abs",
         {ofBits([](uint64_t bits, unsigned) { return bits >> 63 ? -bits : bits; })});
  define(meanings, "math.ctlz llvm.intr.ctlz",
         {ofBits([](uint64_t bits, unsigned width) -> uint64_t {
           return std::min<unsigned>(std::countl_zero(bits << (64 - width)), width);
         })});
  define(meanings, "math.cttz llvm.intr.cttz",
         {ofBits([](uint64_t bits, unsigned width) -> uint64_t {
           return std::min<unsigned>(std::countr_zero(bits), width);
         })});
  define(meanings, "math.ctpop llvm.intr.ctpop",
         {ofBits([](uint64_t bits, unsigned width) -> uint64_t {
           return std::popcount(bits << (64 - width));
         })});

  define(meanings, "arith.cmpi", {compareIntegers<arith::CmpIOp>});
  define(meanings, "llvm.icmp", {compareIntegers<LLVM::ICmpOp>});
  define(meanings, "index.cmp", {compareIndices});
  define(meanings, "arith.extsi arith.trunci arith.index_cast index.casts llvm.sext llvm.trunc",
         {integerCast(true)});
  define(meanings,
         "arith.extui arith.index_castui index.castu llvm.zext llvm.ptrtoint llvm.inttoptr",
         {integerCast(false)});
}

} // namespace tilescope::reference
