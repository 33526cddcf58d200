#include "passes/x86/flat/FlatPairs.h"

#include "core/base/Error.h"
#include "passes/x86/flat/FlatContraction.h"

#include "mlir/Analysis/AliasAnalysis.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <array>

using namespace mlir;

namespace tilescope {
namespace {

/// Something of the low and of the high half of a pair.
template <class T>
using Both = std::array<T, 2>;

/// The way of two accumulators, side by side, from their reads to their writes.
struct Route {
  /// The uses that they pass through, the first just after the reads and the last in the writes.
  SmallVector<Both<OpOperand *>> stages;
  SmallVector<FlatPair> pairs;
};

Both<Operation *> inProgramOrder(Both<OpOperand *> uses) {
  Operation *first = uses[0]->getOwner(), *second = uses[1]->getOwner();
  if (second->isBeforeInBlock(first))
    std::swap(first, second);
  return {first, second};
}

/// Follows an accumulator back through contractions and loops to the use of its first value.
OpOperand *firstUse(OpOperand *use) {
  while (true) {
    Value value = use->get();
    auto argument = dyn_cast<BlockArgument>(value);
    Operation *source = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
    if (auto loop = dyn_cast<scf::ForOp>(source); loop && value != loop.getInductionVar())
      use = argument ? loop.getTiedLoopInit(argument) : loop.getTiedLoopInit(cast<OpResult>(value));
    else if (auto contraction = dyn_cast<vector::ContractionOp>(source))
      use = &contraction.getAccMutable();
    else if (isa<vector::ShapeCastOp>(source))
      use = &source->getOpOperand(0);
    else
      return use;
  }
}

llvm::Error checkSingleUse(Value accumulator) {
  if (accumulator.hasOneUse())
    return llvm::Error::success();
  return makeError(
      "an accumulator has {0} uses; its columns change places, so it may have only one",
      accumulator.getNumUses());
}

llvm::Error checkStart(Value start) {
  if (matchPattern(start, m_Constant()))
    return llvm::Error::success();
  Operation *source = start.getDefiningOp();
  if (!isa_and_present<vector::TransferReadOp, vector::LoadOp>(source))
    return makeError("an accumulator comes from {0}; a flat pair needs a read or a constant",
                     source ? source->getName().getStringRef() : "an argument");
  return checkSingleUse(start);
}

/// The shuffle back needs both accumulators, so a write that precedes `ready` has to wait for it.
llvm::Error checkWriteCanWait(Operation *write, Operation *ready) {
  if (write->getBlock() != ready->getBlock() || ready->isBeforeInBlock(write))
    return llvm::Error::success();
  AliasAnalysis aliases(write->getParentOp());
  auto transfer = dyn_cast<VectorTransferOpInterface>(write);
  Value destination = write->getOperand(1);
  auto dependsOnWrite = [&](Operation &op) {
    if (write->getNumResults() != 0)
      return llvm::any_of(write->getUsers(), [&](Operation *user) { return op.isAncestor(user); });
    auto other = dyn_cast<VectorTransferOpInterface>(op);
    if (transfer && other && vector::isDisjointTransferSet(transfer, other, true))
      return false;
    return !isMemoryEffectFree(&op) && aliases.getModRef(&op, destination).isModOrRef();
  };
  for (Operation *op = write->getNextNode(); op != ready->getNextNode(); op = op->getNextNode())
    if (dependsOnWrite(*op))
      return makeError("one accumulator is written before the other is ready, and a {0} in between "
                       "may depend on that: put both writes after both contractions",
                       op->getName());
  return llvm::Error::success();
}

llvm::Expected<FlatPair> pairAt(Both<OpOperand *> uses) {
  Both<FlatContraction> members;
  for (auto [use, member] : llvm::zip(uses, members))
    if (llvm::Error error =
            FlatContraction::of(cast<vector::ContractionOp>(use->getOwner())).moveInto(member))
      return makeError("another contraction adds to the same accumulator, and {0}",
                       toString(std::move(error)));
  if (!members[0].pairsWith(members[1]))
    return makeError("two other contractions add to the same accumulators, and are not a pair");
  return FlatPair{members[0], members[1]};
}

llvm::Expected<Route> findRoute(FlatPair pair) {
  Both<OpOperand *> uses = {firstUse(&pair.low.op.getAccMutable()),
                            firstUse(&pair.high.op.getAccMutable())};
  for (OpOperand *use : uses)
    if (llvm::Error error = checkStart(use->get()))
      return error;
  Route route;
  // For each loop that has been entered, the operands of its yield that must carry the pair.
  SmallVector<Both<OpOperand *>> yields;
  Operation *ready = nullptr;
  while (true) {
    route.stages.push_back(uses);
    Operation *low = uses[0]->getOwner(), *high = uses[1]->getOwner();
    if (low->getName() != high->getName() || low->getBlock() != high->getBlock())
      return makeError("one accumulator goes to {0} and the other to {1}; they must stay side by "
                       "side until they are written",
                       low->getName(), high->getName());
    Both<Value> next;
    if (isa<vector::TransferWriteOp, vector::StoreOp>(low) && yields.empty()) {
      if (llvm::Error error = checkWriteCanWait(inProgramOrder(uses)[0], ready))
        return error;
      return route;
    }
    if (auto loop = dyn_cast<scf::ForOp>(low); loop && low == high) {
      next = {loop.getTiedLoopRegionIterArg(uses[0]), loop.getTiedLoopRegionIterArg(uses[1])};
      yields.push_back({loop.getTiedLoopYieldedValue(cast<BlockArgument>(next[0])),
                        loop.getTiedLoopYieldedValue(cast<BlockArgument>(next[1]))});
      ready = &loop.getBody()->front();
    } else if (!yields.empty() && uses == yields.back()) {
      yields.pop_back();
      ready = low->getParentOp();
      next = {ready->getResult(uses[0]->getOperandNumber()),
              ready->getResult(uses[1]->getOperandNumber())};
    } else if (isa<vector::ShapeCastOp, vector::ContractionOp>(low) && low != high) {
      if (isa<vector::ContractionOp>(low))
        if (llvm::Error error = pairAt(uses).moveInto(route.pairs.emplace_back()))
          return error;
      next = {low->getResult(0), high->getResult(0)};
      ready = inProgramOrder(uses)[1];
    } else {
      return makeError("{0} sits between the contractions and the writes, and would see the "
                       "columns out of order",
                       low->getName());
    }
    for (auto [use, value] : llvm::zip(uses, next)) {
      if (llvm::Error error = checkSingleUse(value))
        return error;
      use = &*value.use_begin();
    }
  }
}

/// The column that each lane of the low and then of the high accumulator computes. Columns are
/// dealt out in fours, as `vpunpckl` and `vpunpckh` do within each 128 bits. Eight f32 lanes take
/// the even and the odd columns, as later versions of MLIR have it.
SmallVector<int64_t> columnsOfLanes(const FlatContraction &member) {
  int64_t group = member.lanes == 8 && member.unit.element().isBF16() ? 1 : 4;
  auto columns = llvm::to_vector(llvm::seq(2 * member.lanes));
  std::ranges::stable_partition(columns, [&](int64_t column) { return column / group % 2 == 0; });
  return columns;
}

Value reshape(RewriterBase &rewriter, Value value, ArrayRef<int64_t> shape) {
  return rewriter.createOrFold<vector::ShapeCastOp>(
      value.getLoc(), VectorType::get(shape, getElementTypeOrSelf(value)), value);
}

/// Makes `uses` take their two values shuffled by the two halves of `mask`.
void shuffleAt(RewriterBase &rewriter, Both<OpOperand *> uses, ArrayRef<int64_t> mask,
               const FlatPair &origin) {
  int64_t lanes = origin.low.lanes;
  rewriter.setInsertionPoint(inProgramOrder(uses)[0]);
  Both<Value> flat = {reshape(rewriter, uses[0]->get(), lanes),
                      reshape(rewriter, uses[1]->get(), lanes)};
  for (auto [half, use] : llvm::enumerate(uses)) {
    Location location = (half ? origin.high : origin.low).op->getLoc();
    Value moved = vector::ShuffleOp::create(rewriter, location, flat[0], flat[1],
                                            mask.slice(half * lanes, lanes));
    moved = reshape(rewriter, moved, cast<VectorType>(use->get().getType()).getShape());
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(moved); });
  }
}

