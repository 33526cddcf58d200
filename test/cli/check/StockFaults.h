// What the tests of the faults of stock passes share.
#pragma once

#include "test/cli/check/Checking.h"

namespace tilescope::test {

inline void checkIsRightEverywhere(const std::string &source) {
  INFO(source);
  for (const char *preset : {"host", "sme"}) {
    Result result = onSource("check", source, {"-p", preset});
    INFO(preset << "\n" << result.out << result.err);
    CHECK(result.status == 0);
    CHECK_FALSE(llvm::StringRef(result.err).contains("left unlowered"));
  }
  std::string other = "func.func private @other() -> i32 { %k = arith.constant 41 : i32 "
                      "return %k : i32 }\n";
  Result plain = checkChange(other + source, "41", "42", {"--backend", "native"});
  INFO(jsonAt(plain, "steps/1/reason"));
  CHECK(jsonAt(plain, "reference") == "interpreter");
  CHECK(jsonAt(plain, "steps/1/verdict") == "same");
}

/// A function of its own name, whose `body` makes `%r`, if it has a result.
inline std::string function(llvm::StringRef arguments, llvm::StringRef result,
                            llvm::StringRef body) {
  static int count = 0;
  return formatText("func.func @f{0}({1}) -> ({2}) {{\n  %c0 = arith.constant 0 : index\n"
                    "  %c1 = arith.constant 1 : index\n  {3}\n  return {4}\n}\n",
                    count++, arguments, result, body, result.empty() ? "" : "%r : " + result.str());
}

} // namespace tilescope::test
