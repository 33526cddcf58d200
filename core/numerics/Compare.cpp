#include "core/numerics/Compare.h"

#include "core/base/Error.h"
#include "core/numerics/Tolerance.h"

#include "llvm/Support/Format.h"

#include <cmath>

namespace tilescope {
namespace {

/// "A little less accurate" is up to this many tolerances, and up to this share of the value.
constexpr double littleTolerances = 64, littleShare = 0.05;
/// How many times the input's tolerance a step's own rounding errors may take.
constexpr double ownErrors = 16;
/// A tolerance of more than this share of a value tells nothing about it.
constexpr double swampingShare = 0.25;

enum class Grade { Equal, Close, MoreAccurate, Undefined, Swamped, Slight, Wrong };

bool equalAt(const Tensor &a, const Tensor &b, int64_t offset) {
  if (a.type == b.type && !isFloat(a.type))
    return a.bitsAt(offset) == b.bitsAt(offset);
  return distance(a.at(offset), b.at(offset)) == 0;
}

Certainty certaintyAt(const NamedTensor &output, int64_t offset) {
  return output.certainties.empty() ? Certainty::Sure : output.certainties[offset];
}

class Grader {
public:
  Grader(const Versions &versions, const Tolerance &tolerance)
      : of(versions), tolerance(tolerance) {}

  Grade grade(int64_t offset) {
    const Tensor &expected = of.expected.tensor, &actual = of.actual.tensor;
    Certainty promised = certaintyAt(of.expected, offset), given = certaintyAt(of.actual, offset);
    if (promised >= Certainty::Undefined || changesFromRunToRun(offset))
      return Grade::Undefined;
    bool equal = equalAt(expected, actual, offset);
    if (promised == Certainty::Unstable)
      return equal ? Grade::Equal : Grade::Swamped;
    // An integer may be made of undefined bits that are all masked away, so its value decides.
    if (given == Certainty::Poison || (given == Certainty::Undefined && isFloat(actual.type)))
      return Grade::Wrong;
    if (equal)
      return changesSignOfZero(offset) ? Grade::Slight : Grade::Equal;
    if (isFloat(expected.type) || !tolerance.exact())
      return gradeNumber(offset);
    return of.exact && equalAt(actual, of.exact->tensor, offset) ? Grade::MoreAccurate
                                                                 : Grade::Wrong;
  }

  /// Whether the last grade was given for the results in exact arithmetic.
  bool byExactResults = false;

private:
  double marginAt(int64_t offset) const {
    if (tolerance.perElement)
      return of.expected.margins[offset];
    return tolerance.absolute + tolerance.relative * std::abs(of.expected.tensor.at(offset));
  }

  double sizeAt(int64_t offset) {
    if (!typical)
      typical = typicalSize(of.expected.tensor);
    return std::max(*typical, std::abs(of.expected.tensor.at(offset)));
  }

  bool changesFromRunToRun(int64_t offset) const {
    if (!of.repeated || equalAt(of.expected.tensor, of.repeated->tensor, offset))
      return false;
    double change = distance(of.expected.tensor.at(offset), of.repeated->tensor.at(offset));
    return !std::isfinite(change) || !(change <= marginAt(offset)) || tolerance.exact();
  }

  bool changesSignOfZero(int64_t offset) const {
    double expected = of.expected.tensor.at(offset);
    return expected == 0 && tolerance.perElement && marginAt(offset) == 0 &&
           certaintyAt(of.expected, offset) == Certainty::Sure &&
           std::signbit(expected) != std::signbit(of.actual.tensor.at(offset));
  }

  Grade beyond(double error, double margin, int64_t offset) {
    if (tolerance.unit == 0)
      return Grade::Wrong;
    // A step may round far more often than the input, as a polynomial does in place of a sine.
    if (of.ideal && !of.ideal->margins.empty() && !of.stepIsCoarser)
      margin = std::max<double>(margin, of.ideal->margins[offset]);
    double size = sizeAt(offset);
    bool little = error <= littleTolerances * std::max(margin, 4 * tolerance.unit * size) &&
                  error <= littleShare * size;
    return little ? Grade::Slight : Grade::Wrong;
  }

  /// How far the step is from the input once rounding is taken out of both, where that is known.
  std::optional<double> idealError(int64_t offset) const {
    if (!of.exact || !of.ideal || of.exact->margins.empty() ||
        certaintyAt(*of.exact, offset) >= Certainty::Unstable)
      return std::nullopt;
    return distance(of.ideal->tensor.at(offset), of.exact->tensor.at(offset));
  }

  /// A long sum in a narrow type has a margin that would hide a missing term. Exact arithmetic
  /// shows it.
  Grade confirmed(Grade grade, int64_t offset) {
    std::optional<double> error = idealError(offset);
    double margin = error ? of.exact->margins[offset] : 0;
    bool hidden = error && std::isfinite(*error) && *error > margin + 1e-6 * sizeAt(offset) &&
                  distance(of.actual.tensor.at(offset), of.expected.tensor.at(offset)) > margin;
    byExactResults = hidden;
    if (hidden)
      return beyond(*error, margin, offset);
    bool vague =
        tolerance.perElement && !error && marginAt(offset) > swampingShare * sizeAt(offset);
    return vague ? Grade::Swamped : grade;
  }

