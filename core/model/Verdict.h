// How a step's results compare with the input's.
#pragma once

#include "core/model/Execution.h"
#include "core/model/StepRef.h"

namespace tilescope {

/// A value passes within `absolute + relative * |expected|` of the expected one.
struct Tolerance {
  double relative = 0, absolute = 0;
  /// Where the figures come from.
  std::string reason;
  /// How many of the input's own values are so far from its result in f64 that no tolerance
  /// can allow for it.
  int64_t unstable = 0;

  bool exact() const { return relative == 0 && absolute == 0; }
  TILESCOPE_FIELDS(JSON_AS(relative, rtol), JSON_AS(absolute, atol), NO_JSON(reason, unstable))
};

/// Figures to use in place of those that the types and the reduction length give.
struct ToleranceChoice {
  std::optional<double> relative, absolute;
  TILESCOPE_FIELDS(relative, absolute)
};

struct Mismatch {
  std::vector<int64_t> indices;
  std::string expected, actual;
  TILESCOPE_FIELDS(JSON_AS(indices, at), expected, actual)
};

enum class ElementVerdict : uint8_t {
  Equal,
  /// It differs, within the tolerance.
  Close,
  /// It differs by more, and is at least as near to the result in f64 as the input's is.
  MoreAccurate,
  /// The input's own value changes from run to run.
  Undefined,
  Wrong
};

/// One output, or the printed text, against the input's.
struct Comparison {
  std::string name;
  Tolerance tolerance;
  int64_t total = 0, wrong = 0, moreAccurate = 0, undefined = 0;
  double largestError = 0;
  std::optional<Mismatch> first, worst;
  /// Why they cannot be compared element by element, or empty.
  std::string misfit;
  /// For each element of an output. Verdicts of a check leave it empty.
  std::vector<ElementVerdict> elements;
  TILESCOPE_FIELDS(name, JSON_INLINE(tolerance), JSON_AS(total, elements), wrong, moreAccurate,
                   undefined, largestError, first, worst, NO_JSON(misfit, elements))
};

/// In rising order of severity.
enum class VerdictKind : uint8_t { Same, NotRun, Wrong };

inline llvm::StringRef verdictName(VerdictKind kind) {
  return kind == VerdictKind::Same ? "same" : kind == VerdictKind::Wrong ? "wrong" : "not-run";
}

struct Verdict {
  StepRef step;
  VerdictKind kind = VerdictKind::NotRun;
  /// How many elements and printed values are wrong.
  int64_t wrong = 0;
  std::string reason;
  BackendId backend;
  /// The outputs in order, then the printed text where there is any.
  std::vector<Comparison> comparisons;
  std::vector<Hazard> hazards;
  /// The earlier step that has the same IR, and was run in its place.
  std::optional<uint32_t> sameIrAs;
  /// What it was run with, where a check tries several entries or vector lengths.
  std::string entry;
  uint32_t svlBits = 0;
  TILESCOPE_FIELDS(wrong, reason, backend, JSON_AS(comparisons, outputs), hazards,
                   NO_JSON(step, kind, sameIrAs, entry, svlBits))
};

} // namespace tilescope
