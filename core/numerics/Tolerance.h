// How far a step's floats may lie from the input's.
#pragma once

#include "core/model/Verdict.h"

namespace tilescope {

/// 0 between two NaNs, and infinite between a number and what is not one.
double distance(double a, double b);

/// The median size of the finite elements that are not 0. A few huge ones do not move it.
double typicalSize(const Tensor &tensor);

/// For an output of the interpreter, which has a margin for each element.
Tolerance toleranceFromMargins(const NamedTensor &expected, double coarsestRounding,
                               const Workload &workload);

/// For an output of compiled code, from the types that feed it and the longest sum. `wide` is the
/// same output with every float an f64, or null.
Tolerance toleranceFromTypes(const NamedTensor &expected, const NamedTensor *wide,
                             const DataSet &data, const Workload &workload);

} // namespace tilescope
