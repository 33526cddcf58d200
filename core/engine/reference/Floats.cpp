#include "core/engine/reference/Floats.h"

#include "llvm/ADT/StringMap.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

/// How many units of rounding one rounded result adds to its margin. The difference of two runs has
/// a standard deviation of at most 0.8 units.
constexpr double roundedUnits = 4;
/// The same in exact arithmetic, where it stands for a rounded constant or an approximation.
constexpr double exactUnits = 1.5;

double square(double value) { return value * value; }
bool isWhole(double value) { return std::abs(value) < 0x1p62 && value == double(int64_t(value)); }

/// The least and the greatest value that a cell may stand for.
std::array<double, 2> endsOf(Cell cell) {
  if (cell.margin == 0 && cell.eitherSign)
    return {-0.0, 0.0};
  return {cell.real() - cell.margin, cell.real() + cell.margin};
}

bool varies(Cell cell) { return cell.margin > 0 || cell.eitherSign; }

/// How far apart two results are. Infinite where only one is a number.
double gap(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return 0;
  return std::isfinite(a - b) ? std::abs(a - b) : INFINITY;
}

void setMargin(Cell &cell, double variance) {
  if (variance > 0)
    cell.margin = std::max<float>(std::sqrt(variance), std::numeric_limits<float>::min());
  if (!std::isfinite(cell.margin) || std::isnan(variance)) {
    cell.margin = 0;
    cell = cell.doubted(State::Unstable);
  }
}

/// How much of `term` another order may lose among the whole numbers that `sum` is made of. These
/// leave no margin, and once they have cancelled their size is not known.
double absorbed(Cell term, Cell sum, double unit) {
  constexpr double usualSize = 16;
  if (sum.margin > 0 || sum.terms < 2 || (isWhole(term.real()) && term.margin == 0))
    return 0;
  // Hardware that rounds to odd moves a whole number by a unit, however small the term is.
  double least = roundedUnits * unit * sum.terms;
  return std::clamp(std::abs(term.real()), least, usualSize * least);
}

/// Whether adding `value` is the usual way to round to a whole number, where rounding is the
/// intent.
bool roundsToWhole(double value, const NumberType &type) {
  double share = std::abs(value) * type.unit;
  return (share == 0.5 || share == 0.75) && type.width >= 32;
}

double maximum(double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return NAN;
  if (a == b)
    return std::signbit(a) ? b : a;
  return std::max(a, b);
}

double minimum(double a, double b) { return -maximum(-a, -b); }
double maxNumber(double a, double b) { return std::isnan(a) || b > a ? b : a; }
double minNumber(double a, double b) { return std::isnan(a) || b < a ? b : a; }
double copySign(double a, double b) { return std::copysign(a, b); }

template <double (*function)(double)>
double ofOne(double value, double) {
  return function(value);
}

} // namespace

std::optional<FloatFunction> floatFunctionNamed(StringRef name) {
  using enum FloatFunction::Accuracy;
  static const llvm::StringMap<FloatFunction> functions{
      {"fabs", {ofOne<std::fabs>, Exact}},
      {"ceil", {ofOne<std::ceil>, Exact}},
      {"floor", {ofOne<std::floor>, Exact}},
      {"round", {ofOne<std::round>, Exact}},
      {"roundeven", {ofOne<std::nearbyint>, Exact}},
      {"trunc", {ofOne<std::trunc>, Exact}},
      {"copysign", {copySign, Exact}},
      {"fmod", {std::fmod, Exact}},
      {"maximum", {maximum, Exact}},
      {"minimum", {minimum, Exact}},
      {"maxnum", {maxNumber, Exact}},
      {"minnum", {minNumber, Exact}},
      {"sqrt", {ofOne<std::sqrt>, Rounded}},
      {"rsqrt", {[](double value, double) { return 1 / std::sqrt(value); }, Approximate}},
      {"acos", {ofOne<std::acos>, Approximate}},
      {"acosh", {ofOne<std::acosh>, Approximate}},
      {"asin", {ofOne<std::asin>, Approximate}},
      {"asinh", {ofOne<std::asinh>, Approximate}},
      {"atan", {ofOne<std::atan>, Approximate}},
      {"atan2", {std::atan2, Approximate}},
      {"atanh", {ofOne<std::atanh>, Approximate}},
      {"cbrt", {ofOne<std::cbrt>, Approximate}},
      {"cos", {ofOne<std::cos>, Approximate}},
      {"cosh", {ofOne<std::cosh>, Approximate}},
      {"erf", {ofOne<std::erf>, Approximate}},
      {"erfc", {ofOne<std::erfc>, Approximate}},
      {"exp", {ofOne<std::exp>, Approximate}},
      {"exp2", {ofOne<std::exp2>, Approximate}},
      {"expm1", {ofOne<std::expm1>, Approximate}},
      {"log", {ofOne<std::log>, Approximate}},
      {"log10", {ofOne<std::log10>, Approximate}},
      {"log1p", {ofOne<std::log1p>, Approximate}},
      {"log2", {ofOne<std::log2>, Approximate}},
      {"pow", {std::pow, Approximate}},
      {"sin", {ofOne<std::sin>, Approximate}},
      {"sinh", {ofOne<std::sinh>, Approximate}},
      {"tan", {ofOne<std::tan>, Approximate}},
      {"tanh", {ofOne<std::tanh>, Approximate}}};
  auto found = functions.find(name);
  return found == functions.end() ? std::nullopt : std::optional(found->second);
}

