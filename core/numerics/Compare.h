// Judges the elements of one output against the input's.
#pragma once

#include "core/model/Verdict.h"

namespace tilescope {

/// One output, as several runs have it. All but the first two are needed only to clear or to
/// confirm a difference, and may be null.
struct Versions {
  const NamedTensor &expected, &actual;
  /// The input's in exact arithmetic, or with every float widened to f64.
  const NamedTensor *exact = nullptr;
  /// The step's with no rounding at all.
  const NamedTensor *ideal = nullptr;
  /// The input's with other contents in fresh memory. What differs from `expected` is undefined.
  const NamedTensor *repeated = nullptr;
  /// Whether the step computes in a narrower type than the input, whose errors are then no excuse.
  bool stepIsCoarser = false;
};

/// NaN equals NaN, and an infinity equals only itself.
Comparison compareTensors(Versions versions, const Tolerance &tolerance);

/// "exact (whole numbers)", "within 0.002 + 1e-05 x |expected| (f32, sums of 64)".
std::string describe(const Tolerance &tolerance);
/// "line 12: two subgroups write one address".
std::string describe(const Hazard &hazard);
/// "arith.addf (line 12)".
std::string describe(const OpPlace &place);

} // namespace tilescope
