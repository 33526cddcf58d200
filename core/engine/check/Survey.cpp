#include "core/engine/check/Survey.h"

#include "core/engine/check/Forked.h"
#include "core/engine/check/Interpreting.h"

#include "llvm/Support/Threading.h"

namespace tilescope {
namespace {

/// The part of a survey that one process makes.
struct Share {
  std::vector<uint64_t> places;
  std::vector<DataSet> sets;
  std::vector<Execution> executions;
  std::string obstacle, undefined;
  std::vector<std::string> lowered;
  std::vector<OpPlace> neverRan;
  TILESCOPE_FIELDS(places, sets, executions, obstacle, undefined, lowered, neverRan)
};

/// The plan is cut into this many shares on every machine, so that the same sets are tried.
constexpr size_t shares = 2;

class Surveyor {
public:
  Surveyor(mlir::ModuleOp input, const Setup &setup) : step(input, setup) {
    share.lowered = step.lowered;
    share.obstacle = llvm::toString(step.interpreter({.margins = true}).moveInto(interpreter));
  }

  /// Returns whether the input is defined on the set.
  bool tryOn(DataSet data, size_t place) {
    // A loop whose end depends on the data may have none.
    constexpr int64_t patience = 64, leastLimit = 20'000'000;
    int64_t limit =
        largest && data.inputs.size() == share.sets.front().inputs.size() && place >= essential
            ? std::clamp(patience * largest, leastLimit, largestRun)
            : largestRun;
    Execution execution = interpreter->run(data, limit);
    last = execution.interpretation->fuel;
    spent += last;
    if (execution.ending == Ending::NotRun)
      share.obstacle = execution.problem;
    else if (execution.ending == Ending::TimedOut && place == 0)
      share.obstacle = "the program is too large to interpret";
    else if (execution.ending == Ending::Undefined && share.undefined.empty())
      share.undefined = execution.problem;
    if (!execution.finished())
      return false;
    largest = std::max(largest, last);
    share.places.push_back(place);
    share.sets.push_back(std::move(data));
    share.executions.push_back(std::move(execution));
    return true;
  }

  Share take(size_t which, llvm::ArrayRef<DataSet> kept, const DataPlan *plan, int64_t budget) {
    essential = kept.size() + (plan ? plan->essential() : 0);
    size_t count = kept.size() + (plan ? plan->size() : 0);
    auto goesOn = [&] { return share.obstacle.empty() && spent < 4 * largestRun; };
    auto exhausted = [&](size_t place) {
      return place >= essential && spent + last > budget / static_cast<int64_t>(shares);
    };
    for (size_t place = which; place < count && goesOn() && !exhausted(place); place += shares) {
      if (place < kept.size())
        tryOn(kept[place], place);
      else
        for (unsigned attempt = 0; attempt < plan->attempts() && goesOn(); ++attempt)
          if (tryOn(plan->draw(place - kept.size(), attempt), place) || exhausted(place))
            break;
    }
    if (interpreter)
      share.neverRan = step.neverRan(*interpreter);
    return std::move(share);
  }

private:
  InterpretedStep step;
  std::unique_ptr<reference::Interpreter> interpreter;
  Share share;
  size_t essential = 0;
  /// Fuel.
  int64_t spent = 0, last = 0, largest = 0;
};

} // namespace

Survey survey(mlir::ModuleOp input, const Setup &setup, llvm::ArrayRef<DataSet> kept,
              const DataPlan *plan, int64_t budget) {
  std::deque<Forked<Share>> forks;
  for (size_t which = 0; which < std::min(shares, kept.size() + (plan ? plan->size() : 0)); ++which)
    forks.emplace_back(input, setup,
                       [&] { return Surveyor(input, setup).take(which, kept, plan, budget); });

  Survey result;
  std::map<uint64_t, Expectation> byPlace;
  for (auto [which, fork] : llvm::enumerate(forks)) {
    Share share = fork.result("the reference's run of the input")
                      .value_or(Share{.obstacle = "the reference did not finish"});
    if (!share.obstacle.empty())
      return {.obstacle = share.obstacle};
    for (auto [place, data, execution] : llvm::zip(share.places, share.sets, share.executions))
      byPlace[place] = {std::move(data), std::move(execution)};
    if (result.undefined.empty())
      result.undefined = share.undefined;
    result.lowered = share.lowered;
    if (which > 0)
      llvm::erase_if(share.neverRan, [&](const OpPlace &place) {
        return !llvm::is_contained(result.neverRan, place);
      });
    result.neverRan = share.neverRan;
  }
  for (auto &[place, expectation] : byPlace) {
    auto repeats = [&](const Expectation &earlier) {
      return earlier.data.inputs == expectation.data.inputs &&
             earlier.data.gaps == expectation.data.gaps &&
             earlier.data.shared == expectation.data.shared &&
             earlier.data.calls == expectation.data.calls;
    };
    if (llvm::none_of(result.expectations, repeats))
      result.expectations.push_back(std::move(expectation));
  }
  return result;
}

} // namespace tilescope
