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
  /// Whether each element has a margin of its own instead, of which `absolute` is the largest.
  bool perElement = false;
  /// The relative error of one rounding, from which "a little less accurate" is measured. It is 0
  /// where nothing beyond the tolerance counts as little.
  double unit = 0;

  bool exact() const { return relative == 0 && absolute == 0; }
  TILESCOPE_FIELDS(JSON_AS(relative, rtol), JSON_AS(absolute, atol),
                   NO_JSON(reason, unstable, perElement, unit))
};

/// Figures to use in place of the derived tolerance.
struct ToleranceChoice {
  std::optional<double> relative, absolute;

  bool given() const { return relative || absolute; }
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
  /// It differs by more, and is at least as near to the exact result as the input's is.
  MoreAccurate,
  /// The input does not pin down its value.
  Undefined,
  Wrong
};

/// One output, or the printed text, against the input's.
struct Comparison {
  std::string name;
  Tolerance tolerance;
  int64_t total = 0, wrong = 0, moreAccurate = 0, undefined = 0;
  /// How many of the wrong ones are only a little less accurate, or are special values.
  int64_t slight = 0;
  /// How many differ where rounding leaves too much room to judge them.
  int64_t swamped = 0;
  double largestError = 0;
  std::optional<Mismatch> first, worst;
  /// Why they cannot be compared element by element, or empty.
  std::string misfit;
  /// For each element of an output. Verdicts of a check leave it empty.
  std::vector<ElementVerdict> elements;
  TILESCOPE_FIELDS(name, JSON_INLINE(tolerance), JSON_AS(total, elements), wrong, moreAccurate,
                   undefined, largestError, first, worst,
                   NO_JSON(slight, swamped, misfit, elements))
};

/// In rising order of severity.
enum class VerdictKind : uint8_t {
  Same,
  NotRun,
  /// It agrees on ordinary data but not on special or extreme values, or is a little less accurate.
  Edge,
  Wrong
};

inline llvm::StringRef verdictName(VerdictKind kind) {
  return std::array{"same", "not-run", "edge", "wrong"}[static_cast<size_t>(kind)];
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
  /// The function and the vector length that it speaks of, where a check tries several.
  std::string entry;
  uint32_t svlBits = 0;
  /// On how many data sets it rests.
  uint32_t dataSets = 0;
  /// The branches and functions of the step that no data set reached.
  std::vector<OpPlace> neverRan;

  bool differs() const { return kind >= VerdictKind::Edge; }
  TILESCOPE_FIELDS(wrong, reason, backend, JSON_AS(comparisons, outputs), hazards, dataSets,
                   neverRan, NO_JSON(step, kind, sameIrAs, entry, svlBits))
};

/// The data on which a function of a step fails.
struct FailingData {
  std::string entry;
  uint32_t svlBits = 0;
  DataSet data;
  TILESCOPE_FIELDS(entry, svlBits, data)
};

/// The op at which a step's results depart from the input's.
struct Cause {
  uint32_t step = 0;
  OpPlace place;
  /// Completes "the op ...": `is the first whose values depart from those before`.
  std::string role;
  TILESCOPE_FIELDS(step, JSON_INLINE(place), role)
};

/// What the input's results come from.
enum class ReferenceKind : uint8_t { Interpreter, Compiled };

/// What a check did with one function.
struct Evidence {
  std::string function;
  /// Why it was left out, or empty.
  std::string problem;
  uint32_t dataSets = 0;
  ReferenceKind reference = ReferenceKind::Interpreter;
  /// Why the reference is compiled code, or which ops it takes from their stock lowering.
  std::string restsOn;
  std::vector<OpPlace> neverRan;
  /// The outputs that hold one value on all the data.
  std::vector<std::string> constantOutputs;
  TILESCOPE_FIELDS(JSON_AS(function, name), problem, dataSets, reference, restsOn, neverRan,
                   constantOutputs)
};

} // namespace tilescope