/// Rounds, and applies the fast-math flags.
[[gnu::always_inline]] inline Cell Floats::finish(double exact, Cell a, Cell b) const {
  double value = arithmetic == Arithmetic::Rounded ? type.round(exact) : exact;
  Cell result = Cell::ofReal(value, std::max(a.state, b.state));
  result.eitherSign = margins && value == 0 && (noSignedZeros || a.eitherSign || b.eitherSign);
  if (noNans || noInfinities)
    for (double each : {value, a.real(), b.real()})
      if ((noNans && std::isnan(each)) || (noInfinities && std::isinf(each)))
        result = result.doubted(State::Poison);
  return result;
}

/// `carried` is the variance that comes from the operands.
void Floats::addRoundingMargin(Cell &result, double exact, double carried, bool approximate) const {
  double size = std::abs(exact);
  if (!std::isfinite(exact))
    return;
  double units = arithmetic == Arithmetic::Rounded ? roundedUnits : exactUnits;
  double own = 0;
  bool looksExact = type.width < 64 ? type.round(exact) == exact : float(exact) == exact;
  if (approximate || !looksExact || carried > 0)
    own = units * type.unit * size;
  // Hardware may flush a denormal f32 or bf16 to zero. Other types only lose digits there.
  if (size < type.smallestNormal && (size > 0 || approximate))
    own = type.smallestNormal * (type.smallestNormal < 1e-30 ? 1 : units * type.unit);
  setMargin(result, carried + square(own));
  bool overflows = size > type.largest;
  if (size + result.margin > type.largest && (anyOrder || size - result.margin <= type.largest))
    result = result.doubted(State::Unstable);
  if (overflows && arithmetic == Arithmetic::Rounded)
    result.margin = 0;
}

Cell Floats::negate(Cell a) const {
  Cell flagged = finish(a.real(), a, a);
  a.state = flagged.state;
  a.eitherSign |= flagged.eitherSign;
  return negated(a);
}

Cell Floats::add(Cell a, Cell b) const {
  double x = a.real(), y = b.real(), exact = x + y;
  if (!anyOrder && (roundsToWhole(x, type) || roundsToWhole(y, type))) {
    Cell whole = finish(type.round(exact), a, b);
    if (double slack = double(a.margin) + b.margin; slack > 0 && std::isfinite(exact))
      setMargin(whole, square(type.round(exact + slack) - type.round(exact - slack)));
    return whole;
  }
  Cell result = finish(exact, a, b);
  if (!margins)
    return result;
  if (!std::isfinite(exact)) {
    // In another order the large terms may overflow first, to the other infinity.
    bool opposed = anyOrder && std::isinf(exact) && x * y < 0 &&
                   std::min(std::abs(x), std::abs(y)) > type.largest / 4;
    return opposed ? result.doubted(State::Unstable) : result;
  }
  result.eitherSign |= exact == 0 && anyOrder;
  double termsOfA = std::max<int>(a.terms, x != 0), termsOfB = std::max<int>(b.terms, y != 0);
  result.terms = std::min(termsOfA + termsOfB, 65535.0);

  // In some order, each term of one side is added while the sum is as large as the other side.
  double exposure = termsOfA * square(y) + termsOfB * square(x);
  double variance = square(a.margin) + square(b.margin);
  bool alwaysExact =
      variance == 0 && exposure * square(8 * type.unit) < 1 && isWhole(x) && isWhole(y);
  if (!alwaysExact && (exposure > 0 || arithmetic == Arithmetic::Rounded)) {
    // One rounded factor moves all the terms of a sum the same way.
    if (arithmetic == Arithmetic::Rounded)
      variance += square(roundedUnits * type.unit) * exposure +
                  square(absorbed(a, b, type.unit) + absorbed(b, a, type.unit));
    else
      variance = std::max(variance, square(exactUnits * type.unit * exact));
  }
  setMargin(result, variance);
  bool nearLimit = std::abs(std::abs(exact) - type.largest) < result.margin;
  if (nearLimit || (anyOrder && exposure > square(type.largest / 4)))
    result = result.doubted(State::Unstable);
  if (!std::isfinite(result.real()))
    result.margin = 0;
  return result;
}

