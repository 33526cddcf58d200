// What the tests of `profile` and `ladder` share.
#pragma once

#include "core/model/Machine.h"
#include "test/cli/Running.h"
#include "test/support/Cli.h"

#define NEEDS_AVX2() SKIP_UNLESS(Machine::host().has("avx2"), "needs AVX2")

namespace tilescope::test {

inline double real(const Json &number) { return std::stod(number.dump()); }

} // namespace tilescope::test