Value concatenate(RewriterBase &rewriter, Location location, Value first, Value second) {
  int64_t length = 2 * cast<VectorType>(first.getType()).getNumElements();
  return vector::ShuffleOp::create(rewriter, location, first, second,
                                   llvm::to_vector(llvm::seq(length)));
}

/// The upper and the lower half of B's rows, each row as wide as both members together.
Both<Value> joinRows(RewriterBase &rewriter, const FlatPair &pair) {
  Location location = pair.low.op->getLoc();
  SmallVector<int64_t> shape = {pair.low.depth, pair.low.lanes};
  Value low = reshape(rewriter, pair.low.rows.value, shape);
  Value high = reshape(rewriter, pair.high.rows.value, shape);
  SmallVector<Value> rows;
  for (int64_t row : llvm::seq(pair.low.depth)) {
    Value left = vector::ExtractOp::create(rewriter, location, low, row);
    Value right = vector::ExtractOp::create(rewriter, location, high, row);
    rows.push_back(concatenate(rewriter, location, left, right));
  }
  if (rows.size() == 2)
    return {rows[0], rows[1]};
  return {concatenate(rewriter, location, rows[0], rows[1]),
          concatenate(rewriter, location, rows[2], rows[3])};
}

void contractPacked(RewriterBase &rewriter, FlatContraction member, Value packed) {
  Value unit = reshape(rewriter, member.unit.value, {1, 1, member.depth});
  unit = extendLike(rewriter, member.unit.extension, unit);
  packed = reshape(rewriter, packed, {1, member.lanes, member.depth});
  packed = extendLike(rewriter, member.rows.extension, packed);
  Value sum = createVnniContraction(rewriter, member.op.getLoc(), unit, packed,
                                    reshape(rewriter, member.op.getAcc(), {1, member.lanes}));
  rewriter.replaceOp(member.op,
                     reshape(rewriter, sum, cast<VectorType>(member.op.getType()).getShape()));
}