  Grade gradeNumber(int64_t offset) {
    double expected = of.expected.tensor.at(offset), actual = of.actual.tensor.at(offset);
    double margin = marginAt(offset), error = distance(actual, expected);
    if (std::isfinite(error) && error <= margin)
      return confirmed(Grade::Close, offset);
    double exact = of.exact ? of.exact->tensor.at(offset) : NAN;
    double ownError = distance(expected, exact), stepError = distance(actual, exact);
    if (std::isfinite(ownError) && std::isfinite(stepError)) {
      if (stepError <= margin + ownError)
        return confirmed(Grade::MoreAccurate, offset);
      std::optional<double> ideal = idealError(offset);
      if (ideal && *ideal <= margin && !of.stepIsCoarser &&
          stepError <= ownErrors * (margin + ownError))
        return Grade::Close;
    }
    if (std::isfinite(expected))
      return beyond(error, margin, offset);
    // The input overflows, and a step that computes in a wider type need not.
    if (std::isfinite(exact) && stepError <= littleShare * std::abs(exact))
      return Grade::MoreAccurate;
    if (std::isfinite(exact) && !tolerance.perElement)
      return Grade::Swamped;
    return tolerance.unit == 0 ? Grade::Wrong : Grade::Slight;
  }

  const Versions &of;
  const Tolerance &tolerance;
  std::optional<double> typical;
};

Mismatch mismatchAt(const Versions &versions, int64_t offset, bool byExactResults) {
  Mismatch mismatch{versions.expected.tensor.indicesOf(offset),
                    versions.expected.tensor.textAt(offset), versions.actual.tensor.textAt(offset)};
  if (Certainty given = certaintyAt(versions.actual, offset); given >= Certainty::Undefined)
    mismatch.actual = given == Certainty::Poison ? "poison" : "an undefined value";
  if (byExactResults) {
    auto text = [&](const NamedTensor *output) {
      return llvm::format("%.6g", output->tensor.at(offset));
    };
    mismatch.expected = formatText("{0} in exact arithmetic", text(versions.exact));
    mismatch.actual = formatText("{0}", text(versions.ideal));
  }
  return mismatch;
}

bool allSure(const NamedTensor &output) {
  return llvm::all_of(output.certainties,
                      [](Certainty each) { return each < Certainty::Undefined; });
}

} // namespace

Comparison compareTensors(Versions versions, const Tolerance &tolerance) {
  const Tensor &expected = versions.expected.tensor, &actual = versions.actual.tensor;
  Comparison result{
      .name = versions.expected.name, .tolerance = tolerance, .total = expected.size()};
  if (expected.shape != actual.shape) {
    result.wrong = std::max<int64_t>(result.total, 1);
    result.misfit = formatText("expected {0}, got {1}", expected.typeText(), actual.typeText());
    return result;
  }
  for (const NamedTensor **other : {&versions.exact, &versions.ideal, &versions.repeated})
    if (*other && (*other)->tensor.shape != expected.shape)
      *other = nullptr;
  result.elements.resize(result.total, ElementVerdict::Equal);
  if (expected == actual && allSure(versions.expected) && allSure(versions.actual) &&
      (!versions.repeated || versions.repeated->tensor == expected))
    return result;

  using enum ElementVerdict;
  constexpr std::array shown{Equal, Close, MoreAccurate, Undefined, Undefined, Wrong, Wrong};
  Grader grader(versions, tolerance);
  std::pair worst(Grade::Equal, -1.0);
  for (auto [offset, verdict] : llvm::enumerate(result.elements)) {
    grader.byExactResults = false;
    Grade grade = grader.grade(offset);
    verdict = shown[static_cast<size_t>(grade)];
    result.moreAccurate += grade == Grade::MoreAccurate;
    result.undefined += grade == Grade::Undefined;
    result.swamped += grade == Grade::Swamped;
    result.slight += grade == Grade::Slight;
    if (verdict == Equal || verdict == Undefined)
      continue;
    double error = distance(actual.at(offset), expected.at(offset));
    result.largestError = std::max(result.largestError, error);
    if (verdict != Wrong)
      continue;
    ++result.wrong;
    if (grade > worst.first)
      result.first = mismatchAt(versions, offset, grader.byExactResults);
    if (std::pair(grade, error) > worst) {
      worst = {grade, error};
      result.worst = mismatchAt(versions, offset, grader.byExactResults);
    }
  }
  return result;
}

std::string describe(const Tolerance &tolerance) {
  if (tolerance.exact())
    return formatText("exact ({0})", tolerance.reason);
  if (tolerance.perElement)
    return formatText("within up to {0} ({1})", llvm::format("%.2g", tolerance.absolute),
                      tolerance.reason);
  return formatText("within {0} + {1} x |expected| ({2})", llvm::format("%.2g", tolerance.absolute),
                    llvm::format("%.2g", tolerance.relative), tolerance.reason);
}

std::string describe(const Hazard &hazard) {
  return hazard.line ? formatText("line {0}: {1}", hazard.line, hazard.message) : hazard.message;
}

std::string describe(const OpPlace &place) {
  if (place.line)
    return formatText("{0} (line {1})", place.op, place.line);
  return place.printedLine ? formatText("{0} (printed line {1})", place.op, place.printedLine)
                           : place.op;
}

} // namespace tilescope
