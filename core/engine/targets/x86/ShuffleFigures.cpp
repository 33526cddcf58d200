#include "core/engine/figures/Accumulators.h"
#include "core/engine/targets/x86/Parts.h"
#include "core/model/figures/X86Figures.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

using Diagram = ShuffleFigure::Diagram;

int64_t laneCount(Value vector) {
  ArrayRef<int64_t> shape = cast<VectorType>(vector.getType()).getShape();
  return shape.empty() ? 1 : shape.front();
}

/// `op`, with the shuffle of the same operands that makes the other half, if there is one.
SmallVector<vector::ShuffleOp, 2> withOtherHalf(vector::ShuffleOp op) {
  llvm::SmallDenseSet<int64_t> taken(op.getMask().begin(), op.getMask().end());
  vector::ShuffleOp nearest;
  for (Operation *user : op.getV1().getUsers()) {
    auto other = dyn_cast<vector::ShuffleOp>(user);
    if (other && other != op && other->getBlock() == op->getBlock() &&
        llvm::equal(other->getOperands(), op->getOperands()) && other.getType() == op.getType() &&
        llvm::none_of(other.getMask(), [&](int64_t lane) { return taken.contains(lane); }))
      nearest = other;
  }
  if (!nearest)
    return {op};
  if (nearest.getMask().front() < op.getMask().front())
    return {nearest, op};
  return {op, nearest};
}

Diagram diagramOf(vector::ShuffleOp op, std::string title, const PrintedModule &printed) {
  Diagram diagram{std::move(title)};
  int64_t next = 0;
  for (auto [group, operand] : llvm::enumerate(op->getOperands())) {
    diagram.sources.push_back({printed.nameOf(operand)});
    for (int64_t end = next + laneCount(operand); next < end; ++next)
      diagram.sources.back().lanes.push_back({next, static_cast<int64_t>(group)});
  }
  for (vector::ShuffleOp half : withOtherHalf(op))
    diagram.results.push_back(
        {printed.nameOf(half.getResult()), printed.lineOf(half.getResult()), half.getMask().vec()});
  return diagram;
}

std::vector<int64_t> joinedMask(const Diagram &diagram) {
  std::vector<int64_t> mask;
  for (const ShuffleFigure::Result &result : diagram.results)
    llvm::append_range(mask, result.mask);
  return mask;
}

void relabel(Diagram &diagram, function_ref<ShuffleFigure::Lane(int64_t position)> laneAt) {
  for (ShuffleFigure::Source &source : diagram.sources)
    for (ShuffleFigure::Lane &lane : source.lanes)
      lane = laneAt(lane.label);
}

/// A multiply-accumulate that has `value` as a factor, perhaps reshaped or with its sign flipped.
Operation *multiplyOf(Value value) {
  for (OpOperand &use : value.getUses()) {
    Operation *user = use.getOwner();
    if (OpOperand *sum = accumulatorOf(user); sum && sum != &use)
      return user;
    if (isReshaping(user) || isa<arith::XOrIOp>(user))
      if (Operation *multiply = multiplyOf(user->getResult(0)))
        return multiply;
  }
  return nullptr;
}

vector::ShuffleOp shuffleBefore(Value sum) {
  while (sum && !sum.getDefiningOp<vector::ShuffleOp>()) {
    auto argument = dyn_cast<BlockArgument>(sum);
    Operation *source = argument ? argument.getOwner()->getParentOp() : sum.getDefiningOp();
    OpOperand *earlier = accumulatorOf(source);
    if (auto loop = dyn_cast<scf::ForOp>(source))
      earlier =
          argument ? loop.getTiedLoopInit(argument) : loop.getTiedLoopInit(cast<OpResult>(sum));
    else if (isReshaping(source) || isa<arith::SubIOp, arith::AddIOp>(source))
      earlier = &source->getOpOperand(0);
    sum = earlier ? earlier->get() : nullptr;
  }
  return sum ? sum.getDefiningOp<vector::ShuffleOp>() : nullptr;
}

