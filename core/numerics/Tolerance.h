// How far a step's floats may lie from the input's.
#pragma once

#include "core/model/Verdict.h"

namespace tilescope {

/// 0 from NaN to NaN, and infinite between an infinity or NaN and anything else.
double distance(double a, double b);

bool within(double actual, double expected, const Tolerance &tolerance);

/// The tolerance for an output of which `expected` is the input's version. `wide` is the same
/// computed in f64, or null.
Tolerance toleranceFor(const Tensor &expected, const Tensor *wide, const Experiment &experiment,
                       const ToleranceChoice &choice);

} // namespace tilescope
