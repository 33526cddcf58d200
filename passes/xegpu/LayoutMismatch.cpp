#include "passes/xegpu/LayoutMismatch.h"

#include "core/base/Error.h"
#include "passes/common/Search.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

using Cause = LayoutMismatch::Cause;
using Weight = LayoutMismatch::Weight;

bool isPrefetch(Operation *op) { return isa<xegpu::PrefetchNdOp, xegpu::PrefetchOp>(op); }

bool isUniform(Value value) {
  SplatElementsAttr splat;
  auto broadcast = value.getDefiningOp<vector::BroadcastOp>();
  return matchPattern(value, m_Constant(&splat)) || (broadcast && !isVector(broadcast.getSource()));
}

class Finder {
public:
  explicit Finder(const Propagation &propagation)
      : propagation(propagation), kind(propagation.context.kind) {
    for (const Propagation::Failure &failure : propagation.failures)
      failures[failure.op] = &failure;
  }

  std::vector<LayoutMismatch> run(FunctionOpInterface function) && {
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (const Propagation::Failure *failure = failures.lookup(op))
        addFailure(*failure);
      for (Slot slot : Slot::allOf(op))
        checkClaim(slot);
      for (OpOperand &use : op->getOpOperands())
        checkUse(use);
      if (auto conversion = dyn_cast<xegpu::ConvertLayoutOp>(op))
        checkConversion(conversion);
      else if (auto cast = dyn_cast<vector::ShapeCastOp>(op))
        checkCast(cast);
      else if (auto reduction = dyn_cast<vector::MultiDimReductionOp>(op))
        checkReduction(op, reduction.getReductionDims());
      else if (isa<vector::ReductionOp>(op))
        checkReduction(op, {0});
      if (kind == Kind::Subgroup && failures.empty())
        checkMissing(op);
    });
    if (!unstated.empty())
      add(Cause::Missing, Weight::Note, unstated.front(),
          formatText("{0} has no subgroup layout{1}. xegpu-wg-to-sg-distribute needs one on each "
                     "op, and tile-xegpu-propagate supplies them",
                     unstated.front()->getName().stripDialect(),
                     unstated.size() > 1 ? formatText(", like {0} more", unstated.size() - 1)
                                         : ""));
    return std::move(found);
  }

