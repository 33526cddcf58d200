#include "core/engine/inside/causes/LoopSlicing.h"

#include "core/base/Error.h"

#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/Analysis/Utils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::affine;

namespace tilescope {
namespace {

using Slice = ComputationSliceState;
constexpr const char *forceIt = "add the option maximal, which ignores the cost";

template <class Op>
Operation *firstWithin(const Slicing &nests, function_ref<bool(Op)> wanted) {
  Operation *found = nullptr;
  for (Operation *nest : {nests.source, nests.target})
    nest->walk<WalkOrder::PreOrder>([&](Op op) {
      if (!found && wanted(op))
        found = op;
    });
  return found;
}

Operation *firstOpenLoop(const Slicing &nests) {
  return firstWithin<AffineForOp>(nests,
                                  [](AffineForOp loop) { return !getConstantTripCount(loop); });
}

Requirement refusalOf(FusionResult result, const Slicing &nests) {
  if (Operation *branch = firstWithin<AffineIfOp>(nests, [](AffineIfOp) { return true; }))
    return {"the pass slices only nests without conditions", "a nest holds " + mentionText(branch),
            false, "move the condition into the bounds, or use arith.select"};
  switch (result.value) {
  case FusionResult::FailBlockDependence:
    return {"the fused nest needs a place that keeps every dependence",
            "an op between them uses what one of them accesses", false,
            "move that op before or after both"};
  case FusionResult::FailFusionDependence:
    return {
        "fusion must keep reads and writes in their order",
        "an iteration of one nest would overtake one of the other that touches the same element",
        false, "write to a separate buffer, or shift one of the loops"};
  case FusionResult::FailIncorrectSlice:
    return {"a slice must keep to the iterations that its nest has",
            formatText("{0} needs iterations that {1} does not run", mentionText(nests.target),
                       mentionText(nests.source)),
            false, "give both the same bounds and steps, by peeling"};
  default:
    if (Operation *open = firstOpenLoop(nests))
      return {"MLIR cannot then work out which iterations belong together",
              mentionText(open) + " has no constant trip count", false,
              "make the bounds constant, or fuse before lowering to loops"};
    return {"the pass must know which iterations belong together",
            "MLIR cannot relate the iterations of the two", false,
            "normalize the loops, and keep mod, floordiv and symbols out of the indices"};
  }
}

/// The slices from the outermost loop to the innermost in which one is legal. None if it is
/// nowhere.
SmallVector<Slice, 4> requireLegal(Checklist &list, const Slicing &nests) {
  SmallVector<Slice, 4> slices;
  size_t deepest = 0;
  FusionResult outermost = FusionResult::FailPrecondition;
  for (unsigned depth = getNestingDepth(nests.target) + 1; depth <= nests.depth; ++depth) {
    FusionResult result =
        canFuseLoops(nests.source, nests.target, depth, &slices.emplace_back(), nests.strategy);
    if (slices.size() == 1)
      outermost = result;
    if (result.value == FusionResult::Success)
      deepest = slices.size();
  }
  slices.truncate(deepest);
  if (deepest)
    list.require(true, formatText("fusion is legal down to depth {0}", deepest),
                 "fusion must keep reads and writes in their order", "");
  else
    list.requirements.push_back(refusalOf(outermost, nests));
  return slices;
}

/// By what fraction the work of both nests grows with this slice.
std::optional<double> extraWork(const Slicing &nests, const Slice &slice) {
  LoopNestStats source, target;
  int64_t fused = 0;
  if (slice.isEmpty() || !getLoopNestStats(nests.source, &source) ||
      !getLoopNestStats(nests.target, &target) ||
      !getFusionComputeCost(nests.source, source, nests.target, target, slice, &fused))
    return std::nullopt;
  int64_t apart = getComputeCost(nests.source, source) + getComputeCost(nests.target, target);
  return static_cast<double>(fused) / static_cast<double>(apart) - 1;
}

/// The bytes that `access` touches in a slice, or in its whole nest. 0 where that is unknown.
int64_t bytesTouched(Operation *access, const Slice *slice) {
  MemRefRegion region(access->getLoc());
  return succeeded(region.compute(access, 0, slice)) ? region.getRegionSize().value_or(0) : 0;
}

bool requireExtraWork(Checklist &list, double extra, bool cyclic,
                      const LoopFusionOptions &options) {
  std::string actual = extra > 0
                           ? formatText("recomputing would add {0:F0}% to the work", extra * 100)
                           : "fusion adds no work";
  if (cyclic)
    return list.require(extra <= 0, actual,
                        "a nest whose iterations build on each other cannot be recomputed",
                        "have each of its results used by just one iteration of the other nest");
  return list.require(extra <= options.tolerance, actual,
                      formatText("compute-tolerance allows {0:F0}%", options.tolerance * 100),
                      formatText("set compute-tolerance={0:F2}, or {1}",
                                 std::floor(extra * 100 + 1) / 100, forceIt));
}

bool requireKnownCost(Checklist &list, const Slicing &nests) {
  if (Operation *unknown = firstOpenLoop(nests))
    return list.require(false, mentionText(unknown) + " has no constant trip count",
                        "the pass fuses only what it can cost", forceIt);
  Operation *hidden = firstWithin<AffineForOp>(nests, [&](AffineForOp loop) {
    return loop != nests.source && loop != nests.target && !isa<AffineForOp>(loop->getParentOp());
  });
  return list.require(!hidden,
                      hidden ? mentionText(hidden) + " lies within " +
                                   mentionText(hidden->getParentOp())
                             : "all trip counts are constant",
                      "the pass fuses only what it can cost", forceIt);
}

/// The slice that the pass would choose: of those that it can afford, the one that touches least.
const Slice *requireWorthwhile(Checklist &list, const Slicing &nests, ArrayRef<Slice> slices,
                               bool cyclic, const LoopFusionOptions &options) {
  struct Choice {
    const Slice *slice;
    double extra;
    int64_t bytes;
  };
  bool byBytes = nests.shared.size() == 1;
  Operation *access = nests.shared.front();
  SmallVector<Choice> choices;
  for (const Slice &slice : llvm::reverse(byBytes ? slices : slices.take_back()))
    if (std::optional<double> extra = extraWork(nests, slice))
      if (int64_t bytes = byBytes ? bytesTouched(access, &slice) : 1)
        choices.push_back({&slice, *extra, bytes});
  std::optional<int64_t> room = getMemoryFootprintBytes(nests.source);
  bool sized = room && getMemoryFootprintBytes(nests.target) && bytesTouched(access, nullptr);
  if (choices.empty() || (byBytes && !sized)) {
    list.require(false, "MLIR cannot tell how much a slice computes or touches",
                 "the pass fuses only what it can cost", forceIt);
    return nullptr;
  }
  double allowed = cyclic ? 0 : options.tolerance;
  const Choice &best = *std::ranges::min_element(choices, {}, [&](const Choice &choice) {
    return std::pair(std::max(choice.extra, allowed), choice.bytes);
  });
  if (!requireExtraWork(list, best.extra, cyclic, options))
    return nullptr;
  if (byBytes && best.bytes > *room)
    list.require(false,
                 formatText("a slice touches {0} bytes, and its whole nest {1}", best.bytes, *room),
                 "fusion must not use more memory", forceIt);
  return best.slice;
}

} // namespace

void requireSlice(Checklist &list, const Slicing &nests, const LoopFusionOptions &options) {
  SmallVector<Slice, 4> slices = requireLegal(list, nests);
  if (slices.empty())
    return;
  bool cyclic = hasCyclicDependence(nests.source);
  const Slice *chosen = &slices.back();
  if (!options.maximal) {
    chosen = requireKnownCost(list, nests) ? requireWorthwhile(list, nests, slices, cyclic, options)
                                           : nullptr;
  } else if (cyclic) {
    if (std::optional<double> extra = extraWork(nests, *chosen))
      requireExtraWork(list, *extra, cyclic, options);
    else
      list.require(false, "MLIR cannot tell whether fusion would recompute anything",
                   "a nest whose iterations build on each other cannot be recomputed",
                   "make the trip counts constant");
  }
  if (chosen && nests.strategy.getStrategy() == FusionStrategy::Sibling) {
    bool whole = chosen->isMaximal().value_or(false);
    list.require(whole,
                 whole ? "they run over the same iterations"
                       : "MLIR cannot show that they run over the same iterations",
                 "a sibling moves only as a whole", "give both the same constant bounds and steps");
  }
}

} // namespace tilescope
