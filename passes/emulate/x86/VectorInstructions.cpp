#include "core/base/Error.h"
#include "passes/emulate/x86/Arithmetic.h"
#include "passes/emulate/x86/Instructions.h"

#include "llvm/ADT/APFloat.h"

#include <algorithm>

namespace tilescope::x86 {
namespace {

using llvm::APFloat;

/// VDPBF16PS, which takes the odd pair first.
void dotBf16(Operands &frame) {
  for (size_t lane = 0; lane < frame.lanes; ++lane) {
    auto sum = frame.in[0].get<float>(lane);
    for (size_t half : {2 * lane + 1, 2 * lane})
      sum = flushingFma(fromBf16(frame.in[1].get<uint16_t>(half)),
                        fromBf16(frame.in[2].get<uint16_t>(half)), sum);
    frame.out[0].set(lane, sum);
  }
}

/// The VPDP family, on bytes or on 16-bit words.
template <class Lhs, class Rhs, bool saturate>
void dotIntegers(Operands &frame) {
  using Sum = std::conditional_t<std::is_signed_v<Lhs> || std::is_signed_v<Rhs>, int32_t, uint32_t>;
  constexpr size_t group = 4 / sizeof(Lhs);
  for (size_t lane = 0; lane < frame.lanes; ++lane) {
    int64_t sum = frame.in[0].get<Sum>(lane);
    for (size_t index = group * lane; index < group * (lane + 1); ++index)
      sum += int64_t{frame.in[1].get<Lhs>(index)} * frame.in[2].get<Rhs>(index);
    if (saturate)
      sum = std::clamp<int64_t>(sum, std::numeric_limits<Sum>::min(),
                                std::numeric_limits<Sum>::max());
    frame.out[0].set(lane, static_cast<Sum>(sum));
  }
}

/// VDPPS. The high four bits of the immediate choose the products, the low four the results.
void dotF32(Operands &frame) {
  for (size_t first = 0; first < frame.lanes; first += 4) {
    float products[4] = {};
    for (size_t lane = 0; lane < 4; ++lane)
      if (frame.in[2].bit(4 + lane))
        products[lane] =
            frame.in[0].get<float>(first + lane) * frame.in[1].get<float>(first + lane);
    float sum = (products[0] + products[1]) + (products[2] + products[3]);
    for (size_t lane = 0; lane < 4; ++lane)
      frame.out[0].set(first + lane, frame.in[2].bit(lane) ? sum : 0.0f);
  }
}

/// VRSQRTPS. Processors differ in their approximations; this is within the bound of all of them.
void reciprocalRoot(Operands &frame) {
  for (size_t lane = 0; lane < frame.lanes; ++lane)
    frame.out[0].set(lane, 1 / std::sqrt(flushed(frame.in[0].get<float>(lane))));
}

/// VCVTNEPS2BF16.
void narrowToBf16(Operands &frame) {
  for (size_t lane = 0; lane < frame.lanes; ++lane) {
    float value = flushed(frame.in[0].get<float>(lane));
    auto bits = std::bit_cast<uint32_t>(std::isnan(value) ? quieted(value) : value);
    if (!std::isnan(value))
      bits += 0x7fff + (bits >> 16 & 1);
    frame.out[0].set<uint16_t>(lane, bits >> 16);
  }
}

/// The loads of AVX-NE-CONVERT: each lane widens element `first + stride * lane` in memory.
template <float (*widen)(uint16_t), size_t first, size_t stride>
void loadWidened(Operands &frame) {
  for (size_t lane = 0; lane < frame.lanes; ++lane)
    frame.out[0].set(lane, widen(frame.in[0].get<const uint16_t *>()[first + stride * lane]));
}

void compress(Operands &frame) {
  frame.out[0] = frame.in[1];
  size_t size = frame.laneBytes, kept = 0;
  for (size_t lane = 0; lane < frame.lanes; ++lane)
    if (frame.in[2].bit(lane))
      std::memcpy(frame.out[0].bytes + size * kept++, frame.in[0].bytes + size * lane, size);
}

template <class Element>
void intersect(Operands &frame) {
  uint32_t left = 0, right = 0;
  for (size_t i = 0; i < frame.lanes; ++i)
    for (size_t j = 0; j < frame.lanes; ++j)
      if (frame.in[0].get<Element>(i) == frame.in[1].get<Element>(j)) {
        left |= 1u << i;
        right |= 1u << j;
      }
  frame.out[0].set(0, left);
  frame.out[1].set(0, right);
}

/// Bit 2 of a rounding control asks for MXCSR's mode, which is taken to be the default.
APFloat::roundingMode roundingOf(uint32_t control) {
  constexpr APFloat::roundingMode modes[] = {APFloat::rmNearestTiesToEven,
                                             APFloat::rmTowardNegative, APFloat::rmTowardPositive,
                                             APFloat::rmTowardZero};
  return modes[control & 4 ? 0 : control & 3];
}

/// One lane of VRNDSCALE: rounds to the number of fraction bits in the immediate's high half.
template <class Float>
APFloat roundScaled(const Operands &frame, size_t lane) {
  APFloat value(frame.in[0].get<Float>(lane));
  if (value.isNaN())
    return value.makeQuiet();
  auto control = frame.in[1].get<uint8_t>();
  APFloat scaled = scalbn(value, control >> 4, APFloat::rmNearestTiesToEven);
  if (scaled.isInfinity())
    return value;
  scaled.roundToIntegral(roundingOf(control));
  return scalbn(scaled, -(control >> 4), APFloat::rmNearestTiesToEven);
}

/// One lane of VSCALEF: a * 2^floor(b).
template <class Float>
APFloat scale(const Operands &frame, size_t lane) {
  auto exponent = frame.in[1].get<Float>(lane);
  APFloat a(frame.in[0].get<Float>(lane)), b(exponent);
  const llvm::fltSemantics &format = a.getSemantics();
  if (a.isNaN() && (a.isSignaling() || !b.isInfinity()))
    return a.makeQuiet();
  if (b.isNaN())
    return b.makeQuiet();
  if (b.isInfinity()) {
    if (b.isNegative() ? a.isInfinity() : a.isZero())
      return APFloat::getQNaN(format, /*Negative=*/true);
    bool negative = !a.isNaN() && a.isNegative();
    return b.isNegative() ? APFloat::getZero(format, negative) : APFloat::getInf(format, negative);
  }
  return scalbn(a, static_cast<int>(std::clamp<Float>(std::floor(exponent), -5000, 5000)),
                roundingOf(frame.in[4].get<uint32_t>()));
}

/// Operand 3 is a write mask, and operand 2 fills the lanes that it leaves out.
template <APFloat (*compute)(const Operands &, size_t)>
void masked(Operands &frame) {
  frame.out[0] = frame.in[2];
  for (size_t lane = 0; lane < frame.lanes; ++lane)
    if (frame.in[3].bit(lane))
      llvm::StoreIntToMemory(compute(frame, lane).bitcastToAPInt(),
                             frame.out[0].bytes + lane * frame.laneBytes, frame.laneBytes);
}

/// Adds the wrapping and the saturating form of an integer dot product, in all three widths.
template <class Lhs, class Rhs>
void addIntegerDots(InstructionTable &table, llvm::StringRef mnemonic, bool inFirstVnni) {
  for (int bits : {128, 256, 512}) {
    llvm::StringRef family = inFirstVnni ? "avx512" : bits == 512 ? "avx10" : "avx2";
    llvm::SmallVector<llvm::StringRef, 2> features = {inFirstVnni ? "avx512vnni" : "avx10.2"};
    if (bits < 512)
      features.push_back(inFirstVnni ? "avxvnni" : "avxvnniint8");
    table[formatText("llvm.x86.{0}.{1}.{2}", family, mnemonic, bits)] = {
        features, dotIntegers<Lhs, Rhs, false>};
    table[formatText("llvm.x86.{0}.{1}s.{2}", family, mnemonic, bits)] = {
        features, dotIntegers<Lhs, Rhs, true>};
  }
}

} // namespace

void addVectorInstructions(InstructionTable &table) {
  auto add = [&](llvm::StringRef name, std::initializer_list<const char *> widths,
                 llvm::StringRef feature, void (*execute)(Operands &)) {
    for (const char *width : widths)
      table[formatText("llvm.x86.{0}{1}", name, width)] = {{feature}, execute};
  };
  add("avx512bf16.dpbf16ps.", {"128", "256", "512"}, "avx512bf16", dotBf16);
  add("avx512bf16.cvtneps2bf16.", {"256", "512"}, "avx512bf16", narrowToBf16);
  addIntegerDots<uint8_t, int8_t>(table, "vpdpbusd", true);
  addIntegerDots<int16_t, int16_t>(table, "vpdpwssd", true);
  addIntegerDots<int8_t, int8_t>(table, "vpdpbssd", false);
  addIntegerDots<int8_t, uint8_t>(table, "vpdpbsud", false);
  addIntegerDots<uint8_t, uint8_t>(table, "vpdpbuud", false);

  add("vbcstnebf162ps", {"128", "256"}, "avxneconvert", loadWidened<fromBf16, 0, 0>);
  add("vbcstnesh2ps", {"128", "256"}, "avxneconvert", loadWidened<fromF16, 0, 0>);
  add("vcvtneebf162ps", {"128", "256"}, "avxneconvert", loadWidened<fromBf16, 0, 2>);
  add("vcvtneeph2ps", {"128", "256"}, "avxneconvert", loadWidened<fromF16, 0, 2>);
  add("vcvtneobf162ps", {"128", "256"}, "avxneconvert", loadWidened<fromBf16, 1, 2>);
  add("vcvtneoph2ps", {"128", "256"}, "avxneconvert", loadWidened<fromF16, 1, 2>);

  add("avx.dp.ps.", {"256"}, "avx", dotF32);
  add("avx.rsqrt.ps.", {"256"}, "avx", reciprocalRoot);
  add("avx512.mask.compress", {""}, "avx512vl", compress);
  add("avx512.mask.rndscale.ps.", {"128", "256", "512"}, "avx512vl", masked<roundScaled<float>>);
  add("avx512.mask.rndscale.pd.", {"128", "256", "512"}, "avx512vl", masked<roundScaled<double>>);
  add("avx512.mask.scalef.ps.", {"512"}, "avx512f", masked<scale<float>>);
  add("avx512.mask.scalef.pd.", {"512"}, "avx512f", masked<scale<double>>);
  add("avx512.vp2intersect.d.", {"128", "256", "512"}, "avx512vp2intersect", intersect<uint32_t>);
  add("avx512.vp2intersect.q.", {"128", "256", "512"}, "avx512vp2intersect", intersect<uint64_t>);
}

} // namespace tilescope::x86
