#include "core/numerics/Compare.h"

#include "core/base/Error.h"
#include "core/model/Layout.h"
#include "core/numerics/Tolerance.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <charconv>
#include <cmath>

namespace tilescope {
namespace {

constexpr llvm::StringLiteral printedName("printed output");

bool equalAt(const Tensor &a, const Tensor &b, int64_t offset) {
  if (a.type == b.type && !isFloat(a.type))
    return a.bitsAt(offset) == b.bitsAt(offset);
  return distance(a.at(offset), b.at(offset)) == 0;
}

/// Printed text as its numbers and the words between them.
struct PrintedValues {
  explicit PrintedValues(llvm::StringRef text) {
    std::vector<double> values;
    for (auto [index, line] : llvm::enumerate(llvm::to_vector(llvm::split(text, '\n'))))
      scan(line, index + 1, values);
    numbers = Tensor::zeros(ElementType::F64, {static_cast<int64_t>(values.size())});
    for (auto [offset, value] : llvm::enumerate(values))
      numbers.set(offset, value);
  }

  void scan(llvm::StringRef line, int64_t number, std::vector<double> &values) {
    // The runner utilities print where a buffer lies, which is not part of the result.
    auto [heading, placement] = line.split("base@ = ");
    std::string words = heading == line ? "" : heading.str();
    if (heading != line)
      line = placement.substr(placement.find("sizes")).split("strides").first;
    for (const char *at = line.begin(); at != line.end();) {
      double value = 0;
      auto [end, error] = std::from_chars(at, line.end(), value);
      bool inWord = (at != line.begin() && llvm::isAlpha(at[-1])) ||
                    (end != line.end() && llvm::isAlpha(*end));
      if (error == std::errc() && !inWord) {
        values.push_back(value);
        tokens.emplace_back(number, llvm::StringRef(at, end - at));
        words += '#';
        at = end;
      } else if (char c = *at++; !llvm::isSpace(c)) {
        words += c;
      }
    }
    skeletons.push_back(std::move(words));
  }