private:
  void add(Cause cause, Weight weight, Operation *op, std::string message) {
    found.push_back({cause, weight, kind, op, std::move(message)});
  }

  /// Null where the two agree. The caller writes the message.
  LayoutMismatch *meet(Cause cause, Operation *op, Value value, Extents shape, const Decision &have,
                       const Decision &want) {
    Difference difference = compare(kind, have.tiling, want.tiling, shape);
    if (difference.none())
      return nullptr;
    Weight weight = difference.owners.sent > 0 && !isPrefetch(op) ? Weight::Conflict : Weight::Note;
    found.push_back({cause, weight, kind, op, "", value, have, want, Dims(shape), difference});
    return &found.back();
  }

  void addFailure(const Propagation::Failure &failure) {
    if (failure.recovered)
      return add(Cause::NarrowInsert, Weight::Note, failure.op,
                 formatText("insert_strided_slice keeps its user's {0} layout: {1}", kindName(kind),
                            failure.message));
    bool harmless = isPrefetch(failure.op) || (kind != Kind::Subgroup && !failure.misfit);
    add(failure.misfit ? Cause::Misfit : Cause::Rule, harmless ? Weight::Note : Weight::Conflict,
        failure.op,
        formatText(failure.misfit ? "the {0} layout of {1} does not fit: {2}"
                                  : "no {0} layout goes through {1}: {2}",
                   kindName(kind), failure.op->getName().stripDialect(), failure.message));
    found.back().value = failure.value;
  }

  void checkClaim(Slot slot) {
    const Decision *claim = propagation.find(slot),
                   *result = propagation.find(Slot::mainOf(slot.op));
    if (!claim || !result)
      return;
    std::optional<Tiling> required =
        requiredOfAnchor(propagation.context, slot, claim->tiling, result->tiling);
    if (!required)
      return;
    Value value = slot.operand() ? slot.operand()->get() : slot.result();
    Decision want{claim->tiling.with(kind, *required), {Reason::Origin::SetUp, slot.op, {}, slot}};
    LayoutMismatch *mismatch =
        meet(kind == Kind::Subgroup ? Cause::SplitK : Cause::Hardware, slot.op,
             value ? value : slot.descriptor()->get(), slot.shape(), *claim, want);
    if (!mismatch)
      return;
    mismatch->slot = slot;
    std::string claimed = claim->tiling.brief(kind), needed = required->brief(kind);
    if (kind == Kind::Inst) {
      mismatch->message =
          formatText("{0} claims {1}, and the nearest that an instruction takes is {2}",
                     slot.op->getName().stripDialect(), claimed, needed);
      return;
    }
    if (kind == Kind::Lane) {
      mismatch->message =
          formatText("{0} claims {1}, but the hardware uses {2} for tiles of {3}, whatever the "
                     "attribute says: {4}",
                     slot.op->getName().stripDialect(), claimed, needed,
                     shapeText(claim->tiling.tileShape(slot.shape())), consequence(*mismatch));
      return;
    }
    mismatch->weight = Weight::Conflict;
    size_t k = slot.index == 0 ? 1 : 0;
    int64_t held = claim->tiling.blockShape(slot.shape())[k];
    mismatch->message = formatText(
        "{0}. {1} is {2}, and dpas needs {3}: {4}",
        held < slot.shape()[k]
            ? formatText(
                  "K is split across subgroups and never summed: a block of {0} holds {1} of "
                  "its {2}",
                  "AB"[slot.index], held, slot.shape()[k])
            : formatText("the subgroup that computes a block of C does not hold its {0}",
                         slot.index == 0 ? "rows of A" : "columns of B"),
        slot.attributeName(), claimed, needed, consequence(*mismatch));
  }

  void checkUse(OpOperand &use) {
    Value value = use.get();
    const Decision *have = propagation.find(value);
    auto want = propagation.demands.find(&use);
    if (!have || want == propagation.demands.end())
      return;
    Operation *op = use.getOwner();
    bool lacksOrders = kind == Kind::Subgroup && isa<vector::TransposeOp>(op) && !hasOrders(op);
    LayoutMismatch *mismatch = meet(isVector(value) ? Cause::Use : Cause::Descriptor, op, value,
                                    shapeOf(value), *have, want->second);
    if (!mismatch) {
      if (lacksOrders)
        add(Cause::Orders, Weight::Note, op,
            "this transpose keeps every element in its subgroup, but xegpu-wg-to-sg-distribute "
            "takes it only with explicit orders that are swapped, [0, 1] and [1, 0]");
      return;
    }
    mismatch->use = &use;
    mismatch->message = describeUse(*mismatch) + ": " + consequence(*mismatch);
    bool written = have->reason.origin == Reason::Origin::Written;
    if (lacksOrders)
      mismatch->message += ". A transpose needs explicit orders on its source and its result that "
                           "are swapped, [0, 1] and [1, 0]";
    if (isPrefetch(op))
      mismatch->message = describeUse(*mismatch) + "; a prefetch moves no values";
    if (isUniform(value) || (!written && isCheapToRecompute(value))) {
      mismatch->weight = written ? Weight::Note : Weight::Quiet;
      mismatch->message = describeUse(*mismatch) + "; it can be made again in the other layout";
    }
    bool chosen = have->reason.stated && want->second.reason.stated;
    if (isVector(value) ? !chosen && kind == Kind::Inst : !written)
      mismatch->weight = Weight::Quiet;
  }

  /// True too where propagation will write them.
  static bool hasOrders(Operation *transpose) {
    return llvm::all_of(ArrayRef<Value>{transpose->getOperand(0), transpose->getResult(0)},
                        [](Value value) {
                          Tiling written = writtenLayout(value);
                          return written.empty() || !written.order.empty();
                        });
  }

  void checkConversion(xegpu::ConvertLayoutOp op) {
    const Decision *from = propagation.find(Slot{op, 0}), *to = propagation.find(Slot{op, 1});
    if (!from || !to || compare(kind, from->tiling, to->tiling, shapeOf(op)).owners.changed == 0)
      return;
    LayoutMismatch *mismatch = meet(Cause::Conversion, op, op, shapeOf(op), *from, *to);
    mismatch->weight = Weight::Note;
    mismatch->message = formatText(
        "in this conversion {0}. MLIR 22 {1}; tile-xegpu-lower-conversions lowers it",
        consequence(*mismatch), kind == Kind::Lane ? "erases it in silence" : "cannot lower it");
  }

  void checkCast(vector::ShapeCastOp op) {
    const Decision *result = propagation.find(op.getResult());
    auto source = propagation.demands.find(&op.getSourceMutable());
    if (!result || source == propagation.demands.end())
      return;
    Extents from = shapeOf(op.getSource());
    OwnerChange change =
        compareAcrossCast(kind, source->second.tiling, from, result->tiling, shapeOf(op));
    if (change.sent == 0)
      return;
    LayoutMismatch mismatch{Cause::Reshape, Weight::Conflict, kind, op, "", op,
                            source->second, *result};
    mismatch.difference.owners = change;
    mismatch.message =
        formatText("a cast from {0} as {1} to {2} as {3} does not keep the owners: {4}",
                   shapeText(from), source->second.tiling.brief(kind), shapeText(shapeOf(op)),
                   result->tiling.brief(kind), consequence(mismatch));
    found.push_back(std::move(mismatch));
  }

  void checkReduction(Operation *op, Extents reduced) {
    // A scalar has no layout, so its reduction takes the source as it comes.
    auto demand = propagation.demands.find(&op->getOpOperand(0));
    const Decision *source =
        demand != propagation.demands.end() ? &demand->second : propagation.find(op->getOperand(0));
    Extents shape = shapeOf(op->getOperand(0));
    if (kind != Kind::Subgroup || !source || source->tiling.rank() != shape.size())
      return;
    const Tiling &tiling = source->tiling;
    for (int64_t dim : reduced)
      if (int64_t owners = std::min(tiling.visible(tiling.sgLayout)[dim],
                                    shape[dim] / tiling.blockShape(shape)[dim]);
          owners > 1)
        return add(
            Cause::CrossReduction, Weight::Note, op,
            formatText("this reduction is over dimension {0}, which spans {1} subgroups. "
                       "MLIR 22 cannot lower that; tile-xegpu-lower-reductions does, through "
                       "shared local memory",
                       dim, owners));
  }

  void checkMissing(Operation *op) {
    if (propagation.anchors.contains(op)
            ? !Slot::mainOf(op).written().has(kind)
            : op->getNumRegions() == 0 && op->getNumResults() > 0 && isVector(op->getResult(0)) &&
                  !writtenLayout(op->getResult(0)).has(kind))
      unstated.push_back(op);
    if (isa<vector::ReductionOp, vector::MultiDimReductionOp>(op) && !isVector(op->getResult(0)))
      return;
    for (OpOperand &use : op->getOpOperands())
      if (isVector(use.get()) && propagation.find(use.get()) && !propagation.demands.contains(&use))
        if (const Tiling &tiling = propagation.find(use.get())->tiling;
            Extents(tiling.blockShape(shapeOf(use.get()))) != shapeOf(use.get()))
          return add(
              Cause::Missing, Weight::Conflict, op,
              formatText("{0} has no layout, and no rule gives it one, but {1} is spread over "
                         "subgroups as {2}",
                         op->getName().getStringRef(), roleOf(use), tiling.brief(kind)));
  }

  const Propagation &propagation;
  Kind kind;
  DenseMap<Operation *, const Propagation::Failure *> failures;
  std::vector<Operation *> unstated;
  std::vector<LayoutMismatch> found;
};

