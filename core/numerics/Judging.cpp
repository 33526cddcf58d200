#include "core/numerics/Judging.h"

#include "core/base/Error.h"
#include "core/model/Layout.h"
#include "core/numerics/Compare.h"
#include "core/numerics/PrintedText.h"
#include "core/numerics/Tolerance.h"

#include <cmath>
#include <map>

namespace tilescope {
namespace {

/// The runs that one verdict rests on.
struct Case {
  const Execution &actual;
  const Execution *ideal;
  const Expectation &expectation;
  const Workload &workload;
  const ToleranceChoice &choice;

  const Execution *exact() const { return expectation.exact ? &*expectation.exact : nullptr; }
  const Execution *repeated() const {
    return expectation.repeated ? &*expectation.repeated : nullptr;
  }
  Tolerance toleranceOf(const NamedTensor &expected, const NamedTensor *exact) const {
    if (choice.given())
      return {choice.relative.value_or(0), choice.absolute.value_or(0), "as given"};
    if (const std::optional<Interpretation> &facts = expectation.plain.interpretation)
      return toleranceFromMargins(expected, facts->coarsestRounding, workload);
    return toleranceFromTypes(expected, exact, expectation.data, workload);
  }
  Comparison compare(const NamedTensor &expected, const NamedTensor &got,
                     llvm::function_ref<const NamedTensor *(const Execution *)> versionIn,
                     const Tolerance &tolerance) const {
    const std::optional<Interpretation> &input = expectation.plain.interpretation;
    bool coarser = input && actual.interpretation &&
                   actual.interpretation->coarsestRounding > input->coarsestRounding;
    return compareTensors({expected, got, versionIn(exact()),
                           choice.given() ? nullptr : versionIn(ideal), versionIn(repeated()),
                           coarser},
                          tolerance);
  }
};

std::string quotedLine(llvm::StringRef text, size_t index) {
  while (index-- > 0)
    text = text.split('\n').second;
  return text.empty() ? "nothing" : "'" + text.split('\n').first.take_front(120).str() + "'";
}

Comparison comparePrinted(const Case &runs) {
  const Execution &plain = runs.expectation.plain;
  PrintedText expected(plain), actual(runs.actual);
  if (expected.skeletons != actual.skeletons) {
    size_t line = std::ranges::mismatch(expected.skeletons, actual.skeletons).in1 -
                  expected.skeletons.begin();
    return {.name = expected.numbers.name,
            .wrong = 1,
            .misfit =
                formatText("output line {0}: expected {1}, got {2}", line + 1,
                           quotedLine(plain.printed, line), quotedLine(runs.actual.printed, line))};
  }

  std::map<const Execution *, NamedTensor> others;
  auto versionIn = [&](const Execution *other) -> const NamedTensor * {
    return other ? &others.try_emplace(other, PrintedText(*other).numbers).first->second : nullptr;
  };
  Tolerance tolerance{0, 0, "integers"};
  if (plain.interpretation || runs.workload.narrowestFloat || runs.choice.given())
    tolerance = runs.toleranceOf(expected.numbers, versionIn(runs.exact()));
  // Floats are printed to six digits.
  if (!tolerance.exact() && !tolerance.perElement && !runs.choice.relative)
    tolerance.relative = std::max(tolerance.relative, 1e-5);
  // No tolerance holds for an integer, and a double need not tell two of them apart.
  for (auto [offset, wanted, got] : llvm::enumerate(expected.tokens, actual.tokens))
    if (wanted.isInteger && wanted.spelling != got.spelling)
      actual.numbers.tensor.set(offset, NAN);
  Comparison comparison = runs.compare(expected.numbers, actual.numbers, versionIn, tolerance);
  for (std::optional<Mismatch> *mismatch : {&comparison.first, &comparison.worst})
    if (*mismatch) {
      int64_t index = (*mismatch)->indices[0];
      (*mismatch)->indices = {expected.tokens[index].line};
      if (!llvm::StringRef((*mismatch)->expected).contains("exact"))
        (*mismatch)->expected = expected.tokens[index].spelling;
      if (actual.numbers.certainties.empty() ||
          actual.numbers.certainties[index] < Certainty::Undefined)
        (*mismatch)->actual = actual.tokens[index].spelling;
    }
  comparison.elements.clear();
  return comparison;
}

std::string whatIsWrong(const Comparison &comparison) {
  if (!comparison.misfit.empty())
    return comparison.name + ", " + comparison.misfit;
  const Mismatch &first = *comparison.first;
  std::string place;
  if (comparison.elements.empty())
    place = formatText(", output line {0}", first.indices[0]);
  else if (!first.indices.empty())
    place = " at " + indicesText(first.indices);
  return formatText("{0}{1}: expected {2}, got {3} ({4} of {5} wrong)", comparison.name, place,
                    first.expected, first.actual, comparison.wrong, comparison.total);
}

bool holdsNoNumber(const NamedTensor &output) {
  int64_t offset = 0, size = output.tensor.size();
  while (offset < size && !std::isfinite(output.tensor.at(offset)))
    ++offset;
  return size > 0 && offset == size;
}

/// Whether some output is NaN or infinite throughout only because the input's floats are too
/// narrow.
bool overflows(const Expectation &expectation) {
  return expectation.exact &&
         llvm::any_of(
             llvm::zip(expectation.plain.outputs, expectation.exact->outputs), [](auto pair) {
               return holdsNoNumber(std::get<0>(pair)) && !holdsNoNumber(std::get<1>(pair));
             });
}

/// For comparisons of which some have wrong elements.
void concludeDifference(Verdict &verdict) {
  int64_t unstable = 0;
  bool noWorseThanInput = true;
  for (const Comparison &comparison : verdict.comparisons) {
    VerdictKind kind =
        comparison.wrong > comparison.slight ? VerdictKind::Wrong : VerdictKind::Edge;
    if (comparison.wrong && kind > verdict.kind) {
      verdict.kind = kind;
      verdict.reason = whatIsWrong(comparison);
    }
    unstable += comparison.tolerance.unstable;
    noWorseThanInput &= comparison.wrong <= 2 * comparison.tolerance.unstable;
  }
  if (!noWorseThanInput)
    return;
  verdict.kind = VerdictKind::NotRun;
  verdict.reason = formatText("{0} values differ, but rounding alone moves {1} of the input's own "
                              "as far; try other data, or give a tolerance",
                              verdict.wrong, unstable);
}

/// For comparisons that have no wrong element.
void concludeAgreement(Verdict &verdict, const Expectation &expectation) {
  int64_t total = 0, moreAccurate = 0, undefined = 0;
  for (const Comparison &comparison : verdict.comparisons) {
    total += comparison.total;
    moreAccurate += comparison.moreAccurate;
    undefined += comparison.undefined;
  }
  auto swamped = llvm::find_if(
      verdict.comparisons, [](const Comparison &each) { return 2 * each.swamped > each.total; });
  if (verdict.comparisons.empty())
    verdict.reason =
        "nothing to compare: the entry returns and prints nothing, and takes no memref";
  else if (undefined && undefined == total)
    verdict.reason = "nothing to compare: the input's results come from memory that it never "
                     "wrote, are poison, or change from run to run";
  else if (overflows(expectation))
    verdict.reason = "nothing to compare: the input overflows throughout; try smaller data";
  else if (swamped != verdict.comparisons.end())
    verdict.reason = formatText("rounding alone decides most of {0}; try other data, or give a "
                                "tolerance",
                                swamped->name);
  if (!verdict.reason.empty())
    return;
  verdict.kind = VerdictKind::Same;
  if (undefined)
    verdict.reason = formatText("{0} of {1} values are undefined in the input", undefined, total);
  else if (moreAccurate)
    verdict.reason = formatText("{0} values are more accurate than the input's", moreAccurate);
}

VerdictKind kindOfUnfinished(const Execution &actual, const Execution &plain) {
  // A step that only needed more time than it had is not known to be wrong.
  double usual = plain.interpretation ? 1e-9 * plain.interpretation->fuel : plain.seconds;
  bool endless = actual.ending == Ending::TimedOut && actual.seconds > 100 * usual;
  bool broke = actual.ending == Ending::Broke || actual.ending == Ending::Undefined;
  return endless || broke ? VerdictKind::Wrong : VerdictKind::NotRun;
}

Verdict judgeAsOrdinary(const Case &runs) {
  const Execution &actual = runs.actual, &plain = runs.expectation.plain;
  Verdict verdict{.reason = actual.problem, .backend = actual.backend, .hazards = actual.hazards};
  if (!actual.finished()) {
    verdict.kind = kindOfUnfinished(actual, plain);
    return verdict;
  }
  for (auto [index, expected] : llvm::enumerate(plain.outputs)) {
    auto versionIn = [&](const Execution *other) {
      return other && index < other->outputs.size() ? &other->outputs[index] : nullptr;
    };
    if (!versionIn(&actual)) {
      verdict.reason = formatText("this back end cannot read {0}", expected.name);
      return verdict;
    }
    verdict.comparisons.push_back(
        runs.compare(expected, actual.outputs[index], versionIn,
                     runs.toleranceOf(expected, versionIn(runs.exact()))));
  }
  if (!plain.printed.empty() || !actual.printed.empty())
    verdict.comparisons.push_back(comparePrinted(runs));
  for (const Comparison &comparison : verdict.comparisons)
    verdict.wrong += comparison.wrong;
  if (verdict.wrong)
    concludeDifference(verdict);
  else
    concludeAgreement(verdict, runs.expectation);

  auto corrupts = [](const Hazard &hazard) { return hazard.corruptsMemory; };
  auto overrun = llvm::find_if(verdict.hazards, corrupts);
  if (overrun != verdict.hazards.end() && llvm::none_of(plain.hazards, corrupts) &&
      verdict.kind != VerdictKind::Wrong) {
    verdict.kind = VerdictKind::Wrong;
    verdict.reason = describe(*overrun);
  }
  return verdict;
}

} // namespace

Verdict judge(const Execution &actual, const Execution *ideal, const Expectation &expectation,
              const Workload &workload, const ToleranceChoice &choice) {
  Verdict verdict = judgeAsOrdinary({actual, ideal, expectation, workload, choice});
  const std::optional<Interpretation> &facts = expectation.plain.interpretation;
  if (verdict.differs() && facts && facts->fragile) {
    verdict.kind = VerdictKind::NotRun;
    verdict.reason = "the results differ, but rounding alone decides which way the input goes";
  }
  if (verdict.kind == VerdictKind::Wrong && !expectation.data.ordinary)
    verdict.kind = VerdictKind::Edge;
  verdict.dataSets = verdict.kind != VerdictKind::NotRun;
  return verdict;
}

void addEvidence(Verdict &whole, const Verdict &part) {
  for (const Hazard &hazard : part.hazards)
    if (!llvm::is_contained(whole.hazards, hazard))
      whole.hazards.push_back(hazard);
  whole.dataSets += part.dataSets;
  llvm::append_range(whole.neverRan, part.neverRan);
  // A step is native only where all of it that was compiled was.
  bool yields = !whole.backend || whole.backend == BackendId::interpreted() ||
                (whole.backend == BackendId::native() && part.backend != BackendId::interpreted());
  if (part.backend && yields)
    whole.backend = part.backend;
}

bool wantsSecondOpinions(const Verdict &verdict, const Expectation &expectation) {
  const std::optional<Interpretation> &facts = expectation.plain.interpretation;
  if (expectation.data.ordinary && llvm::any_of(expectation.plain.outputs, holdsNoNumber))
    return true;
  bool narrow = facts && facts->coarsestRounding > roundingError(ElementType::F32);
  return llvm::any_of(verdict.comparisons, [&](const Comparison &each) {
    return each.misfit.empty() && (each.wrong || each.swamped || (narrow && each.largestError > 0));
  });
}

bool holdsNan(const Execution &execution) {
  for (const NamedTensor &output : execution.outputs)
    for (int64_t offset = 0, size = output.tensor.size(); offset < size; ++offset)
      if (std::isnan(output.tensor.at(offset)))
        return true;
  return llvm::StringRef(execution.printed).contains("nan");
}

} // namespace tilescope
