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

/// Whether a run with `--backend qemu` was refused for want of a QEMU that can be trusted with it.
inline bool qemuDeclined(const Result &result) {
  return llvm::StringRef(result.out + result.err).contains("TILESCOPE_QEMU");
}

} // namespace tilescope::test