void findUndistributed(FunctionOpInterface function, std::vector<LayoutMismatch> &found) {
  function->walk([&](gpu::WarpExecuteOnLane0Op region) {
    // Distribution works back from the region's end, so the last op is the one that it stopped at.
    Operation *last = region.getBody()->back().getPrevNode();
    if (!last)
      return;
    found.push_back(
        {Cause::Undistributed, Weight::Conflict, Kind::Lane, last,
         formatText("{0} was not distributed to lanes: it is the last of {1} ops left in "
                    "gpu.warp_execute_on_lane_0",
                    last->getName().getStringRef(), region.getBody()->getOperations().size() - 1)});
  });
}

bool statesKind(FunctionOpInterface function, Kind kind) {
  auto states = [&](Slot slot) { return slot.written().has(kind); };
  return anyOp(function, [&](Operation *op) { return llvm::any_of(Slot::allOf(op), states); });
}

} // namespace

int64_t LayoutMismatch::bytesCrossing() const {
  return value ? llvm::divideCeil(difference.owners.sent * elementBits(value.getType()), 8) : 0;
}

std::vector<LayoutMismatch> findMismatches(FunctionOpInterface function,
                                           const Propagation &propagation) {
  return Finder(propagation).run(function);
}

llvm::Expected<std::vector<Propagation>> propagateAsWritten(FunctionOpInterface function) {
  std::vector<Propagation> propagations;
  std::optional<Level> level = levelOf(function);
  for (Kind kind : {Kind::Subgroup, Kind::Inst, Kind::Lane}) {
    // Lanes are left open in a workgroup-level function until it names some.
    bool bears = kind == Kind::Subgroup ? level == Level::Workgroup
                                        : level != Level::Lane && statesKind(function, kind);
    if (!bears && !(kind == Kind::Lane && level == Level::Subgroup))
      continue;
    llvm::Expected<Propagation> propagation = propagate(function, kind, {.keepWritten = true});
    if (!propagation)
      return propagation.takeError();
    propagations.push_back(std::move(*propagation));
  }
  return propagations;
}

