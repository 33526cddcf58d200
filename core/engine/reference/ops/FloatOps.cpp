// The elementwise ops on floats.
#include "core/engine/reference/ops/Elementwise.h"
#include "core/engine/reference/ops/Shared.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

template <class Op>
Action compareFloats(const Ports &ports) {
  Floats rules = ports.machine.floats(ports.op, ports.from());
  arith::CmpFPredicate predicate =
      *arith::symbolizeCmpFPredicate(stringifyEnum(cast<Op>(ports.op).getPredicate()).ltrim('_'));
  return lanewise(ports, 6, [=](Cell a, Cell b, Cell) { return rules.compare(predicate, a, b); });
}

/// A float op from its rules, which `function` takes before the operands.
template <class Function>
LaneMeaning real(int64_t cost, Function function) {
  return [=](const Ports &ports) {
    Floats rules = ports.machine.floats(ports.op, ports.to());
    return lanewise(ports, rules.margins ? 3 * cost : cost,
                    [=](Cell a, Cell b, Cell c) { return function(rules, a, b, c); });
  };
}

/// The same for an op that is most of all the work, and has a shorter way where it only rounds.
template <class Plain, class Function>
LaneMeaning common(Plain plain, Function function) {
  return [=](const Ports &ports) {
    Floats rules = ports.machine.floats(ports.op, ports.to());
    if (!rules.plain())
      return real(ports.in.size() > 2 ? 9 : 4, function)(ports);
    return lanewise(ports, 2, [=](Cell a, Cell b, Cell c) {
      return rules.roundedPlainly(plain(rules, a.real(), b.real(), c.real()),
                                  std::max(a.state, std::max(b.state, c.state)));
    });
  };
}

LaneMeaning function(StringRef name) {
  FloatFunction named = *floatFunctionNamed(name);
  return real(
      named.accuracy == FloatFunction::Approximate ? 20 : 8,
      [named](const Floats &rules, Cell a, Cell b, Cell) { return rules.apply(named, a, b); });
}

LaneMeaning classify(bool (*holds)(double, const NumberType &)) {
  return [holds](const Ports &ports) {
    NumberType type = NumberType::of(ports.from());
    return lanewise(ports, 3, [=](Cell a, Cell, Cell) {
      return Cell::ofTruth(holds(a.real(), type), a.state);
    });
  };
}

llvm::RoundingMode roundingOf(Operation *op) {
  using enum llvm::RoundingMode;
  constexpr std::array modes{NearestTiesToEven, TowardNegative, TowardPositive, TowardZero,
                             NearestTiesToAway};
  if (auto mode = op->getAttrOfType<arith::RoundingModeAttr>("roundingmode"))
    return modes[static_cast<size_t>(mode.getValue())];
  // The mode of LLVM's constrained intrinsic only says what the CPU is set to, and sets nothing.
  return NearestTiesToEven;
}

/// Leaves the result in its first argument.
using ExactArithmetic = void (*)(APFloat &, const APFloat &, const APFloat &, llvm::RoundingMode);

/// Arithmetic that may name a way to round. If it does, it has one right result.
LaneMeaning mayBeDirected(const LaneMeaning &toNearest, ExactArithmetic compute) {
  return [=](const Ports &ports) {
    llvm::RoundingMode mode = roundingOf(ports.op);
    if (mode == llvm::RoundingMode::NearestTiesToEven)
      return toNearest(ports);
    auto inType = [type = NumberType::of(ports.to())](Cell cell) {
      return APFloat(*type.semantics, APInt(type.width, type.asUnsigned(type.encode(cell.bits))));
    };
    return lanewise(ports, 100, [=](Cell a, Cell b, Cell c) {
      APFloat value = inType(a);
      compute(value, inType(b), inType(c), mode);
      Cell result = Cell::ofReal(value.convertToDouble(), std::max({a.state, b.state, c.state}));
      return a.margin + b.margin + c.margin > 0 ? result.doubted(State::Unstable) : result;
    });
  };
}

Action flushDenormals(const Ports &ports) {
  double least = NumberType::of(ports.to()).smallestNormal;
  return lanewise(ports, 4, [=](Cell a, Cell, Cell) {
    double size = std::abs(a.real());
    Cell result = size < least ? Cell::ofReal(std::copysign(0, a.real()), a.state) : a;
    result.eitherSign = a.eitherSign || (size < least && size < a.margin);
    // Another way of rounding may land on the other side of the limit.
    if (a.margin > 0 && std::abs(size - least) <= a.margin)
      result.margin = least + a.margin;
    return result;
  });
}