vector::ShuffleOp shuffleAfter(Value sum) {
  while (!sum.use_empty()) {
    OpOperand &use = *sum.use_begin();
    Operation *user = use.getOwner();
    if (auto shuffle = dyn_cast<vector::ShuffleOp>(user))
      return shuffle;
    if (auto loop = dyn_cast<scf::ForOp>(user))
      sum = loop.getTiedLoopRegionIterArg(&use);
    else if (isa<scf::YieldOp>(user) && isa<scf::ForOp>(user->getParentOp()))
      sum = user->getParentOp()->getResult(use.getOperandNumber());
    else if (accumulatorOf(user) == &use || isReshaping(user) ||
             isa<arith::SubIOp, arith::AddIOp>(user))
      sum = user->getResult(0);
    else
      break;
  }
  return nullptr;
}

/// Adds the whole flat pair where `op` interleaves rows for a multiply whose sum is shuffled.
bool addFlatPair(vector::ShuffleOp op, FigureSink &sink) {
  Operation *multiply = multiplyOf(op);
  vector::ShuffleOp after = multiply ? shuffleAfter(multiply->getResult(0)) : nullptr;
  if (!after)
    return false;
  const PrintedModule &printed = *sink.printed;
  Diagram rows = diagramOf(op, "B's rows are interleaved, a column to each 32-bit lane", printed);
  Diagram back = diagramOf(after, "The accumulators are put back in order, and written", printed);
  std::vector<int64_t> interleave = joinedMask(rows);
  int64_t columns = laneCount(after.getV1()) + laneCount(after.getV2());
  int64_t depth = static_cast<int64_t>(interleave.size()) / columns;
  if (rows.results.size() != 2 || back.results.size() != 2 || (depth != 2 && depth != 4) ||
      std::ssize(joinedMask(back)) != columns)
    return false;

  std::vector<int64_t> computed;
  for (int64_t lane : llvm::seq(columns))
    computed.push_back(interleave[lane * depth] % columns);
  auto column = [&](int64_t label) { return ShuffleFigure::Lane{label, 2 * label / columns}; };
  relabel(rows, [&](int64_t at) { return ShuffleFigure::Lane{at % columns, 2 + at / columns}; });
  relabel(back, [&](int64_t at) { return column(computed[at]); });
  llvm::append_range(back.wanted, llvm::seq(columns));

  ShuffleFigure figure{{rows, back}, true};
  bool sound = true;
  for (auto [lane, from] : llvm::enumerate(joinedMask(back)))
    sound &= from >= 0 && computed[from] == static_cast<int64_t>(lane);
  if (vector::ShuffleOp before = shuffleBefore(accumulatorOf(multiply)->get())) {
    Diagram dealt =
        diagramOf(before, "The accumulators are read, and shuffled to match B", printed);
    if (std::ssize(joinedMask(dealt)) == columns) {
      dealt.wanted = computed;
      sound &= joinedMask(dealt) == computed;
      figure.diagrams.insert(figure.diagrams.begin(), dealt);
    }
  }
  sink.add(figure, "Flat pair", sound ? Interest::Central : Interest::Problem);
  return true;
}

void readFactors(Operation *multiply, FigureSink &sink) {
  for (Value factor : multiply->getOperands()) {
    Operation *source = factor.getDefiningOp();
    while (source && isReshaping(source))
      source = source->getOperand(0).getDefiningOp();
    if (auto shuffle = dyn_cast_if_present<vector::ShuffleOp>(source);
        shuffle && addFlatPair(shuffle, sink))
      return;
  }
}

void readOp(Operation *op, FigureSink &sink) {
  if (accumulatorOf(op))
    return readFactors(op, sink);
  auto shuffle = dyn_cast<vector::ShuffleOp>(op);
  if (!shuffle || addFlatPair(shuffle, sink))
    return;
  std::string title = formatText("{0} and {1} into {2}", shuffle.getV1VectorType(),
                                 shuffle.getV2VectorType(), shuffle.getType());
  sink.add(ShuffleFigure{{diagramOf(shuffle, title, *sink.printed)}},
           "Shuffle " + sink.printed->nameOf(shuffle.getResult()));
}

} // namespace

FigureReader shuffleReader() { return {.ofOp = readOp}; }

} // namespace tilescope