void packPair(RewriterBase &rewriter, const FlatPair &pair, ArrayRef<int64_t> columns) {
  int64_t lanes = pair.low.lanes;
  rewriter.setInsertionPoint(pair.low.op->isBeforeInBlock(pair.high.op) ? pair.low.op
                                                                        : pair.high.op);
  Both<Value> rows = joinRows(rewriter, pair);
  for (auto [half, member] : llvm::enumerate(Both<FlatContraction>{pair.low, pair.high})) {
    SmallVector<int64_t> mask;
    for (int64_t column : columns.slice(half * lanes, lanes))
      for (int64_t row : llvm::seq(member.depth))
        mask.push_back(row * 2 * lanes + column);
    rewriter.setInsertionPoint(member.op);
    contractPacked(rewriter, member,
                   vector::ShuffleOp::create(rewriter, member.op.getLoc(), rows[0], rows[1], mask));
  }
}

/// Moves the earlier op of each stage down to the later one, so that both accumulators exist
/// wherever one of them is used.
void bringTogether(RewriterBase &rewriter, const Route &route) {
  for (Both<OpOperand *> uses : ArrayRef(route.stages).drop_back())
    if (auto [first, second] = inProgramOrder(uses); first != second)
      rewriter.moveOpBefore(first, second);
  Operation *write = inProgramOrder(route.stages.back())[0];
  for (OpOperand *use : route.stages.back())
    if (Operation *ready = use->get().getDefiningOp();
        ready->getBlock() == write->getBlock() && write->isBeforeInBlock(ready))
      rewriter.moveOpAfter(write, ready);
}

struct FlatPairToVnni : OpRewritePattern<vector::ContractionOp> {
  FlatPairToVnni(MLIRContext *context, HasDot hasDot, PatternBenefit benefit)
      : OpRewritePattern(context, benefit), hasDot(std::move(hasDot)) {
    setDebugName("FlatPairToVnni");
  }

  llvm::Expected<Route> plan(vector::ContractionOp op) const {
    llvm::Expected<FlatContraction> member = FlatContraction::of(op);
    if (!member)
      return member.takeError();
    if (!hasDot(member->unit.element(), member->lanes))
      return makeError("the target has no dot product of {0} into {1} lanes",
                       member->unit.element(), member->lanes);
    llvm::Expected<FlatPair> pair = FlatPair::around(*member);
    if (!pair)
      return pair.takeError();
    llvm::Expected<Route> route = findRoute(*pair);
    if (route && llvm::none_of(route->pairs, [&](const FlatPair &passed) {
          return passed.low.op == pair->low.op && passed.high.op == pair->high.op;
        }))
      return makeError("its accumulator and its partner's do not take the same way");
    return route;
  }

  LogicalResult matchAndRewrite(vector::ContractionOp op,
                                PatternRewriter &rewriter) const override {
    llvm::Expected<Route> route = plan(op);
    if (!route)
      return rewriter.notifyMatchFailure(op, toString(route.takeError()));
    SmallVector<int64_t> columns = columnsOfLanes(route->pairs.front().low);
    bringTogether(rewriter, *route);
    shuffleAt(rewriter, route->stages.front(), columns, route->pairs.front());
    shuffleAt(rewriter, route->stages.back(), invertPermutationVector(columns),
              route->pairs.back());
    for (const FlatPair &pair : route->pairs)
      packPair(rewriter, pair, columns);
    return success();
  }

  HasDot hasDot;
};

} // namespace

void populateFlatPairPatterns(RewritePatternSet &patterns, HasDot hasDot, PatternBenefit benefit) {
  patterns.add<FlatPairToVnni>(patterns.getContext(), std::move(hasDot), benefit);
}

} // namespace tilescope