Action convertFloat(const Ports &ports) {
  llvm::RoundingMode mode = roundingOf(ports.op);
  bool nearest = mode == llvm::RoundingMode::NearestTiesToEven;
  Floats rules = ports.machine.floats(ports.op, ports.to());
  NumberType from = NumberType::of(ports.from());
  if (rules.plain() && nearest && !rules.type.isScale())
    return lanewise(ports, 2,
                    [=](Cell a, Cell, Cell) { return rules.roundedPlainly(a.real(), a.state); });
  return lanewise(ports, nearest ? 10 : 60,
                  [=](Cell a, Cell, Cell) { return rules.convert(a, from, mode); });
}

/// `arith.scaling_extf` multiplies by its scale, and `arith.scaling_truncf` divides by it. Both do
/// so in the wider of their two types.
Action convertWithScale(const Ports &ports) {
  bool widens = isa<arith::ScalingExtFOp>(ports.op);
  Floats wide = ports.machine.floats(ports.op, widens ? ports.to() : ports.from());
  Floats result = ports.machine.floats(ports.op, ports.to()), scales = wide;
  scales.type = NumberType(APFloat::Float8E8M0FNU());
  NumberType given = NumberType::of(ports.op->getOperand(1).getType());
  return lanewise(ports, 100, [=, mode = roundingOf(ports.op)](Cell value, Cell scale, Cell) {
    constexpr auto nearest = llvm::RoundingMode::NearestTiesToEven;
    Cell factor = wide.convert(scales.convert(scale, given, nearest), scales.type, nearest);
    return widens ? wide.multiply(value, factor)
                  : result.convert(wide.divide(value, factor), wide.type, mode);
  });
}

LaneMeaning toFloat(bool isSigned) {
  return [isSigned](const Ports &ports) {
    NumberType from = NumberType::of(ports.from());
    bool nonNegative = ports.op->hasAttr("nonNeg");
    return real(5, [=](const Floats &rules, Cell a, Cell, Cell) {
      return nonNegative && a.integer() < 0 ? Cell::poison() : rules.fromInteger(a, from, isSigned);
    })(ports);
  };
}

LaneMeaning toInteger(bool isSigned) {
  return [isSigned](const Ports &ports) {
    NumberType to = NumberType::of(ports.to());
    return lanewise(ports, 10, [=](Cell a, Cell, Cell) { return truncated(a, to, isSigned); });
  };
}

Action bitcast(const Ports &ports) {
  NumberType from = NumberType::of(ports.from()), to = NumberType::of(ports.to());
  return lanewise(ports, 20, [=, &machine = ports.machine](Cell a, Cell, Cell) {
    return reinterpret(withOpenNan(machine, a, from), from, from.width, to, to.width).front();
  });
}

using Rules = const Floats &;

void addArithmetic(Meanings &meanings) {
  using Operand = const APFloat &;
  using Mode = llvm::RoundingMode;
  LaneMeaning add = common([](Rules, double a, double b, double) { return a + b; },
                           [](Rules rules, Cell a, Cell b, Cell) { return rules.add(a, b); });
  define(meanings, "arith.addf llvm.fadd",
         {mayBeDirected(add, [](APFloat &a, Operand b, Operand, Mode mode) { a.add(b, mode); })});

  LaneMeaning subtract =
      common([](Rules, double a, double b, double) { return a - b; },
             [](Rules rules, Cell a, Cell b, Cell) { return rules.add(a, negated(b)); });
  define(meanings, "arith.subf llvm.fsub",
         {mayBeDirected(subtract,
                        [](APFloat &a, Operand b, Operand, Mode mode) { a.subtract(b, mode); })});

  LaneMeaning multiply =
      common([](Rules, double a, double b, double) { return a * b; },
             [](Rules rules, Cell a, Cell b, Cell) { return rules.multiply(a, b); });
  define(meanings, "arith.mulf llvm.fmul",
         {mayBeDirected(multiply,
                        [](APFloat &a, Operand b, Operand, Mode mode) { a.multiply(b, mode); })});

  LaneMeaning fused =
      common([](Rules rules, double a, double b, double c) { return rules.fused(a, b, c); },
             [](Rules rules, Cell a, Cell b, Cell c) { return rules.fusedMultiplyAdd(a, b, c); });
  define(meanings, "math.fma vector.fma llvm.intr.fma llvm.intr.fmuladd",
         {mayBeDirected(fused, [](APFloat &a, Operand b, Operand c, Mode mode) {
           a.fusedMultiplyAdd(b, c, mode);
         })});

  LaneMeaning divide =
      real(10, [](Rules rules, Cell a, Cell b, Cell) { return rules.divide(a, b); });
  define(meanings, "arith.divf llvm.fdiv",
         {mayBeDirected(divide,
                        [](APFloat &a, Operand b, Operand, Mode mode) { a.divide(b, mode); })});
}

} // namespace

