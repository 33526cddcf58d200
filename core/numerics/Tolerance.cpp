#include "core/numerics/Tolerance.h"

#include "core/base/Error.h"

#include "llvm/ADT/Sequence.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tilescope {
namespace {

/// Keeps a long sum in a narrow type, or a touchy program, from passing anything at all.
constexpr double loosest = 0.1;

bool wholeUpTo(const Tensor &tensor, double limit) {
  for (int64_t offset = 0; isFloat(tensor.type) && offset < tensor.size(); ++offset)
    if (double value = tensor.at(offset); !(std::abs(value) <= limit) || value != std::trunc(value))
      return false;
  return true;
}

/// Leaves out what is not finite in `wide`.
int64_t countDifferences(const Tensor &expected, const Tensor &wide) {
  return llvm::count_if(llvm::seq(expected.size()), [&](int64_t offset) {
    return std::isfinite(wide.at(offset)) && expected.at(offset) != wide.at(offset);
  });
}

/// The median size of the finite elements that are not 0. A few huge ones do not move it.
double typicalSize(const Tensor &tensor) {
  std::vector<double> sizes;
  for (int64_t offset = 0; offset < tensor.size(); ++offset)
    if (double value = tensor.at(offset); std::isfinite(value) && value != 0)
      sizes.push_back(std::abs(value));
  if (sizes.empty())
    return 0;
  std::ranges::nth_element(sizes, sizes.begin() + sizes.size() / 2);
  return sizes[sizes.size() / 2];
}

/// A chain of layers can magnify rounding errors far beyond the `predicted` ones of one sum. The
/// input's own distance from its result in f64 shows by how much.
void allowForMagnifiedErrors(Tolerance &tolerance, double predicted, const Tensor &expected,
                             const Tensor &wide) {
  // Another order of operations draws its errors anew, and the largest of them varies this much.
  constexpr double luck = 8;
  double typical = tolerance.absolute / tolerance.relative, needed = 0;
  for (int64_t offset = 0; offset < expected.size(); ++offset) {
    double truth = wide.at(offset);
    double error = distance(expected.at(offset), truth) / (typical + std::abs(truth));
    if (luck * error <= loosest)
      needed = std::max(needed, luck * error);
    else
      tolerance.unstable += std::isfinite(truth) && error > predicted;
  }
  if (needed > tolerance.relative)
    tolerance = {needed, needed * typical,
                 tolerance.reason + ", widened to fit the input's own errors", tolerance.unstable};
}

Tolerance floatTolerance(const Tensor &expected, const Tensor *wide, const Experiment &experiment) {
  const Workload &workload = experiment.workload;
  ElementType narrowest = workload.narrowestFloat.value_or(expected.type);
  if (roundingError(expected.type) > roundingError(narrowest))
    narrowest = expected.type;
  double rounding = roundingError(narrowest);
  auto whole = [&](const Tensor &input) { return wholeUpTo(input, 0.5 / rounding); };
  // Whole numbers at both ends say nothing of those in between.
  bool rounded = wide && countDifferences(expected, *wide) > 0;
  if (!workload.makesFractions && !rounded && whole(expected) &&
      llvm::all_of(experiment.inputs, whole))
    return {0, 0, formatText("whole numbers that {0} holds", typeName(narrowest))};

  // Rounding errors add up like a random walk, and follow the size of the partial sums rather than
  // that of the result.
  double summed = 4 * roundingError(workload.narrowestSum.value_or(ElementType::F64)) *
                  std::sqrt(workload.reductionLength);
  double relative = std::min(4 * rounding + summed, std::max(loosest, 2 * rounding));
  std::string reason = typeName(narrowest).str();
  if (workload.reductionLength > 1)
    reason += formatText(", sums of {0}", workload.reductionLength);
  Tolerance tolerance{relative, relative * typicalSize(expected), reason};
  if (wide)
    allowForMagnifiedErrors(tolerance, 4 * rounding + summed, expected, *wide);
  return tolerance;
}

} // namespace

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b)
                                              : std::numeric_limits<double>::infinity();
}

bool within(double actual, double expected, const Tolerance &tolerance) {
  double error = distance(actual, expected);
  return error == 0 || (std::isfinite(error) &&
                        error <= tolerance.absolute + tolerance.relative * std::abs(expected));
}

Tolerance toleranceFor(const Tensor &expected, const Tensor *wide, const Experiment &experiment,
                       const ToleranceChoice &choice) {
  if (choice.relative || choice.absolute)
    return {choice.relative.value_or(0), choice.absolute.value_or(0), "as given"};
  if (wide && wide->shape != expected.shape)
    wide = nullptr;
  if (isFloat(expected.type))
    return floatTolerance(expected, wide, experiment);
  // An integer that is picked or rounded from floats jumps where they differ at all.
  return {0, 0, "integers", wide ? countDifferences(expected, *wide) : 0};
}

} // namespace tilescope
