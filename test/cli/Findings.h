// Programs for the tests of findings.
#pragma once

#include "test/cli/Running.h"

namespace tilescope::test {

/// A function of two vectors whose line 2 is `%r = OP`.
inline std::string binarySource(llvm::StringRef op) {
  return formatText(R"(func.func @f(%a: tensor<5xf32>, %b: tensor<5xf32>) -> tensor<5xf32> {{
  %r = {0} : tensor<5xf32>
  return %r : tensor<5xf32>
}
)",
                    op);
}

inline const std::string difference = binarySource("arith.subf %a, %b"),
                         swapped = binarySource("arith.subf %b, %a");
/// These two differ only where there is a NaN.
inline const std::string maximum = binarySource("arith.maximumf %a, %b"),
                         maximumNumber = binarySource("arith.maxnumf %a, %b");

/// A log of one pass, after which the function never returns.
inline const char *const endlessLog = R"(// -----// IR Dump Before CSE (cse) //----- //
module {
  func.func @f(%a: i32) -> i32 {
    return %a : i32
  }
}

// -----// IR Dump After CSE (cse) //----- //
module {
  func.func @f(%a: i32) -> i32 {
    cf.br ^bb1
  ^bb1:
    cf.br ^bb1
  }
}
)";

} // namespace tilescope::test
