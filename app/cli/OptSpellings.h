#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace tilescope {

/// The hidden option that lists the flags which were taken for passes.
constexpr const char *passFlagOption = "--taken-for-pass";

/// Rewrites a command line that may use `mlir-opt`'s spellings into the flags that `app` declares:
/// `F -cse -json` becomes `F --json --pipeline cse`.
llvm::Expected<std::vector<std::string>> respell(const CLI::App &app,
                                                 std::vector<std::string> arguments);

} // namespace tilescope
