#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tilescope {

/// A CPU: what passes size their kernels for, what LLVM compiles for, and what a run can use.
struct Machine {
  std::string triple;
  /// LLVM's name, never `native`.
  std::string name;
  /// What LLVM is told beyond the name, as in `+sve,-avx`.
  std::string featureFlags;
  /// What the user is told in place of the name, where that says too little.
  std::string title;
  /// Whether it has each feature, by LLVM's names. Of named CPUs, only those of x86 list any.
  llvm::StringMap<bool> features;
  int64_t vectorBits = 128, vectorRegisters = 16;
  /// Per core. Asked of the system for the host, and typical sizes for a named CPU.
  int64_t l1Bytes = 32 << 10, l2Bytes = 512 << 10;

  /// This computer, with just the features that it reports.
  static const Machine &host();
  /// `cpu` is `native`, `generic`, or one of LLVM's x86-64, AArch64 or RISC-V CPU names.
  static llvm::Expected<Machine> named(llvm::StringRef cpu);

  bool has(llvm::StringRef feature) const { return features.lookup(feature); }
};

} // namespace tilescope
