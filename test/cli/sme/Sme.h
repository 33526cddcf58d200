// What the SME tests share.
#pragma once

#include "test/cli/Running.h"

namespace tilescope::test {

/// Checks that `check` ran every step and found each right.
inline void checkEveryStepRight(const Result &result) {
  INFO(result.out << result.err);
  CHECK(result.status == 0);
  CHECK(!llvm::StringRef(result.out).contains("not-run"));
}

/// Whether a run with `--backend qemu` was refused because no QEMU is installed, or because QEMU
/// started and then lacked or miscomputed an instruction. Any other failure is ours.
inline bool qemuDeclined(const Result &result) {
  llvm::StringRef error = result.err;
  if (result.status <= 0)
    return false;
  if (error.contains("install qemu-user"))
    return findProgram("qemu-aarch64").empty();
  return error.contains("wrong in a known-answer test") || error.contains(", which is part of ");
}

} // namespace tilescope::test
