#pragma once

#include "core/model/Tensor.h"

namespace tilescope {

/// Billions of operations a second that one core of this computer reaches on registers alone, with
/// its widest vector multiply-add for operands of `type`. 0 where there is no loop for this CPU.
/// The first call for a type measures for about 30 ms.
double peakGflops(ElementType type);

/// The cycles that this core makes in a second. It measures for about a millisecond.
double clockHertz();

} // namespace tilescope
