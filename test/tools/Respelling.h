// The tests are written in MLIR 22's names. Where they run on MLIR 23, what they hand to a program
// is respelled, and so is what comes back. Otherwise these change nothing.
#pragma once

#include <string>

namespace tilescope::test {

/// The MLIR that the tests run on: 22 or 23.
int engineVersion();

std::string inEnginesNames(const std::string &text);
std::string inTestsNames(const std::string &text);

} // namespace tilescope::test
