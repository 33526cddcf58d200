#pragma once

#include "test/support/Cli.h"

namespace tilescope::test {

/// A schedule whose results are wrong on negative data alone.
inline std::string paddedRowMaximum() {
  std::string text = readFile(sourcePath("test/cases/sweep/row-maximum.mlir"));
  return text.replace(text.find("[1, 1]"), 6, "[32, 128]");
}

} // namespace tilescope::test
