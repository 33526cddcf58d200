#include "core/engine/reference/Cell.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;

namespace tilescope::reference {

Certainty certaintyOf(Cell cell) {
  if (cell.state == State::Defined)
    return cell.eitherSign ? Certainty::EitherZero : Certainty::Sure;
  if (cell.state == State::Unstable)
    return Certainty::Unstable;
  return cell.state == State::Undefined ? Certainty::Undefined : Certainty::Poison;
}

NumberType::NumberType(const llvm::fltSemantics &format)
    : width(APFloat::getSizeInBits(format)), semantics(&format),
      unit(std::ldexp(1, -static_cast<int>(APFloat::semanticsPrecision(format)))),
      smallestNormal(APFloat::getSmallestNormalized(format).convertToDouble()),
      largest(APFloat::getLargest(format).convertToDouble()),
      lastPlace(uint64_t(1) << (53 - APFloat::semanticsPrecision(format))) {}

NumberType NumberType::of(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return of(shaped.getElementType());
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return of(array.getElementType());
  if (isa<IndexType, LLVM::LLVMPointerType>(type))
    return NumberType(64);
  if (type.isInteger() && type.getIntOrFloatBitWidth() - 1 < 64)
    return NumberType(type.getIntOrFloatBitWidth());
  if (auto real = dyn_cast<FloatType>(type); real && real.getWidth() <= 64 && !real.isTF32())
    return NumberType(real.getFloatSemantics());
  unsupported("uses the type {0}", debugString(type));
}

double NumberType::roundSlowly(double value, llvm::RoundingMode mode) const {
  if (!std::isfinite(value) && width >= 16)
    return value;
  if (std::isnan(value) && !APFloat::semanticsHasNaN(*semantics))
    unsupported("makes a NaN of a type that has none");
  if (std::isinf(value) && !APFloat::semanticsHasNaN(*semantics))
    return std::copysign(largest, value);
  APFloat number(isScale() ? std::abs(value) : value);
  bool inexact = false;
  number.convert(*semantics, mode, &inexact);
  return number.convertToDouble();
}

/// A NaN of an IEEE type keeps its bits, which a conversion would change.
static bool keepsNanBits(const NumberType &type) { return type.width >= 16; }

uint64_t NumberType::decode(uint64_t stored) const {
  if (!isFloat() || width == 64)
    return wrap(stored);
  stored = asUnsigned(stored);
  double value = 0;
  if (width == 32 || semantics == &APFloat::BFloat())
    value = std::bit_cast<float>(static_cast<uint32_t>(stored << (32 - width)));
  else if (width == 16)
    value = std::bit_cast<_Float16>(static_cast<uint16_t>(stored));
  else
    value = APFloat(*semantics, APInt(width, stored)).convertToDouble();
  if (!std::isnan(value) || !keepsNanBits(*this))
    return std::bit_cast<uint64_t>(value);
  uint64_t sign = stored >> (width - 1) << 63, exponent = uint64_t(0x7ff) << 52;
  return sign | exponent | (stored * lastPlace & ((uint64_t(1) << 52) - 1));
}

uint64_t NumberType::encode(uint64_t bits) const {
  if (!isFloat() || width == 64)
    return asUnsigned(bits);
  double value = round(std::bit_cast<double>(bits));
  if (std::isnan(value) && keepsNanBits(*this)) {
    uint64_t fraction = (bits & ((uint64_t(1) << 52) - 1)) / lastPlace;
    uint64_t infinity = encode(std::bit_cast<uint64_t>(std::copysign(INFINITY, value)));
    return infinity | std::max<uint64_t>(fraction, 1);
  }
  if (width == 32 || semantics == &APFloat::BFloat())
    return std::bit_cast<uint32_t>(static_cast<float>(value)) >> (32 - width);
  if (width == 16)
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  APFloat number(isScale() ? std::abs(value) : value);
  bool inexact = false;
  number.convert(*semantics, APFloat::rmNearestTiesToEven, &inexact);
  return number.bitcastToAPInt().getZExtValue();
}

Cells reinterpret(ArrayRef<Cell> cells, NumberType from, unsigned fromBits, NumberType to,
                  unsigned toBits) {
  Cells result(llvm::divideCeil(cells.size() * fromBits, toBits));
  for (auto [index, cell] : llvm::enumerate(cells)) {
    uint64_t stored = from.encode(cell.bits);
    State state =
        cell.doubted(cell.margin > 0 || cell.eitherSign ? State::Unstable : cell.state).state;
    for (unsigned done = 0; done < fromBits;) {
      uint64_t position = index * fromBits + done;
      Cell &target = result[position / toBits];
      target.bits |= stored >> done << position % toBits;
      target.state = std::max(target.state, state);
      done += toBits - position % toBits;
    }
  }
  for (Cell &cell : result)
    cell.bits = to.decode(cell.bits);
  return result;
}

} // namespace tilescope::reference
