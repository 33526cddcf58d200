#include "core/engine/check/Threshold.h"

#include "core/engine/check/Interpreting.h"

#include "llvm/Support/Format.h"

namespace tilescope {
namespace {

/// Tries ordinary data in which one argument holds one value throughout.
class Prober {
public:
  Prober(const Subject &subject, const DataSet &ordinary, reference::Interpreter &input,
         reference::Interpreter &step)
      : subject(subject), ordinary(ordinary), input(input), step(step) {}

  /// What the step gives where it differs.
  std::optional<std::string> failure(size_t argument, double value) {
    constexpr int64_t fuel = 30'000'000;
    Expectation expectation{ordinary};
    Tensor &tensor = expectation.data.inputs[argument];
    for (int64_t offset = 0; offset < tensor.size(); ++offset)
      tensor.set(offset, value);
    expectation.plain = input.run(expectation.data, fuel);
    if (!expectation.plain.finished())
      return std::nullopt;
    Verdict verdict = judge(step.run(expectation.data, fuel), nullptr, expectation,
                            subject.setup.experiment.workload, subject.tolerance);
    if (!verdict.differs())
      return std::nullopt;
    for (const Comparison &comparison : verdict.comparisons)
      if (comparison.first && comparison.first->actual == "nan")
        return "NaN";
      else if (comparison.first && llvm::StringRef(comparison.first->actual).ends_with("inf"))
        return "infinite";
    return verdict.comparisons.empty() ? "undefined" : "different";
  }

  /// Halves the way from a value that passes to one that fails.
  std::string boundary(size_t argument, double failing, llvm::StringRef whose) {
    bool whole = !isFloat(ordinary.inputs[argument].type);
    double passing = std::copysign(1, failing);
    std::optional<std::string> symptom = failure(argument, failing);
    if (!symptom || failure(argument, passing))
      return "";
    bool isLimit = whole && !failure(argument, failing * (1 - 1e-9) - std::copysign(1, failing));
    if (!std::isfinite(failing) || failing == 0 || isLimit)
      return formatText("{0} {1}at {2}", *symptom, whose,
                        llvm::format(whole ? "%.0f" : "%g", failing));
    for (int round = 0; round < (whole ? 70 : 20); ++round) {
      double middle = std::copysign(std::sqrt(passing * failing), failing);
      middle = whole ? std::round(middle) : middle;
      if (whole && middle == passing)
        break;
      std::optional<std::string> found = failure(argument, middle);
      (found ? failing : passing) = middle;
      symptom = found ? found : symptom;
    }
    const char *side = failing > 0 ? "above" : "below";
    if (std::abs(failing) < 1)
      side = "nearer to zero than";
    return formatText("{0} {1}{2} {3}", *symptom, whose, side,
                      llvm::format(whole ? "%.0f" : "%.3g", passing));
  }

private:
  const Subject &subject;
  const DataSet &ordinary;
  reference::Interpreter &input, &step;
};

} // namespace

std::string findThreshold(mlir::ModuleOp inputModule, mlir::ModuleOp stepModule,
                          const Subject &subject, const Judgement &judgement) {
  auto wrong = llvm::find_if(judgement.verdict.comparisons,
                             [](const Comparison &each) { return each.first.has_value(); });
  InterpretedStep before(inputModule, subject.setup), after(stepModule, subject.setup);
  auto input = llvm::expectedToOptional(before.interpreter({.margins = true}));
  auto step = llvm::expectedToOptional(after.interpreter({}));
  if (wrong == judgement.verdict.comparisons.end() || !input || !step)
    return "";
  Prober prober(subject, subject.expectations.front().data, **input, **step);
  llvm::ArrayRef<Parameter> arguments = subject.setup.experiment.signature.arguments;
  for (auto [index, tensor] : llvm::enumerate(subject.expectations[judgement.set].data.inputs)) {
    if (tensor.size() == 0 || tensor.type == ElementType::I1)
      continue;
    // The element of this argument that lies where the wrong one does, or nearest to it.
    std::vector<int64_t> place = wrong->first->indices;
    place.resize(tensor.shape.size());
    for (auto [each, extent] : llvm::zip(place, tensor.shape))
      each = std::min(each, extent - 1);
    std::string whose = arguments.size() > 1 ? "for " + arguments[index].name + " " : "";
    if (std::string text = prober.boundary(index, tensor.at(tensor.offsetOf(place)), whose);
        !text.empty())
      return text;
  }
  return "";
}

} // namespace tilescope
