#include "core/engine/figures/LiveRanges.h"

#include "core/base/Error.h"
#include "core/engine/figures/Accumulators.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

class RangeFinder {
public:
  RangeFinder(Operation *function, const PrintedModule &printed, function_ref<bool(Type)> isTile,
              function_ref<bool(Operation *)> updatesInPlace)
      : printed(printed), isTile(isTile), updatesInPlace(updatesInPlace) {
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      positions[op] = ops.size();
      ops.push_back(op);
    });
    for (Operation *op : ops) {
      noteValues(op);
      noteLoop(op);
    }
    chooseRows();
  }

  LiveRanges ranges() {
    llvm::MapVector<Value, SmallVector<Value>> webs;
    for (Value tile : tiles)
      webs[tied.getOrInsertLeaderValue(tile)].push_back(tile);
    for (auto &[leader, values] : webs) {
      found.figure.ranges.push_back(rangeOf(values));
      found.values.push_back(values);
    }
    return std::move(found);
  }

private:
  struct Loop {
    size_t first, last;
  };

  void tie(Value first, Value second) {
    if (first && second && isTile(first.getType()))
      tied.unionSets(first, second);
  }

  void noteValues(Operation *op) {
    auto note = [&](ValueRange values) {
      for (Value value : values)
        if (isTile(value.getType()))
          tiles.push_back(value);
    };
    note(op->getResults());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        note(block.getArguments());
    // An accumulator that is needed afterwards has to be copied.
    auto comesEarlier = [&](Operation *user) { return positions[user] <= positions[op]; };
    if (OpOperand *sum = accumulatorOf(op);
        sum && llvm::all_of(sum->get().getUsers(), comesEarlier))
      tie(sum->get(), op->getResult(0));
    if (updatesInPlace && updatesInPlace(op))
      for (Value operand : op->getOperands())
        tie(operand, op->getResult(0));
    if (auto branch = dyn_cast<BranchOpInterface>(op))
      for (OpOperand &operand : op->getOpOperands())
        if (auto argument = branch.getSuccessorBlockArgument(operand.getOperandNumber()))
          tie(operand.get(), *argument);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      for (auto [init, argument, next, result] :
           llvm::zip(loop.getInits(), loop.getRegionIterArgs(), loop.getYieldedValues(),
                     op->getResults()))
        for (Value other : {init, next, Value(result)})
          tie(argument, other);
  }

  void noteLoop(Operation *op) {
    if (isa<LoopLikeOpInterface>(op) && !op->getRegions().back().empty())
      loops.push_back({positions[op], positions[&op->getRegions().back().back().back()]});
    for (Block *target : op->getSuccessors())
      if (positions[&target->front()] <= positions[op])
        loops.push_back({positions[&target->front()], positions[op]});
  }

  size_t positionOf(Value value) {
    if (Operation *op = value.getDefiningOp())
      return positions[op];
    Block *block = value.getParentBlock();
    return positions[block->isEntryBlock() ? block->getParentOp() : &block->front()];
  }

  /// The ops that touch a tile, and both ends of each loop around one.
  void chooseRows() {
    for (Value tile : tiles) {
      rowOf[positionOf(tile)];
      for (Operation *user : tile.getUsers())
        rowOf[positions[user]];
    }
    llvm::erase_if(loops, [&](Loop loop) {
      return rowOf.lower_bound(loop.first) == rowOf.upper_bound(loop.last);
    });
    std::map<size_t, int> depthChange;
    for (Loop loop : loops) {
      rowOf[loop.first], rowOf[loop.last];
      ++depthChange[loop.first], --depthChange[loop.last];
    }
    uint32_t depth = 0;
    for (auto &[position, row] : rowOf) {
      row = found.figure.rows.size();
      found.figure.rows.push_back({printed.lineOf(ops[position]), textOf(ops[position]), depth});
      depth += depthChange[position];
    }
  }

  std::string textOf(Operation *op) const {
    if (op->hasTrait<OpTrait::IsTerminator>() && op->getNumOperands() == 0 &&
        isa<LoopLikeOpInterface>(op->getParentOp()))
      return "}";
    SmallVector<std::string> operands;
    for (Value operand : op->getOperands())
      if (isTile(operand.getType()))
        operands.push_back(printed.nameOf(operand));
    bool touchesTile = !operands.empty() || llvm::any_of(op->getResultTypes(), isTile);
    if (!touchesTile && !op->getPrevNode() && !op->getBlock()->isEntryBlock())
      return op->getBlock()->getSinglePredecessor() ? "block" : "loop";
    std::string text = formatText("{0} {1}", instructionName(op), llvm::join(operands, ", "));
    bool makesTile = op->getNumResults() == 1 && isTile(op->getResult(0).getType());
    return makesTile ? printed.nameOf(op->getResult(0)) + " = " + text : text;
  }

  LiveRangeFigure::Range rangeOf(ArrayRef<Value> values) {
    std::set<size_t> touched;
    for (Value value : values) {
      touched.insert(positionOf(value));
      for (Operation *user : value.getUsers())
        touched.insert(positions[user]);
    }
    size_t first = *touched.begin(), last = *touched.rbegin();
    for (Loop loop : loops)
      if (first < loop.first && loop.first < last)
        last = std::max(last, loop.last);
    LiveRangeFigure::Range range{printed.nameOf(values.front()), "", rowOf[first], rowOf[last]};
    range.description =
        formatText("{0}: {1}\nalive from printed line {2} to {3}", range.value,
                   values.front().getType(), printed.lineOf(ops[first]), printed.lineOf(ops[last]));
    for (size_t position : touched)
      range.uses.push_back(rowOf[position]);
    return range;
  }

  const PrintedModule &printed;
  function_ref<bool(Type)> isTile;
  function_ref<bool(Operation *)> updatesInPlace;
  /// In the order in which they are printed.
  std::vector<Operation *> ops;
  DenseMap<Operation *, size_t> positions;
  std::vector<Value> tiles;
  llvm::EquivalenceClasses<Value> tied;
  std::vector<Loop> loops;
  /// By position.
  std::map<size_t, uint32_t> rowOf;
  LiveRanges found;
};

} // namespace

LiveRanges findLiveRanges(Operation *function, const PrintedModule &printed,
                          function_ref<bool(Type)> isTile,
                          function_ref<bool(Operation *)> updatesInPlace) {
  return RangeFinder(function, printed, isTile, updatesInPlace).ranges();
}

} // namespace tilescope
