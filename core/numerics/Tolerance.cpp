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

Tolerance floatTolerance(const Tensor &expected, const Tensor *wide, const DataSet &data,
                         const Workload &feeding) {
  ElementType narrowest = feeding.narrowestFloat.value_or(expected.type);
  if (roundingError(expected.type) > roundingError(narrowest))
    narrowest = expected.type;
  double rounding = roundingError(narrowest);
  auto whole = [&](const Tensor &input) { return wholeUpTo(input, 0.5 / rounding); };
  // Whole numbers at both ends say nothing of those in between.
  bool rounded = wide && countDifferences(expected, *wide) > 0;
  if (!feeding.makesFractions && !rounded && whole(expected) && llvm::all_of(data.inputs, whole))
    return {.reason = formatText("whole numbers that {0} holds", typeName(narrowest)),
            .unit = rounding};

  // Rounding errors add up like a random walk, and follow the size of the partial sums rather than
  // that of the result.
  double summed = 4 * roundingError(feeding.narrowestSum.value_or(ElementType::F64)) *
                  std::sqrt(feeding.reductionLength);
  double relative = std::min(4 * rounding + summed, std::max(loosest, 2 * rounding));
  std::string reason = typeName(narrowest).str();
  if (feeding.reductionLength > 1)
    reason += formatText(", sums of {0}", feeding.reductionLength);
  Tolerance tolerance{relative, relative * typicalSize(expected), reason};
  if (wide)
    allowForMagnifiedErrors(tolerance, 4 * rounding + summed, expected, *wide);
  tolerance.unit = rounding;
  return tolerance;
}

} // namespace

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b)))
    return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b)
                                              : std::numeric_limits<double>::infinity();
}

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

Tolerance toleranceFromMargins(const NamedTensor &expected, double coarsestRounding,
                               const Workload &workload) {
  if (!isFloat(expected.tensor.type))
    return {0, 0, "integers"};
  for (const ResultRounding &result : workload.results)
    if (result.name == expected.name && result.narrowestFloat)
      coarsestRounding = std::min(coarsestRounding, roundingError(*result.narrowestFloat));
  double largest = expected.margins.empty() ? 0 : *llvm::max_element(expected.margins);
  return {.absolute = largest,
          .reason =
              largest == 0 ? "nothing is rounded" : "for each element, from the ops that feed it",
          .perElement = true,
          .unit = std::max(coarsestRounding, roundingError(expected.tensor.type))};
}

Tolerance toleranceFromTypes(const NamedTensor &output, const NamedTensor *wideOutput,
                             const DataSet &data, const Workload &workload) {
  const Tensor &expected = output.tensor;
  const Tensor *wide =
      wideOutput && wideOutput->tensor.shape == expected.shape ? &wideOutput->tensor : nullptr;
  // An integer that is picked or rounded from floats jumps where they differ at all.
  if (!isFloat(expected.type))
    return {0, 0, "integers", wide ? countDifferences(expected, *wide) : 0};
  Workload feeding = workload;
  for (const ResultRounding &result : workload.results)
    if (result.name == output.name)
      std::tie(feeding.narrowestFloat, feeding.narrowestSum) =
          std::pair(result.narrowestFloat, result.narrowestSum);
  return floatTolerance(expected, wide, data, feeding);
}

} // namespace tilescope
