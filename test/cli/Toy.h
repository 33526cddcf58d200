// The programs that have the target in test/toy as well as the product's own.
#pragma once

#include "core/base/Installation.h"

namespace tilescope::test {

inline std::string toyProgram() { return programPath("../test/toy/bin/tilescope"); }

/// Line 4 takes wires of 5 and wants wires of 3.
constexpr const char *toySource = R"(func.func @f() -> vector<15xf32> {
  %a = "toy.beads"() {width = 5} : () -> vector<15xf32>
  %b = "toy.beads"(%a) {width = 5} : (vector<15xf32>) -> vector<15xf32>
  %c = "toy.beads"(%b) {width = 3} : (vector<15xf32>) -> vector<15xf32>
  return %c : vector<15xf32>
}
)";

} // namespace tilescope::test
