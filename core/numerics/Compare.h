// Judges what a step computes against what the input computes.
#pragma once

#include "core/model/Verdict.h"

namespace tilescope {

/// The input's runs. The last two are needed only to clear a difference.
struct Reference {
  Execution plain;
  /// With every float widened to f64.
  std::optional<Execution> wide;
  /// With other contents in fresh memory. What differs from `plain` is undefined.
  std::optional<Execution> repeated;
};

/// NaN equals NaN, and an infinity equals only itself. `wide` and `repeated` may be null.
Comparison compareTensors(const Tensor &expected, const Tensor &actual, const Tolerance &tolerance,
                          const Tensor *wide = nullptr, const Tensor *repeated = nullptr);

/// Compares outputs and printed text. `reference.plain` must have finished.
Verdict judge(const Execution &actual, const Reference &reference, const Experiment &experiment,
              const ToleranceChoice &choice);

/// Whether a run's outputs or printed text hold a NaN, as those read from unwritten memory do.
bool holdsNan(const Execution &execution);

/// "exact (whole numbers)", "within 0.002 + 1e-05 x |expected| (f32, sums of 64)".
std::string describe(const Tolerance &tolerance);
/// "line 12: two subgroups write one address".
std::string describe(const Hazard &hazard);

} // namespace tilescope
