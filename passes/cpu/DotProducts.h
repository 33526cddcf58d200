#pragma once

#include "core/model/Machine.h"

namespace tilescope {

/// Whether `cpu` has `vdpbf16ps`.
inline bool hasBf16Dot(const Machine &cpu) { return cpu.has("avx512bf16"); }
/// Whether it has `vpdpbusd`, which multiplies unsigned by signed bytes.
inline bool hasMixedInt8Dot(const Machine &cpu) {
  return cpu.has("avx512vnni") || cpu.has("avxvnni");
}
/// Whether it has `vpmaddwd`, which multiplies pairs of i16. Two of them stand in for `vpdpbusd`.
inline bool hasIntegerDot(const Machine &cpu) {
  return cpu.has(cpu.vectorBits == 512 ? "avx512bw" : "avx2");
}
/// Whether `vpdpbssd` and `vpdpbuud` exist at the full vector width.
inline bool hasSameSignInt8Dot(const Machine &cpu) {
  return cpu.has(cpu.vectorBits == 512 ? "avx10.2" : "avxvnniint8");
}

} // namespace tilescope
