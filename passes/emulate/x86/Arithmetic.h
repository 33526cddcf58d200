// The floating-point arithmetic of the bf16 and f16 dot products, which ignores MXCSR.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace tilescope::x86 {

inline float fromBf16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

inline float quieted(float nan) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(nan) | 0x400000);
}

inline float fromF16(uint16_t bits) {
  uint32_t shifted = (bits & 0x7fffu) << 13;
  float magnitude = (bits & 0x7c00) == 0x7c00 ? std::bit_cast<float>(shifted | 0x7f800000)
                                              : std::bit_cast<float>(shifted) * 0x1p112f;
  return std::copysign(std::isnan(magnitude) ? quieted(magnitude) : magnitude,
                       bits & 0x8000 ? -1.0f : 1.0f);
}

inline float flushed(float value) {
  return std::fabs(value) < 0x1p-126f ? std::copysign(0.0f, value) : value;
}

/// `a * b + c`, rounded once to nearest-even, with denormal inputs and results flushed to zero. The
/// first NaN among the operands is the result. `a * b` must have at most 24 significant bits: then
/// rounding the sum to a double first does not change the result.
inline float flushingFma(float a, float b, float c) {
  double sum = double{flushed(a)} * flushed(b) + flushed(c);
  if (std::isnan(sum)) {
    for (float operand : {a, b, c})
      if (std::isnan(operand))
        return quieted(operand);
    return std::bit_cast<float>(0xffc00000);
  }
  // The hardware rounds to 24 bits with an unbounded exponent, and flushes after that.
  constexpr double roundsToNormal = 0x1p-126 - 0x1p-151;
  return static_cast<float>(std::fabs(sum) < roundsToNormal ? std::copysign(0.0, sum) : sum);
}

inline float flushingAdd(float a, float b) { return flushingFma(a, 1.0f, b); }

} // namespace tilescope::x86
