#include "passes/emulate/sme/Runtime.h"

#include "core/base/Error.h"
#include "passes/emulate/Emulator.h"
#include "passes/emulate/RunWatcher.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/bit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

// Baseline x86-64 has no fused multiply-add, and a call to libm for each element is slow.
#if defined(__x86_64__) && defined(__GLIBC__)
#define TILESCOPE_USES_FMA __attribute__((target_clones("fma", "default")))
#else
#define TILESCOPE_USES_FMA
#endif

namespace tilescope::emulate::sme {
namespace {

using ZaBytes = std::vector<char>;

/// The array in use is the last. Those before it belong to callers.
std::vector<ZaBytes> &zaStack() {
  thread_local std::vector<ZaBytes> stack(1, ZaBytes(zaPitchBytes * zaPitchBytes));
  return stack;
}

template <class T>
T laneAt(const void *vector, int64_t lane) {
  T value;
  std::memcpy(&value, static_cast<const char *>(vector) + lane * sizeof(T), sizeof(T));
  return value;
}

struct Product {
  char *tile;
  int64_t rowBytes, size;
  bool subtract;
  const uint8_t *lhsActive, *rhsActive;
};

template <class T>
using Lanes = std::array<T, zaPitchBytes>;

/// The lanes as `read` converts them. Inactive ones count as zero, and are never negated.
template <class T, class Read>
Lanes<T> activeLanes(int64_t count, const uint8_t *active, bool negate, Read read) {
  Lanes<T> lanes;
  for (int64_t lane = 0; lane < count; ++lane)
    lanes[lane] = !active[lane] ? T() : negate ? T(-read(lane)) : T(read(lane));
  return lanes;
}

/// Gives each element for which some pair of source lanes is active the value of
/// `update(element, lhs lanes, rhs lanes)`.
template <class Element, int ways, class Lane, class Update>
[[gnu::always_inline]] inline void accumulate(const Product product, const Lane *lhs,
                                              const Lane *rhs, Update update) {
  for (int64_t row = 0; row < product.size; ++row) {
    char *elements = product.tile + row * product.rowBytes;
    for (int64_t column = 0; column < product.size; ++column) {
      bool touched = false;
      for (int k = 0; k < ways; ++k)
        touched |= product.lhsActive[ways * row + k] & product.rhsActive[ways * column + k];
      if (!touched)
        continue;
      Element sum =
          update(laneAt<Element>(elements, column), lhs + ways * row, rhs + ways * column);
      std::memcpy(elements + column * sizeof(Element), &sum, sizeof(Element));
    }
  }
}

/// The same, several times faster where every lane is active. `update` must not branch or call.
template <class Element, int ways, class Lane, class Update>
[[gnu::always_inline]] inline void accumulateInVectors(const Product product, const Lane *lhs,
                                                       const Lane *rhs, Update update) {
  if (std::memchr(product.lhsActive, 0, ways * product.size) ||
      std::memchr(product.rhsActive, 0, ways * product.size))
    return accumulate<Element, ways>(product, lhs, rhs, update);
  for (int64_t row = 0; row < product.size; ++row) {
    auto *elements = reinterpret_cast<Element *>(product.tile + row * product.rowBytes);
#ifdef __clang__
#pragma clang loop vectorize(assume_safety) interleave_count(1)
#endif
    for (int64_t column = 0; column < product.size; ++column)
      elements[column] = update(elements[column], lhs + ways * row, rhs + ways * column);
  }
}

template <class T>
T withDefaultNan(T value) {
  return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
}

template <class T>
[[gnu::always_inline]] inline void fusedProduct(const Product &product, const void *lhs,
                                                const void *rhs) {
  auto a = activeLanes<T>(product.size, product.lhsActive, product.subtract,
                          [&](int64_t lane) { return laneAt<T>(lhs, lane); });
  auto b = activeLanes<T>(product.size, product.rhsActive, false,
                          [&](int64_t lane) { return laneAt<T>(rhs, lane); });
  accumulateInVectors<T, 1>(product, a.data(), b.data(), [](T sum, const T *x, const T *y) {
    return withDefaultNan(std::fma(*x, *y, sum));
  });
}

TILESCOPE_USES_FMA void productF32(const Product &product, const void *lhs, const void *rhs) {
  fusedProduct<float>(product, lhs, rhs);
}

TILESCOPE_USES_FMA void productF64(const Product &product, const void *lhs, const void *rhs) {
  fusedProduct<double>(product, lhs, rhs);
}

void productHalf(const Product &product, const llvm::fltSemantics &format, const void *lhs,
                 const void *rhs) {
  auto bitsOf = [&](const void *vector, const uint8_t *active) {
    return activeLanes<uint16_t>(product.size, active, false,
                                 [&](int64_t lane) { return laneAt<uint16_t>(vector, lane); });
  };
  auto number = [&](uint16_t bits) { return llvm::APFloat(format, llvm::APInt(16, bits)); };
  accumulate<uint16_t, 1>(
      product, bitsOf(lhs, product.lhsActive).data(), bitsOf(rhs, product.rhsActive).data(),
      [&](uint16_t sum, const uint16_t *x, const uint16_t *y) {
        llvm::APFloat value = product.subtract ? -number(*x) : number(*x);
        value.fusedMultiplyAdd(number(*y), number(sum), llvm::APFloat::rmNearestTiesToEven);
        return (value.isNaN() ? llvm::APFloat::getQNaN(format) : value)
            .bitcastToAPInt()
            .getZExtValue();
      });
}

float flushed(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

/// The addition of BFDOT: denormals flush, and an inexact sum takes the neighbour that is odd.
float addRoundingToOdd(float x, float y) {
  x = flushed(x);
  y = flushed(y);
  float sum = x + y;
  if (!std::isfinite(sum))
    return sum;
  float fromY = sum - x;
  float error = (x - (sum - fromY)) + (y - fromY);
  if (error != 0 && llvm::bit_cast<uint32_t>(sum) % 2 == 0)
    sum = std::nextafter(sum, std::copysign(std::numeric_limits<float>::infinity(), error));
  return flushed(sum);
}

/// Exact unless it leaves the range of normal numbers.
float multiplyBf16(float x, float y) {
  double exact = double(x) * y;
  return float(std::abs(exact) < std::numeric_limits<float>::min() ? std::copysign(0.0, exact)
                                                                   : exact);
}

void productTwoWayFloat(const Product &product, LaneType type, const void *lhs, const void *rhs) {
  auto widened = [&](const void *vector, const uint8_t *active, bool negate) {
    return activeLanes<float>(2 * product.size, active, negate, [&](int64_t lane) {
      auto bits = laneAt<uint16_t>(vector, lane);
      if (type == LaneType::BF16)
        return flushed(llvm::bit_cast<float>(uint32_t(bits) << 16));
      return llvm::APFloat(llvm::APFloat::IEEEhalf(), llvm::APInt(16, bits)).convertToFloat();
    });
  };
  Lanes<float> a = widened(lhs, product.lhsActive, product.subtract);
  Lanes<float> b = widened(rhs, product.rhsActive, false);
  if (type == LaneType::BF16)
    return accumulate<float, 2>(
        product, a.data(), b.data(), [](float sum, const float *x, const float *y) {
          return withDefaultNan(addRoundingToOdd(
              sum, addRoundingToOdd(multiplyBf16(x[0], y[0]), multiplyBf16(x[1], y[1]))));
        });
  // A product of two halves is exact as a float, so the pair is rounded only once.
  accumulateInVectors<float, 2>(product, a.data(), b.data(),
                                [](float sum, const float *x, const float *y) {
                                  return withDefaultNan(sum + (x[0] * y[0] + x[1] * y[1]));
                                });
}

int64_t integerAt(LaneType type, const void *vector, int64_t lane) {
  switch (type) {
  case LaneType::S8:
    return laneAt<int8_t>(vector, lane);
  case LaneType::U8:
    return laneAt<uint8_t>(vector, lane);
  case LaneType::S16:
    return laneAt<int16_t>(vector, lane);
  default:
    return laneAt<uint16_t>(vector, lane);
  }
}

/// `Element` is unsigned, so that sums wrap.
template <class Element, int ways>
void productInteger(const Product &product, LaneType lhsType, LaneType rhsType, const void *lhs,
                    const void *rhs) {
  auto a = activeLanes<Element>(ways * product.size, product.lhsActive, product.subtract,
                                [&](int64_t lane) { return integerAt(lhsType, lhs, lane); });
  auto b = activeLanes<Element>(ways * product.size, product.rhsActive, false,
                                [&](int64_t lane) { return integerAt(rhsType, rhs, lane); });
  accumulateInVectors<Element, ways>(product, a.data(), b.data(),
                                     [](Element sum, const Element *x, const Element *y) {
                                       sum += x[0] * y[0] + x[1] * y[1];
                                       return ways == 2 ? sum : sum + x[2] * y[2] + x[3] * y[3];
                                     });
}

/// A slice with no active lane is no work, since some steps skip it and others mask it.
void reportSlice(const char *memory, int64_t stepBytes, const uint8_t *active, int64_t lanes,
                 int64_t laneBytes, bool isStore) {
  const uint8_t *end = active + lanes;
  int64_t moved = 0;
  for (const uint8_t *first = active; first < end;) {
    const uint8_t *last = std::find(first, end, 0);
    const char *start = memory + (first - active) * stepBytes;
    int64_t count = last - first;
    runWatcher->touched(stepBytes == laneBytes ? MemoryRows{start, count * laneBytes}
                                               : MemoryRows{start, laneBytes, count, stepBytes},
                        isStore);
    moved += count;
    first = std::find_if(last, end, [](uint8_t lane) { return lane != 0; });
  }
  if (moved)
    runWatcher->movedTiles({1, moved * laneBytes, lanes * laneBytes}, isStore);
}

void reportProduct(const Product &product, int64_t ways) {
  int64_t multiplyAdds = 0;
  for (int64_t way = 0; way < ways; ++way) {
    int64_t rows = 0, columns = 0;
    for (int64_t lane = way; lane < ways * product.size; lane += ways) {
      rows += product.lhsActive[lane] != 0;
      columns += product.rhsActive[lane] != 0;
    }
    multiplyAdds += rows * columns;
  }
  runWatcher->multipliedTiles({1, multiplyAdds, ways * product.size * product.size});
}

} // namespace

char *zaArray() { return zaStack().back().data(); }

void enterNewZa() { zaStack().emplace_back(zaPitchBytes * zaPitchBytes); }

void leaveNewZa() { zaStack().pop_back(); }

void zeroZa(int64_t tiles, int64_t vectorBytes) {
  for (int64_t row = 0; row < vectorBytes; ++row)
    if (tiles >> (row % 8) & 1)
      std::memset(zaArray() + row * zaPitchBytes, 0, vectorBytes);
}

void copyLanes(char *to, int64_t toStepBytes, const char *from, int64_t fromStepBytes,
               const uint8_t *active, int64_t lanes, int64_t laneBytes, int64_t zeroInactive) {
  if (toStepBytes == laneBytes && fromStepBytes == laneBytes && !std::memchr(active, 0, lanes)) {
    std::memcpy(to, from, lanes * laneBytes);
    return;
  }
  for (int64_t lane = 0; lane < lanes; ++lane) {
    if (active[lane])
      std::memcpy(to + lane * toStepBytes, from + lane * fromStepBytes, laneBytes);
    else if (zeroInactive)
      std::memset(to + lane * toStepBytes, 0, laneBytes);
  }
}

void loadLanes(char *to, int64_t toStepBytes, const char *from, int64_t fromStepBytes,
               const uint8_t *active, int64_t lanes, int64_t laneBytes, int64_t zeroInactive) {
  if (runWatcher)
    reportSlice(from, fromStepBytes, active, lanes, laneBytes, /*isStore=*/false);
  copyLanes(to, toStepBytes, from, fromStepBytes, active, lanes, laneBytes, zeroInactive);
}

void storeLanes(char *to, int64_t toStepBytes, const char *from, int64_t fromStepBytes,
                const uint8_t *active, int64_t lanes, int64_t laneBytes, int64_t zeroInactive) {
  if (runWatcher)
    reportSlice(to, toStepBytes, active, lanes, laneBytes, /*isStore=*/true);
  copyLanes(to, toStepBytes, from, fromStepBytes, active, lanes, laneBytes, zeroInactive);
}

void outerProduct(char *tile, int64_t rowBytes, int64_t size, int64_t ways, int64_t subtract,
                  LaneType lhsType, LaneType rhsType, const void *lhs, const void *rhs,
                  const uint8_t *lhsActive, const uint8_t *rhsActive) {
  const Product product{tile, rowBytes, size, subtract != 0, lhsActive, rhsActive};
  if (runWatcher)
    reportProduct(product, ways);
  switch (lhsType) {
  case LaneType::F32:
    return productF32(product, lhs, rhs);
  case LaneType::F64:
    return productF64(product, lhs, rhs);
  case LaneType::F16:
  case LaneType::BF16:
    if (ways == 2)
      return productTwoWayFloat(product, lhsType, lhs, rhs);
    return productHalf(
        product, lhsType == LaneType::F16 ? llvm::APFloat::IEEEhalf() : llvm::APFloat::BFloat(),
        lhs, rhs);
  case LaneType::S8:
  case LaneType::U8:
    return productInteger<uint32_t, 4>(product, lhsType, rhsType, lhs, rhs);
  case LaneType::S16:
  case LaneType::U16:
    if (ways == 2)
      return productInteger<uint32_t, 2>(product, lhsType, rhsType, lhs, rhs);
    return productInteger<uint64_t, 4>(product, lhsType, rhsType, lhs, rhs);
  }
}

void refuseLength(int64_t bits) {
  stopExecution(
      formatText("the program set the vector length to {0} bits; it must be 128, 256, 512, "
                 "1024 or 2048",
                 bits));
}

} // namespace tilescope::emulate::sme