std::vector<LayoutMismatch> findMismatches(Operation *root) {
  std::vector<LayoutMismatch> found;
  for (FunctionOpInterface function : xegpuFunctions(root)) {
    findUndistributed(function, found);
    llvm::Expected<std::vector<Propagation>> propagations = propagateAsWritten(function);
    if (!propagations) {
      found.push_back({Cause::Rule, Weight::Note, Kind::Subgroup, function,
                       "layouts are not checked: " + llvm::toString(propagations.takeError())});
      continue;
    }
    // A conflict between subgroups hides what differs within them.
    DenseSet<std::pair<Operation *, OpOperand *>> conflicted;
    for (const Propagation &propagation : *propagations)
      for (LayoutMismatch &mismatch : findMismatches(function, propagation)) {
        std::pair place(mismatch.op, mismatch.use);
        if (mismatch.weight == Weight::Quiet ||
            (mismatch.kind != Kind::Subgroup && conflicted.contains(place)))
          continue;
        if (mismatch.kind == Kind::Subgroup && mismatch.weight == Weight::Conflict)
          conflicted.insert(place);
        found.push_back(std::move(mismatch));
      }
  }
  std::ranges::stable_partition(found, [](auto &each) { return each.weight == Weight::Conflict; });
  return found;
}

bool isCheapToRecompute(Value value) {
  constexpr size_t mostOps = 48;
  llvm::SetVector<Value> parts;
  parts.insert(value);
  for (size_t next = 0; next < parts.size(); ++next) {
    Operation *op = parts[next].getDefiningOp();
    if (!op || parts.size() > mostOps || hasSetUpRule(op) || !isPure(op) ||
        !(hasInferenceRule(op) ||
          isa<arith::ConstantOp, vector::StepOp, vector::ConstantMaskOp, vector::CreateMaskOp>(op)))
      return false;
    parts.insert_range(llvm::make_filter_range(op->getOperands(), isVector));
  }
  return true;
}

} // namespace tilescope::xe
