#include "core/model/Tensor.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace tilescope {
namespace {

struct TypeFacts {
  const char *name;
  size_t bytes;
  const llvm::fltSemantics &(*semantics)() = nullptr;
};

const std::array<TypeFacts, 15> typeFacts{{{"i1", 1},
                                           {"i8", 1},
                                           {"i16", 2},
                                           {"i32", 4},
                                           {"i64", 8},
                                           {"ui8", 1},
                                           {"ui16", 2},
                                           {"ui32", 4},
                                           {"ui64", 8},
                                           {"f8E5M2", 1, llvm::APFloat::Float8E5M2},
                                           {"f8E4M3FN", 1, llvm::APFloat::Float8E4M3FN},
                                           {"bf16", 2, llvm::APFloat::BFloat},
                                           {"f16", 2, llvm::APFloat::IEEEhalf},
                                           {"f32", 4, llvm::APFloat::IEEEsingle},
                                           {"f64", 8, llvm::APFloat::IEEEdouble}}};

const TypeFacts &factsOf(ElementType type) { return typeFacts[static_cast<size_t>(type)]; }

bool isSigned(ElementType type) { return type >= ElementType::I8 && type <= ElementType::I64; }

double decodeSlowly(ElementType type, uint64_t bits) {
  return llvm::APFloat(factsOf(type).semantics(), llvm::APInt(8 * byteSize(type), bits))
      .convertToDouble();
}

uint64_t encodeSlowly(ElementType type, double value) {
  llvm::APFloat number(value);
  bool inexact = false;
  number.convert(factsOf(type).semantics(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return number.bitcastToAPInt().getZExtValue();
}

} // namespace

llvm::StringRef typeName(ElementType type) { return factsOf(type).name; }
size_t byteSize(ElementType type) { return factsOf(type).bytes; }
const llvm::fltSemantics &floatSemantics(ElementType type) { return factsOf(type).semantics(); }

std::optional<ElementType> typeNamed(llvm::StringRef name) {
  for (auto [index, facts] : llvm::enumerate(typeFacts))
    if (name == facts.name)
      return static_cast<ElementType>(index);
  return std::nullopt;
}

double roundingError(ElementType type) {
  if (!isFloat(type))
    return 0;
  return std::ldexp(
      1, -static_cast<int>(llvm::APFloat::semanticsPrecision(factsOf(type).semantics())));
}

Tensor Tensor::zeros(ElementType type, std::vector<int64_t> shape) {
  size_t size = llvm::product_of(shape) * byteSize(type);
  return {type, std::move(shape), std::vector<uint8_t>(size)};
}

uint64_t Tensor::bitsAt(int64_t offset) const {
  auto read = [&](auto bits) -> uint64_t {
    std::memcpy(&bits, &bytes[offset * sizeof bits], sizeof bits);
    return bits;
  };
  switch (byteSize(type)) {
  case 1:
    return bytes[offset] & (type == ElementType::I1 ? 1 : 0xff);
  case 2:
    return read(uint16_t());
  case 4:
    return read(uint32_t());
  default:
    return read(uint64_t());
  }
}

double Tensor::at(int64_t offset) const {
  uint64_t bits = bitsAt(offset);
  switch (type) {
  case ElementType::F64:
    return std::bit_cast<double>(bits);
  case ElementType::F32:
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  case ElementType::BF16:
    return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
  case ElementType::F16:
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  default:
    if (isFloat(type))
      return decodeSlowly(type, bits);
    return isSigned(type) ? static_cast<double>(llvm::SignExtend64(bits, 8 * byteSize(type)))
                          : static_cast<double>(bits);
  }
}

void Tensor::set(int64_t offset, double value) {
  uint64_t bits = 0;
  if (type == ElementType::F64)
    bits = std::bit_cast<uint64_t>(value);
  else if (type == ElementType::F32)
    bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  else if (isFloat(type))
    bits = encodeSlowly(type, value);
  else if (type == ElementType::I1)
    bits = value != 0;
  else if (value >= -0x1p63 && value < 0x1p64)
    bits = value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
  setBits(offset, bits);
}

void Tensor::setBits(int64_t offset, uint64_t bits) {
  auto write = [&](auto narrow) {
    std::memcpy(&bytes[offset * sizeof narrow], &narrow, sizeof narrow);
  };
  switch (byteSize(type)) {
  case 1:
    return write(static_cast<uint8_t>(type == ElementType::I1 ? bits & 1 : bits));
  case 2:
    return write(static_cast<uint16_t>(bits));
  case 4:
    return write(static_cast<uint32_t>(bits));
  default:
    return write(bits);
  }
}

std::string Tensor::textAt(int64_t offset) const {
  if (!isFloat(type))
    return isSigned(type) ? std::to_string(llvm::SignExtend64(bitsAt(offset), 8 * byteSize(type)))
                          : std::to_string(bitsAt(offset));
  std::array<char, 32> text{};
  char *first = text.data(), *last = first + text.size() - 1;
  double value = at(offset);
  if (std::isnan(value))
    return "nan";
  if (type == ElementType::F64)
    std::to_chars(first, last, value);
  else if (type == ElementType::F32)
    std::to_chars(first, last, static_cast<float>(value));
  else
    std::to_chars(first, last, value, std::chars_format::general, 5);
  return first;
}

std::vector<int64_t> Tensor::indicesOf(int64_t offset) const {
  std::vector<int64_t> indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; offset /= shape[axis])
    indices[axis] = offset % shape[axis];
  return indices;
}

int64_t Tensor::offsetOf(llvm::ArrayRef<int64_t> indices) const {
  int64_t offset = 0;
  for (auto [index, extent] : llvm::zip(indices, shape))
    offset = offset * extent + index;
  return offset;
}

Tensor Tensor::convertedTo(ElementType other) const {
  if (other == type)
    return *this;
  Tensor result = zeros(other, shape);
  for (int64_t offset = 0; offset < size(); ++offset)
    result.set(offset, at(offset));
  return result;
}

std::string Tensor::typeText() const {
  return extentsText(shape) + (shape.empty() ? "" : "x") + typeName(type).str();
}

std::string extentsText(llvm::ArrayRef<int64_t> shape) {
  auto text = [](int64_t extent) { return extent < 0 ? "?" : std::to_string(extent); };
  return llvm::join(llvm::map_range(shape, text), "x");
}

} // namespace tilescope
