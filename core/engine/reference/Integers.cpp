#include "core/engine/reference/Integers.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;

namespace tilescope::reference {
namespace {

using Wide = __int128;
using WideUnsigned = unsigned __int128;

/// A result from its true values for signed and for unsigned operands.
Cell wrapped(const Integers &rules, Wide ifSigned, WideUnsigned ifUnsigned) {
  int64_t result = rules.type.wrap(ifSigned);
  bool overflows = (rules.noSignedWrap && result != ifSigned) ||
                   (rules.noUnsignedWrap && rules.type.asUnsigned(result) != ifUnsigned);
  return Cell::ofInteger(result, overflows ? State::Poison : State::Defined);
}

Cell divide(const Integers &rules, IntegerOp op, Cell a, Cell b) {
  using enum IntegerOp;
  if (b.state >= State::Undefined)
    undefined("divides by an undefined value");
  if (b.bits == 0)
    undefined("divides by zero");
  int64_t x = a.integer(), y = b.integer();
  uint64_t p = rules.type.asUnsigned(x), q = rules.type.asUnsigned(y);
  bool isSigned = op != DivideUnsigned && op != CeilDivideUnsigned && op != RemainderUnsigned;
  if (isSigned && y == -1 && x == rules.type.leastInteger())
    undefined("divides the least integer by -1");
  int64_t remainder = isSigned ? x % y : static_cast<int64_t>(p % q);
  uint64_t result = isSigned ? x / y : p / q;
  bool negative = isSigned && (x < 0) != (y < 0);
  if (op == RemainderSigned || op == RemainderUnsigned)
    result = remainder;
  else if (op == CeilDivideSigned || op == CeilDivideUnsigned)
    result += remainder != 0 && !negative;
  else if (op == FloorDivide)
    result -= remainder != 0 && negative;
  return Cell::ofInteger(rules.type.wrap(result),
                         rules.exact && remainder != 0 ? State::Poison : State::Defined);
}

Cell shift(const Integers &rules, IntegerOp op, int64_t value, uint64_t amount) {
  if (amount >= rules.type.width)
    return Cell::poison();
  uint64_t plain = rules.type.asUnsigned(value);
  if (op == IntegerOp::ShiftLeft)
    return wrapped(rules, Wide(value) << amount, WideUnsigned(plain) << amount);
  if (rules.exact && plain >> amount << amount != plain)
    return Cell::poison();
  return Cell::ofInteger(op == IntegerOp::ShiftRightSigned ? value >> amount
                                                           : rules.type.wrap(plain >> amount));
}

uint64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base == 0)
    undefined("raises zero to a negative power");
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  uint64_t result = 1, square = base;
  for (auto rest = static_cast<uint64_t>(exponent); rest; rest /= 2, square *= square)
    result *= rest % 2 ? square : 1;
  return result;
}

Cell valueOf(const Integers &rules, IntegerOp op, Cell a, Cell b) {
  using enum IntegerOp;
  int64_t x = a.integer(), y = b.integer();
  uint64_t p = rules.type.asUnsigned(x), q = rules.type.asUnsigned(y);
  auto of = [&](uint64_t bits) { return Cell::ofInteger(rules.type.wrap(bits)); };
  switch (op) {
  case Add:
    return wrapped(rules, Wide(x) + y, WideUnsigned(p) + q);
  case Subtract:
    return wrapped(rules, Wide(x) - y, WideUnsigned(p) - q);
  case Multiply:
    return wrapped(rules, Wide(x) * y, WideUnsigned(p) * q);
  case MultiplyHighSigned:
    return of(Wide(x) * y >> rules.type.width);
  case MultiplyHighUnsigned:
    return of(WideUnsigned(p) * q >> rules.type.width);
  case Carry:
    return Cell::ofTruth(rules.type.asUnsigned(p + q) < p);
  case Borrow:
    return Cell::ofTruth(p < q);
  case And:
    return of(x & y);
  case Or:
    return of(x | y);
  case Xor:
    return of(x ^ y);
  case ShiftLeft:
  case ShiftRightSigned:
  case ShiftRightUnsigned:
    return shift(rules, op, x, q);
  case MaxSigned:
    return of(std::max(x, y));
  case MaxUnsigned:
    return of(std::max(p, q));
  case MinSigned:
    return of(std::min(x, y));
  case MinUnsigned:
    return of(std::min(p, q));
  case Power:
    return of(power(x, y));
  default:
    return divide(rules, op, a, b);
  }
}

/// Whether `known` gives the result whatever the other operand is.
bool decidesAlone(IntegerOp op, Cell known) {
  if (known.state != State::Defined)
    return false;
  if (op == IntegerOp::Or)
    return known.integer() == -1;
  return (op == IntegerOp::And || op == IntegerOp::Multiply) && known.bits == 0;
}

} // namespace

Cell Integers::compute(IntegerOp op, Cell a, Cell b) const {
  Cell result = valueOf(*this, op, a, b);
  State state = std::max(a.state, b.state);
  if (state != State::Defined && state < State::Poison &&
      (decidesAlone(op, a) || decidesAlone(op, b)))
    return result;
  return result.doubted(state);
}

Cell Integers::compare(arith::CmpIPredicate predicate, Cell a, Cell b) const {
  using enum arith::CmpIPredicate;
  bool isSigned = predicate == slt || predicate == sle || predicate == sgt || predicate == sge;
  std::strong_ordering order =
      isSigned ? a.integer() <=> b.integer() : type.asUnsigned(a.bits) <=> type.asUnsigned(b.bits);
  bool holds = false;
  if (order < 0)
    holds = llvm::is_contained({ne, slt, sle, ult, ule}, predicate);
  else if (order > 0)
    holds = llvm::is_contained({ne, sgt, sge, ugt, uge}, predicate);
  else
    holds = llvm::is_contained({eq, sle, sge, ule, uge}, predicate);
  return Cell::ofTruth(holds, std::max(a.state, b.state));
}

Cell Integers::convert(Cell value, NumberType from, bool isSigned) const {
  uint64_t plain = from.asUnsigned(value.bits);
  return wrapped(*this, isSigned ? Wide(value.integer()) : Wide(plain), plain).doubted(value.state);
}

} // namespace tilescope::reference