  Tensor numbers;
  /// Each number's line and spelling.
  std::vector<std::pair<int64_t, llvm::StringRef>> tokens;
  /// Each line without its spaces, and with `#` for each number.
  std::vector<std::string> skeletons;
};

std::string quotedLine(llvm::StringRef text, size_t index) {
  while (index-- > 0)
    text = text.split('\n').second;
  return text.empty() ? "nothing" : "'" + text.split('\n').first.take_front(120).str() + "'";
}

Comparison comparePrinted(const Execution &execution, const Reference &reference,
                          const Experiment &experiment, const ToleranceChoice &choice) {
  PrintedValues expected(reference.plain.printed), actual(execution.printed);
  if (expected.skeletons != actual.skeletons) {
    size_t line = std::ranges::mismatch(expected.skeletons, actual.skeletons).in1 -
                  expected.skeletons.begin();
    return {.wrong = 1,
            .misfit = formatText("line {0}: expected {1}, got {2}", line + 1,
                                 quotedLine(reference.plain.printed, line),
                                 quotedLine(execution.printed, line))};
  }

  auto numbersOf = [&](const std::optional<Execution> &other) {
    return other ? PrintedValues(other->printed).numbers : Tensor();
  };
  Tensor wide = numbersOf(reference.wide), repeated = numbersOf(reference.repeated);
  Tolerance tolerance{0, 0, "integers"};
  if (experiment.workload.narrowestFloat || choice.relative || choice.absolute)
    tolerance = toleranceFor(expected.numbers, &wide, experiment, choice);
  // Floats are printed to six digits.
  if (!tolerance.exact() && !choice.relative)
    tolerance.relative = std::max(tolerance.relative, 1e-5);
  Comparison comparison =
      compareTensors(expected.numbers, actual.numbers, tolerance, &wide, &repeated);
  for (std::optional<Mismatch> *mismatch : {&comparison.first, &comparison.worst})
    if (*mismatch) {
      int64_t index = (*mismatch)->indices[0];
      *mismatch = Mismatch{{expected.tokens[index].first},
                           expected.tokens[index].second.str(),
                           actual.tokens[index].second.str()};
    }
  comparison.elements.clear();
  return comparison;
}

std::string whatIsWrong(const Comparison &comparison) {
  if (!comparison.misfit.empty())
    return comparison.name + ", " + comparison.misfit;
  const Mismatch &first = *comparison.first;
  std::string place = comparison.name == printedName ? formatText(", line {0}", first.indices[0])
                      : first.indices.empty()        ? ""
                                                     : " at " + indicesText(first.indices);
  return formatText("{0}{1}: expected {2}, got {3} ({4} of {5} wrong)", comparison.name, place,
                    first.expected, first.actual, comparison.wrong, comparison.total);
}

bool isAllNan(const NamedTensor &output) {
  int64_t offset = 0, size = output.tensor.size();
  while (offset < size && std::isnan(output.tensor.at(offset)))
    ++offset;
  return size > 0 && offset == size;
}

/// Whether some output is NaN throughout only because the input's floats are too narrow.
bool overflows(const Reference &reference) {
  return reference.wide &&
         llvm::any_of(llvm::zip(reference.plain.outputs, reference.wide->outputs), [](auto pair) {
           return isAllNan(std::get<0>(pair)) && !isAllNan(std::get<1>(pair));
         });
}

void conclude(Verdict &verdict, const Reference &reference) {
  int64_t total = 0, moreAccurate = 0, undefined = 0, unstable = 0;
  bool noWorseThanInput = true;
  for (const Comparison &comparison : verdict.comparisons) {
    if (comparison.wrong && !verdict.wrong)
      verdict.reason = whatIsWrong(comparison);
    verdict.wrong += comparison.wrong;
    total += comparison.total;
    moreAccurate += comparison.moreAccurate;
    undefined += comparison.undefined;
    unstable += comparison.tolerance.unstable;
    noWorseThanInput &= comparison.wrong <= 2 * comparison.tolerance.unstable;
  }
  auto corrupts = [](const Hazard &hazard) { return hazard.corruptsMemory; };
  auto overrun = llvm::find_if(verdict.hazards, corrupts);
  bool newOverrun =
      overrun != verdict.hazards.end() && llvm::none_of(reference.plain.hazards, corrupts);
  verdict.kind = verdict.wrong || newOverrun ? VerdictKind::Wrong : VerdictKind::Same;
  if (verdict.wrong && noWorseThanInput && !newOverrun) {
    verdict.kind = VerdictKind::NotRun;
    verdict.reason =
        formatText("{0} values differ, but rounding alone moves {1} of the input's own "
                   "as far; try other data, or give a tolerance",
                   verdict.wrong, unstable);
  }
  if (verdict.wrong)
    return;
  if (newOverrun) {
    verdict.reason = describe(*overrun);
  } else if (verdict.comparisons.empty()) {
    verdict.kind = VerdictKind::NotRun;
    verdict.reason =
        "nothing to compare: the entry returns and prints nothing, and takes no memref";
  } else if (undefined && undefined == total) {
    verdict.kind = VerdictKind::NotRun;
    verdict.reason =
        "nothing to compare: the input's results come from memory that it never wrote, "
        "or change from run to run";
  } else if (overflows(reference)) {
    verdict.kind = VerdictKind::NotRun;
    verdict.reason = "nothing to compare: the input overflows to NaN throughout; try smaller data";
  } else if (undefined) {
    verdict.reason = formatText("{0} of {1} values are undefined in the input", undefined, total);
  } else if (llvm::any_of(reference.plain.outputs, isAllNan)) {
    verdict.reason = "an output is NaN throughout, so these inputs test little";
  } else if (moreAccurate) {
    verdict.reason = formatText("{0} values are more accurate than the input's", moreAccurate);
  }
}

} // namespace

Comparison compareTensors(const Tensor &expected, const Tensor &actual, const Tolerance &tolerance,
                          const Tensor *wide, const Tensor *repeated) {
  Comparison result{.tolerance = tolerance, .total = expected.size()};
  if (expected.shape != actual.shape) {
    result.wrong = std::max<int64_t>(result.total, 1);
    result.misfit = formatText("expected {0}, got {1}", expected.typeText(), actual.typeText());
    return result;
  }
  for (const Tensor **other : {&wide, &repeated})
    if (*other && (*other)->shape != expected.shape)
      *other = nullptr;
  result.elements.resize(result.total, ElementVerdict::Equal);
  if (expected == actual && (!repeated || *repeated == expected))
    return result;

  auto judgeElement = [&](int64_t offset) {
    if (repeated && !equalAt(expected, *repeated, offset) &&
        (tolerance.exact() || !within(repeated->at(offset), expected.at(offset), tolerance)))
      return ElementVerdict::Undefined;
    if (equalAt(expected, actual, offset))
      return ElementVerdict::Equal;
    double got = actual.at(offset), plain = expected.at(offset);
    if (!tolerance.exact() && within(got, plain, tolerance))
      return ElementVerdict::Close;
    if (!wide)
      return ElementVerdict::Wrong;
    double truth = wide->at(offset), plainError = distance(plain, truth);
    if (!isFloat(expected.type))
      return equalAt(actual, *wide, offset) ? ElementVerdict::MoreAccurate : ElementVerdict::Wrong;
    bool nearer = std::isfinite(plainError) && distance(got, truth) <= plainError;
    return nearer || within(got, truth, tolerance) ? ElementVerdict::MoreAccurate
                                                   : ElementVerdict::Wrong;
  };
  auto mismatchAt = [&](int64_t offset) {
    return Mismatch{expected.indicesOf(offset), expected.textAt(offset), actual.textAt(offset)};
  };
  double worstError = -1;
  for (auto [offset, verdict] : llvm::enumerate(result.elements)) {
    verdict = judgeElement(offset);
    result.moreAccurate += verdict == ElementVerdict::MoreAccurate;
    result.undefined += verdict == ElementVerdict::Undefined;
    if (verdict == ElementVerdict::Equal || verdict == ElementVerdict::Undefined)
      continue;
    double error = distance(actual.at(offset), expected.at(offset));
    result.largestError = std::max(result.largestError, error);
    if (verdict != ElementVerdict::Wrong)
      continue;
    if (result.wrong++ == 0)
      result.first = mismatchAt(offset);
    if (error > worstError) {
      worstError = error;
      result.worst = mismatchAt(offset);
    }
  }
  return result;
}

Verdict judge(const Execution &actual, const Reference &reference, const Experiment &experiment,
              const ToleranceChoice &choice) {
  const Execution &plain = reference.plain;
  Verdict verdict{.reason = actual.problem, .backend = actual.backend, .hazards = actual.hazards};
  if (!actual.finished()) {
    // A step that only needed more time than it had is not known to be wrong.
    bool endless = actual.ending == Ending::TimedOut && actual.seconds > 100 * plain.seconds;
    verdict.kind =
        endless || actual.ending == Ending::Broke ? VerdictKind::Wrong : VerdictKind::NotRun;
    return verdict;
  }

  for (auto [index, expected, got] : llvm::enumerate(plain.outputs, actual.outputs)) {
    auto outputOf = [&](const std::optional<Execution> &other) {
      return other && index < other->outputs.size() ? &other->outputs[index].tensor : nullptr;
    };
    const Tensor *wide = outputOf(reference.wide);
    verdict.comparisons.push_back(compareTensors(
        expected.tensor, got.tensor, toleranceFor(expected.tensor, wide, experiment, choice), wide,
        outputOf(reference.repeated)));
    verdict.comparisons.back().name = expected.name;
  }
  if (!plain.printed.empty() || !actual.printed.empty()) {
    verdict.comparisons.push_back(comparePrinted(actual, reference, experiment, choice));
    verdict.comparisons.back().name = printedName;
  }
  conclude(verdict, reference);
  return verdict;
}

bool holdsNan(const Execution &execution) {
  for (const NamedTensor &output : execution.outputs)
    for (int64_t offset = 0, size = output.tensor.size(); offset < size; ++offset)
      if (std::isnan(output.tensor.at(offset)))
        return true;
  return llvm::StringRef(execution.printed).contains("nan");
}

std::string describe(const Tolerance &tolerance) {
  if (tolerance.exact())
    return formatText("exact ({0})", tolerance.reason);
  return formatText("within {0} + {1} x |expected| ({2})", llvm::format("%.2g", tolerance.absolute),
                    llvm::format("%.2g", tolerance.relative), tolerance.reason);
}

std::string describe(const Hazard &hazard) {
  return hazard.line ? formatText("line {0}: {1}", hazard.line, hazard.message) : hazard.message;
}

} // namespace tilescope
