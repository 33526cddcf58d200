// A pass may tile, fuse and reorder as it likes, so values are matched by what they are and not by
// when or where they appear. Ops are matched by their locations, where the pass keeps those.
#include "core/engine/check/Departure.h"

#include "core/engine/check/Interpreting.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

using reference::Cell;
using reference::NumberType;

struct Number {
  double value, margin;
};

/// The values that one op gave in a run.
struct Values {
  /// In order of value once the run is over.
  std::vector<double> all;
  /// Those that it left in memory, or that are its results outside any loop.
  std::map<std::pair<const void *, int64_t>, Number> last;
  bool stores = false, overflowed = false;
};

bool holds(ArrayRef<double> sorted, Number number) {
  const double *nearest = llvm::lower_bound(sorted, number.value - number.margin);
  return nearest != sorted.end() && *nearest <= number.value + number.margin;
}

class Recorder : public reference::Watcher {
public:
  void produced(Operation *op, ArrayRef<Cell> cells, NumberType type) override {
    if (isa<linalg::LinalgOp>(op->getParentOp()) ||
        getElementTypeOrSelf(op->getResult(0)).isIndex())
      return;
    auto isUndefined = [](Cell cell) { return cell.state == reference::State::Undefined; };
    if (hasEffect<MemoryEffects::Read>(op) && op->getNumRegions() == 0 &&
        llvm::any_of(cells, isUndefined))
      readersOfUndefined.insert(op);
    bool isFinal = !op->getParentOfType<LoopLikeOpInterface>() && op->getBlock()->isEntryBlock() &&
                   !op->hasTrait<OpTrait::ConstantLike>();
    for (auto [lane, cell] : llvm::enumerate(cells))
      add(ops[op], cell, type, isFinal ? op : nullptr, lane);
  }

  void wrote(Operation *op, const reference::Buffer &buffer, int64_t offset) override {
    Values &values = ops[op];
    values.stores = true;
    add(values, buffer.cells[offset], buffer.type, &buffer, offset);
  }

  llvm::MapVector<Operation *, Values> ops;
  llvm::SetVector<Operation *> readersOfUndefined;

private:
  void add(Values &values, Cell cell, NumberType type, const void *place, int64_t offset) {
    constexpr size_t mostValues = 4'000'000;
    values.overflowed |= ++count > mostValues;
    if (values.overflowed || cell.state >= reference::State::Undefined)
      return;
    // NaN has no place in an order, so it stands as a number that no program makes.
    constexpr double nan = 0x1.234567p1000;
    double value = type.isFloat() ? cell.real() : static_cast<double>(cell.integer());
    values.all.push_back(std::isnan(value) ? nan : value);
    if (place && cell.state == reference::State::Defined)
      values.last[{place, offset}] = {values.all.back(), cell.margin};
  }

  size_t count = 0;
};

/// One step's run.
struct Recording {
  Recording(ModuleOp module, const Setup &setup, const DataSet &data) : step(module, setup) {
    constexpr int64_t fuel = 1'000'000'000;
    if (auto interpreter = llvm::expectedToOptional(
            step.interpreter({.margins = true, .writers = true, .watcher = &recorder})))
      execution = (*interpreter)->run(data, fuel);
    for (auto &[op, values] : recorder.ops) {
      Values &merged = byLocation[op->getLoc()];
      llvm::append_range(merged.all, values.all);
      merged.last.insert(values.last.begin(), values.last.end());
      merged.stores |= values.stores;
      merged.overflowed |= values.overflowed;
    }
    for (auto &[location, values] : byLocation)
      llvm::sort(values.all);
  }

  InterpretedStep step;
  Recorder recorder;
  Execution execution{Ending::NotRun};
  DenseMap<Location, Values> byLocation;
};

bool leavesValuesOutside(const Values &values, ArrayRef<double> sorted) {
  return llvm::any_of(values.last, [&](const auto &entry) { return !holds(sorted, entry.second); });
}

/// Of the ops that one op became, the last stands for its result.
Operation *lastOfItsLocation(const Recording &recording, Operation *op) {
  for (const auto &[other, values] : llvm::reverse(recording.recorder.ops))
    if (other->getLoc() == op->getLoc() && !values.last.empty())
      return other;
  return op;
}

/// The first op that lacks a value which its origin left, or stores one that its origin never had.
Operation *firstToDifferFromOrigin(const Recording &before, const Recording &after) {
  for (const auto &[op, own] : after.recorder.ops) {
    auto origin = before.byLocation.find(op->getLoc());
    const Values &all = after.byLocation.at(op->getLoc());
    if (origin == before.byLocation.end() || isa<UnknownLoc>(op->getLoc()) ||
        origin->second.overflowed || all.overflowed || (own.last.empty() && !own.stores))
      continue;
    if (leavesValuesOutside(origin->second, all.all))
      return origin->second.stores ? op : lastOfItsLocation(after, op);
    if (origin->second.stores && own.stores && leavesValuesOutside(own, origin->second.all))
      return op;
  }
  return nullptr;
}

/// The first op that leaves a value which the step before had nowhere.
Operation *firstWithNewValue(const Recording &before, const Recording &after, const DataSet &data) {
  std::vector<double> known;
  for (const auto &[location, values] : before.byLocation) {
    if (values.overflowed)
      return nullptr;
    llvm::append_range(known, values.all);
  }
  for (const Tensor &input : data.inputs)
    for (int64_t offset = 0; offset < input.size(); ++offset)
      if (!std::isnan(input.at(offset)))
        known.push_back(input.at(offset));
  llvm::sort(known);
  for (const auto &[op, own] : after.recorder.ops)
    if (leavesValuesOutside(own, known))
      return op;
  return nullptr;
}

std::optional<OpPlace> writerOfWrongElement(const Execution &execution, const Verdict &verdict) {
  for (auto [output, comparison] : llvm::zip(execution.outputs, verdict.comparisons))
    if (comparison.first && output.tensor.size() == comparison.total)
      if (uint32_t writer = output.writers[output.tensor.offsetOf(comparison.first->indices)])
        return execution.writers[writer - 1];
  return std::nullopt;
}

} // namespace

std::optional<Cause> findDeparture(ModuleOp before, ModuleOp after, const Setup &setup,
                                   const DataSet &data, const Verdict &verdict) {
  Recording wrong(after, setup, data);
  if (wrong.execution.ending == Ending::Undefined)
    return Cause{.place = wrong.execution.interpretation->stoppedAt, .role = "is where it stops"};
  if (!wrong.execution.finished())
    return std::nullopt;
  if (Recording right(before, setup, data); right.execution.finished()) {
    if (right.recorder.readersOfUndefined.empty() && !wrong.recorder.readersOfUndefined.empty() &&
        StringRef(verdict.reason).contains("undefined"))
      return Cause{.place = wrong.step.placeOf(wrong.recorder.readersOfUndefined.front()),
                   .role = "is the first op to read memory that was never written"};
    Operation *op = firstToDifferFromOrigin(right, wrong);
    if (!op)
      op = firstWithNewValue(right, wrong, data);
    if (op)
      return Cause{.place = wrong.step.placeOf(op),
                   .role = "is the first op whose values depart from those before"};
  }
  if (std::optional<OpPlace> writer = writerOfWrongElement(wrong.execution, verdict))
    return Cause{.place = *writer, .role = "wrote the first wrong element"};
  return std::nullopt;
}

} // namespace tilescope