void addFloatOps(Meanings &meanings) {
  addArithmetic(meanings);
  define(meanings, "arith.flush_denormals", {flushDenormals});
  define(meanings, "arith.negf llvm.fneg",
         {real(3, [](Rules rules, Cell a, Cell, Cell) { return rules.negate(a); })});
  define(meanings, "math.clampf",
         {real(16, [most = *floatFunctionNamed("maximum"), least = *floatFunctionNamed("minimum")](
                       Rules rules, Cell value, Cell low, Cell high) {
           Cell result = rules.apply(most, rules.apply(least, value, high), low);
           return low.real() > high.real() ? Cell::poison() : result;
         })});
  define(meanings, "math.fpowi llvm.intr.powi",
         {real(20, [power = *floatFunctionNamed("pow")](Rules rules, Cell a, Cell b, Cell) {
           // Repeated squaring rounds the base, in effect, once more.
           if (rules.margins && std::isfinite(a.real()))
             a.margin += std::abs(a.real()) * rules.type.unit;
           return rules.apply(power, a, Cell::ofReal(b.integer(), b.state));
         })});

  for (StringRef name :
       {"acos",  "acosh",     "asin",     "asinh", "atan", "atan2", "atanh", "cbrt",
        "ceil",  "cos",       "cosh",     "erf",   "erfc", "exp",   "exp2",  "expm1",
        "floor", "log",       "log10",    "log1p", "log2", "round", "rsqrt", "sin",
        "sinh",  "roundeven", "copysign", "sqrt",  "tan",  "tanh",  "trunc"})
    define(meanings, formatText("math.{0} llvm.intr.{0}", name), {function(name)});
  for (StringRef name : {"maximum", "minimum", "maxnum", "minnum"})
    define(meanings, formatText("arith.{0}f llvm.intr.{0}", name), {function(name)});
  define(meanings, "math.absf llvm.intr.fabs", {function("fabs")});
  define(meanings, "math.powf llvm.intr.pow", {function("pow")});
  define(meanings, "arith.remf llvm.frem", {function("fmod")});
  define(meanings, "math.sincos", {function("sin"), function("cos")});

  using Number = const NumberType &;
  define(meanings, "math.isnan",
         {classify([](double value, Number) { return std::isnan(value); })});
  define(meanings, "math.isinf",
         {classify([](double value, Number) { return std::isinf(value); })});
  define(meanings, "math.isfinite",
         {classify([](double value, Number) { return std::isfinite(value); })});
  define(meanings, "math.isnormal", {classify([](double value, Number type) {
           return std::isfinite(value) && std::abs(value) >= type.smallestNormal;
         })});

  define(meanings, "arith.cmpf", {compareFloats<arith::CmpFOp>});
  define(meanings, "llvm.fcmp", {compareFloats<LLVM::FCmpOp>});
  define(meanings, "arith.extf arith.truncf arith.convertf llvm.fpext llvm.fptrunc",
         {convertFloat});
  define(meanings, "llvm.intr.experimental.constrained.fptrunc", {convertFloat});
  define(meanings, "arith.scaling_extf arith.scaling_truncf", {convertWithScale});
  define(meanings, "arith.sitofp llvm.sitofp", {toFloat(true)});
  define(meanings, "arith.uitofp llvm.uitofp", {toFloat(false)});
  define(meanings, "arith.fptosi llvm.fptosi", {toInteger(true)});
  define(meanings, "arith.fptoui llvm.fptoui", {toInteger(false)});
  define(meanings, "arith.bitcast tensor.bitcast", {bitcast});
}

} // namespace tilescope::reference
