#pragma once

#include "core/base/Fields.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
struct fltSemantics;
}

namespace tilescope {

/// Signless integers read as signed, and `index` is `I64`. An `I1` takes a byte.
enum class ElementType : uint8_t {
  I1,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F8E5M2,
  F8E4M3FN,
  BF16,
  F16,
  F32,
  F64
};

/// As MLIR spells it.
llvm::StringRef typeName(ElementType type);
std::optional<ElementType> typeNamed(llvm::StringRef name);
size_t byteSize(ElementType type);
inline bool isFloat(ElementType type) { return type >= ElementType::F8E5M2; }
/// For a float type.
const llvm::fltSemantics &floatSemantics(ElementType type);
/// The largest relative error of one rounding; 0 for integers.
double roundingError(ElementType type);

/// The contents of a scalar, vector, tensor or memref, densely and in row-major order.
struct Tensor {
  ElementType type = ElementType::F32;
  std::vector<int64_t> shape;
  std::vector<uint8_t> bytes;

  static Tensor zeros(ElementType type, std::vector<int64_t> shape);

  int64_t size() const { return bytes.size() / byteSize(type); }
  double at(int64_t offset) const;
  /// Floats round to nearest, and integers wrap.
  void set(int64_t offset, double value);
  /// The element's bits, which tell apart the large integers that `at` cannot.
  uint64_t bitsAt(int64_t offset) const;
  void setBits(int64_t offset, uint64_t bits);
  /// A short decimal that tells the element from its neighbours in its type.
  std::string textAt(int64_t offset) const;

  std::vector<int64_t> indicesOf(int64_t offset) const;
  int64_t offsetOf(llvm::ArrayRef<int64_t> indices) const;
  Tensor convertedTo(ElementType other) const;
  /// `37x29xf32`.
  std::string typeText() const;

  bool operator==(const Tensor &) const = default;
  TILESCOPE_FIELDS(type, shape, NO_JSON(bytes))
};

/// `37x?x29`, with a `?` for each negative extent.
std::string extentsText(llvm::ArrayRef<int64_t> shape);

} // namespace tilescope
