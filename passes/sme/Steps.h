#pragma once

#include "passes/cpu/Lowering.h"

namespace tilescope::sme {

/// From outer products on memrefs, or any later level, to SME's intrinsics in plain blocks.
Steps tileSteps();

} // namespace tilescope::sme