Cell Floats::multiply(Cell a, Cell b) const {
  double exact = a.real() * b.real();
  Cell result = finish(exact, a, b);
  if (!margins)
    return result;
  if (inProduct)
    for (double each : {a.real(), b.real(), exact})
      if (std::isfinite(each) && each != 0 &&
          (square(each) > type.largest || square(each) < type.smallestNormal))
        result = result.doubted(State::Unstable);
  // Most products have sure factors, and are far from the limits of their type.
  double size = std::abs(exact);
  if (a.margin + b.margin == 0 && arithmetic == Arithmetic::Rounded && type.width < 64 &&
      size > std::max(type.smallestNormal, 1e-20) && size < type.largest / 2) {
    result.margin = result.real() == exact ? 0 : roundedUnits * type.unit * size;
    return result;
  }
  // An infinity takes its sign from the other factor, and is NaN where that is zero.
  if (!std::isfinite(exact) && (std::abs(a.real()) < a.margin || std::abs(b.real()) < b.margin))
    return result.doubted(State::Unstable);
  // A fused multiply-add does not overflow here. For narrower types `exact` itself shows that.
  if (anyOrder && std::isinf(exact) && std::isfinite(a.real()) && std::isfinite(b.real()))
    return result.doubted(State::Unstable);
  double carried = square(a.real() * b.margin) + square(b.real() * a.margin) +
                   square(double(a.margin) * b.margin);
  addRoundingMargin(result, exact, carried, false);
  return result;
}

[[gnu::flatten]] Cell Floats::fusedMultiplyAdd(Cell a, Cell b, Cell c) const {
  Cell result = finish(fused(a.real(), b.real(), c.real()), a, b).doubted(c.state);
  if (!margins || !std::isfinite(result.real()))
    return margins ? result.doubted(add(multiply(a, b), c).state) : result;
  Cell unfused = add(multiply(a, b), c);
  if (!std::isfinite(unfused.real()))
    return result.doubted(State::Unstable);
  unfused.bits = result.bits;
  return unfused;
}

Cell Floats::divide(Cell a, Cell b) const {
  Cell result = apply({[](double x, double y) { return x / y; }, FloatFunction::Rounded}, a, b);
  return b.margin > 0 && std::abs(b.real()) <= b.margin ? result.doubted(State::Unstable) : result;
}

Cell Floats::apply(FloatFunction function, Cell a, Cell b) const {
  double exact = function.value(a.real(), b.real());
  Cell result = finish(exact, a, b);
  if (!margins)
    return result;
  bool picksEitherZero = function.value == maxNumber || function.value == minNumber;
  result.eitherSign |= picksEitherZero && a.real() == 0 && b.real() == 0;

  // Hardware decides the sign of a NaN.
  if (function.value == copySign && std::isnan(b.real()))
    return result.doubted(State::Unstable);

  double fromA = 0, fromB = 0;
  if (varies(a))
    for (double end : endsOf(a))
      fromA = std::max(fromA, gap(function.value(end, b.real()), exact));
  if (varies(b))
    for (double end : endsOf(b))
      fromB = std::max(fromB, gap(function.value(a.real(), end), exact));
  double carried = square(fromA) + square(fromB);
  if (function.accuracy == FloatFunction::Exact || !std::isfinite(exact))
    setMargin(result, carried);
  else
    addRoundingMargin(result, exact, carried, function.accuracy == FloatFunction::Approximate);
  return result;
}

Cell Floats::compare(arith::CmpFPredicate predicate, Cell a, Cell b) const {
  using enum arith::CmpFPredicate;
  std::partial_ordering order = a.real() <=> b.real();
  bool holds = predicate == AlwaysTrue;
  if (order == std::partial_ordering::unordered)
    holds |= llvm::is_contained({UEQ, UGT, UGE, ULT, ULE, UNE, UNO}, predicate);
  else if (order < 0)
    holds |= llvm::is_contained({OLT, OLE, ONE, ORD, ULT, ULE, UNE}, predicate);
  else if (order > 0)
    holds |= llvm::is_contained({OGT, OGE, ONE, ORD, UGT, UGE, UNE}, predicate);
  else
    holds |= llvm::is_contained({OEQ, OGE, OLE, ORD, UEQ, UGE, ULE}, predicate);
  Cell result = Cell::ofTruth(holds, finish(0, a, b).state);

  double slack = double(a.margin) + b.margin;
  bool ordersMatter = !llvm::is_contained({ORD, UNO, AlwaysTrue, AlwaysFalse}, predicate);
  // A value that is compared with itself, or with a copy, moves with it.
  bool oneValue = a.bits == b.bits && a.margin == b.margin;
  if (slack > 0 && ordersMatter && !oneValue && std::abs(a.real() - b.real()) <= slack)
    return result.doubted(State::Unstable);
  return result;
}

