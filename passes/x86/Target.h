#pragma once

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tilescope {

/// What the CPU passes need to know about the processor that they compile for.
struct CpuTarget {
  /// LLVM's name, never `native`.
  std::string name;
  /// The x86 features as LLVM spells them, such as `avx512bf16` or `amx-tile`. Empty elsewhere.
  llvm::StringSet<> features;
  int64_t vectorBits = 128;
  int64_t vectorRegisters = 16;
  /// Per core. Asked of the system for `native`, and typical sizes for a named CPU.
  int64_t l1Bytes = 32 << 10, l2Bytes = 512 << 10;

  /// `cpu` is `native`, `generic`, or one of LLVM's x86-64, AArch64 or RISC-V CPU names.
  static llvm::Expected<CpuTarget> named(llvm::StringRef cpu);

  bool has(llvm::StringRef feature) const { return features.contains(feature); }
  /// Whether it has `vdpbf16ps`.
  bool hasBf16Dot() const { return has("avx512bf16"); }
  /// Whether it has `vpdpbusd`, which multiplies unsigned by signed bytes.
  bool hasMixedInt8Dot() const { return has("avx512vnni") || has("avxvnni"); }
  /// Whether it has `vpmaddwd`, which multiplies pairs of i16. Two of them stand in for `vpdpbusd`.
  bool hasIntegerDot() const { return has(vectorBits == 512 ? "avx512bw" : "avx2"); }
  /// Whether `vpdpbssd` and `vpdpbuud` exist at the full vector width.
  bool hasSameSignInt8Dot() const { return has(vectorBits == 512 ? "avx10.2" : "avxvnniint8"); }
};

} // namespace tilescope