Cell Floats::convert(Cell value, NumberType from, llvm::RoundingMode mode) const {
  // Some lowerings round to a scale, and others drop the sign and the fraction.
  if (type.isScale()) {
    Cell scale =
        Cell::ofReal(type.roundSlowly(value.real(), llvm::RoundingMode::TowardZero), value.state);
    bool exact = scale.real() == value.real() || std::isnan(value.real());
    return exact && value.margin == 0 ? scale : scale.doubted(State::Unstable);
  }
  if (!from.isScale() && type.unit <= from.unit && type.largest >= from.largest &&
      type.smallestNormal <= from.smallestNormal &&
      (value.real() != 0 || type.surelyHasBothZeros()))
    return value.doubted(finish(0, value, value).state);
  if (arithmetic == Arithmetic::Ideal)
    return value;
  auto round = [&](double number) {
    return mode == llvm::RoundingMode::NearestTiesToEven ? type.round(number)
                                                         : type.roundSlowly(number, mode);
  };
  Cell result = finish(round(value.real()), value, value);
  if (!margins)
    return result;
  // A conversion that may be fused away, or that exact arithmetic compares without.
  if (anyOrder || arithmetic == Arithmetic::Exact) {
    if (anyOrder && arithmetic == Arithmetic::Exact)
      result.bits = value.bits;
    addRoundingMargin(result, value.real(), square(value.margin), false);
    return result;
  }
  double jump = 0;
  for (double end : endsOf(value))
    jump = std::max(jump, gap(round(end), result.real()));
  if (double size = std::abs(result.real()); size > 0 && size < 0x1p-126 && type.width >= 16)
    jump = std::max(jump, size);
  setMargin(result, square(jump));
  return result;
}

Cell Floats::fromInteger(Cell value, NumberType from, bool isSigned) const {
  uint64_t plain = from.asUnsigned(value.bits);
  double whole = isSigned ? static_cast<double>(value.integer()) : static_cast<double>(plain);
  if (type.isScale())
    return convert(Cell::ofReal(whole, value.state), from, llvm::RoundingMode::TowardZero);
  if (std::abs(whole) >= 0x1p53) {
    APFloat number(*type.semantics);
    number.convertFromAPInt(APInt(from.width, plain), isSigned, APFloat::rmNearestTiesToEven);
    whole = number.convertToDouble();
  }
  Cell result = Cell::ofReal(type.round(whole), value.state);
  // Converting by way of another type rounds twice.
  if (margins && std::abs(result.real()) * type.unit > 1)
    addRoundingMargin(result, result.real(), 0, true);
  return result;
}

Cell truncated(Cell value, NumberType to, bool isSigned) {
  double whole = std::trunc(value.real()), span = std::ldexp(1, to.width);
  bool fits = isSigned ? whole >= -span / 2 && whole < span / 2 : whole >= 0 && whole < span;
  if (!fits)
    return Cell::poison();
  uint64_t bits = isSigned ? static_cast<int64_t>(whole) : static_cast<uint64_t>(whole);
  auto [least, most] = endsOf(value);
  bool jumps = std::trunc(least) != std::trunc(most);
  return Cell::ofInteger(to.wrap(bits), value.state).doubted(jumps ? State::Unstable : value.state);
}

Cell choose(Cell condition, Cell ifTrue, Cell ifFalse, bool isFloat) {
  Cell result = condition.bits ? ifTrue : ifFalse;
  if (condition.state == State::Defined)
    return result;
  if (condition.state > State::Unstable)
    return result.doubted(condition.state);
  result.state = std::max(ifTrue.state, ifFalse.state);
  if (!isFloat)
    return ifTrue.bits == ifFalse.bits ? result : result.doubted(State::Unstable);
  result.eitherSign = result.real() == 0;
  setMargin(result,
            square(gap(ifTrue.real(), ifFalse.real()) + std::max(ifTrue.margin, ifFalse.margin)));
  return result;
}

} // namespace tilescope::reference
