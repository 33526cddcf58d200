#include "passes/xegpu/Repair.h"

#include "core/base/Error.h"
#include "passes/version/XeGpu.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace tilescope::xe {

namespace {

using Cause = LayoutMismatch::Cause;
using Way = Repair::Way;

/// Whether the anchor's instruction can have this layout.
bool canState(const Propagation &propagation, Slot slot, const Tiling &tiling) {
  Kind kind = propagation.context.kind;
  for (Kind each : {Kind::Subgroup, Kind::Inst, Kind::Lane})
    if (tiling.misfit(each, slot.shape()))
      return false;
  const Decision *result = propagation.find(Slot::mainOf(slot.op));
  std::optional<Tiling> required =
      requiredOfAnchor(propagation.context, slot, tiling, result ? result->tiling : Tiling());
  return !required || compare(kind, tiling, *required, slot.shape()).none();
}

/// The value's layout with the fields that are wanted. A tile too small for those lanes gives way.
Tiling retargeted(const LayoutMismatch &mismatch) {
  Tiling tiling = mismatch.have.tiling.with(mismatch.kind, mismatch.want.tiling);
  if (mismatch.kind == Kind::Lane && (tiling.fittedTo(mismatch.shape).laneData != tiling.laneData ||
                                      tiling.misfit(Kind::Lane, mismatch.shape)))
    tiling.instData.clear();
  return tiling;
}

/// Changes the anchor behind `side` to agree with `other`, where their layout came down unchanged.
std::optional<Repair> reanchor(const LayoutMismatch &mismatch, const Propagation &propagation,
                               const Decision &side, const Decision &other) {
  Slot slot = side.reason.anchor;
  const Decision *stated = Slot::allOf(slot.op).empty() ? nullptr : propagation.find(slot);
  if (!stated || !side.reason.stated || slot.shape() != Extents(mismatch.shape) ||
      stated->tiling.only(mismatch.kind) != side.tiling.only(mismatch.kind))
    return std::nullopt;
  for (const Tiling &tiling : {stated->tiling.with(mismatch.kind, other.tiling), other.tiling})
    if (canState(propagation, slot, tiling))
      return Repair{
          Way::Reanchor, slot, tiling,
          formatText("Change {0} to {1}", describeOp(slot.op), tiling.brief(mismatch.kind)),
          "moves nothing"};
  return std::nullopt;
}

/// A load is repeated only within a subgroup: across them it could race with a store.
std::optional<Repair> reload(const LayoutMismatch &mismatch, const Propagation &propagation) {
  Operation *op = mismatch.value.getDefiningOp();
  bool converts = isa_and_present<xegpu::ConvertLayoutOp>(op);
  bool loads = isa_and_present<xegpu::LoadNdOp>(op) && mismatch.kind == Kind::Lane &&
               Slot::mainOf(op).descriptor()->get().getDefiningOp<xegpu::CreateNdDescOp>();
  Tiling tiling = retargeted(mismatch);
  if (!(converts || loads) || (loads && tiling.instData != mismatch.have.tiling.instData) ||
      !canState(propagation, Slot::mainOf(op), tiling))
    return std::nullopt;
  if (converts)
    return Repair{Way::Reload,
                  {},
                  tiling,
                  "Convert straight to the layout that is wanted",
                  "adds no conversion after " + describeOp(op)};
  int64_t bytes = mismatch.value.hasOneUse() ? 0
                                             : mismatch.difference.owners.total *
                                                   elementBits(mismatch.value.getType()) / 8;
  return Repair{Way::Reload,
                {},
                tiling,
                formatText("Repeat {0} with {1}", describeOp(op), tiling.brief(mismatch.kind)),
                bytes ? "reads " + bytesText(bytes) + " again" : "replaces the load",
                bytes};
}

Repair conversion(const LayoutMismatch &mismatch) {
  int64_t bytes = mismatch.bytesCrossing();
  std::string cost = bytes == 0 ? "moves nothing between owners"
                     : mismatch.kind == Kind::Subgroup
                         ? bytesText(bytes) + " cross subgroups, through shared local memory"
                         : bytesText(bytes) + " cross lanes";
  if (bytes > 0 && loopDepth(mismatch.value) > 0)
    cost += ", in every iteration";
  return {Way::Convert, {}, {}, "Convert here", cost, bytes};
}

/// Copies the ops that make `value`, each beside its original and without its layout.
Value recompute(RewriterBase &rewriter, Value value, IRMapping &copies) {
  if (copies.contains(value))
    return copies.lookup(value);
  Operation *op = value.getDefiningOp();
  for (Value operand : llvm::make_filter_range(op->getOperands(), isVector))
    recompute(rewriter, operand, copies);
  rewriter.setInsertionPointAfter(op);
  clearTemporaries(rewriter, rewriter.clone(*op, copies));
  return copies.lookup(value);
}

/// Whether `descriptor` comes from its maker through updates alone.
bool canClone(Value descriptor) {
  Operation *op = descriptor.getDefiningOp();
  while (version::movesDescriptor(op))
    op = op->getOperand(0).getDefiningOp();
  return isa_and_present<xegpu::CreateNdDescOp>(op) || version::makesScatteredDescriptor(op);
}

Value cloneDescriptor(RewriterBase &rewriter, Value descriptor, const Tiling &tiling) {
  Operation *op = descriptor.getDefiningOp();
  IRMapping operands;
  if (version::movesDescriptor(op))
    operands.map(op->getOperand(0), cloneDescriptor(rewriter, op->getOperand(0), tiling));
  rewriter.setInsertionPointAfter(op);
  Value copy = rewriter.clone(*op, operands)->getResult(0);
  writeDescriptor(rewriter, copy, tiling);
  return copy;
}

void restate(RewriterBase &rewriter, Slot slot, const Tiling &tiling) {
  slot.write(rewriter, tiling);
  OpOperand *use = slot.descriptor();
  if (!use)
    return;
  Tiling layout = slot.forDescriptor(tiling);
  if (canClone(use->get())) {
    Value own = cloneDescriptor(rewriter, use->get(), layout);
    rewriter.modifyOpInPlace(slot.op, [&] { use->set(own); });
    return;
  }
  for (Value member : descriptorFamily(use->get()))
    writeDescriptor(rewriter, member, layout);
}

/// The value that the mismatch's use is to take.
Value makeStandIn(RewriterBase &rewriter, const LayoutMismatch &mismatch, const Repair &repair) {
  Value value = mismatch.value;
  Tiling have = mismatch.have.tiling.completedBy(writtenLayout(value));
  Tiling want = mismatch.kind == Kind::Subgroup ? mismatch.want.tiling : retargeted(mismatch);
  if (repair.way == Way::CloneDescriptor)
    return cloneDescriptor(rewriter, value, mismatch.want.tiling);
  if (repair.way == Way::Recompute) {
    IRMapping copies;
    return recompute(rewriter, value, copies);
  }
  rewriter.setInsertionPointAfterValue(value);
  if (repair.way == Way::Reload) {
    Operation *copy = rewriter.clone(*value.getDefiningOp());
    restate(rewriter, Slot::mainOf(copy), repair.tiling);
    return copy->getResult(0);
  }
  MLIRContext *context = value.getContext();
  return xegpu::ConvertLayoutOp::create(rewriter, mismatch.op->getLoc(), value.getType(), value,
                                        have.attributeFor(mismatch.shape, context),
                                        want.attributeFor(mismatch.shape, context));
}

/// Applies repairs, and lets the uses that want one value in one layout share its stand-in.
class Mender {
public:
  explicit Mender(RewriterBase &rewriter) : rewriter(rewriter) {}

  void apply(const LayoutMismatch &mismatch, const Repair &repair) {
    if (repair.way == Way::Reanchor) {
      if (OpOperand *descriptor = repair.slot.descriptor())
        replaced.insert(descriptor->get());
      return restate(rewriter, repair.slot, repair.tiling);
    }
    Value &standIn =
        standIns[{mismatch.value, mismatch.want.tiling.attribute(rewriter.getContext())}];
    if (!standIn)
      standIn = makeStandIn(rewriter, mismatch, repair);
    rewriter.modifyOpInPlace(mismatch.op, [&] { mismatch.use->set(standIn); });
    replaced.insert(mismatch.value);
  }

  void eraseLeftovers(FunctionOpInterface function) {
    function->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op->getNumResults() != 1 || !replaced.contains(op->getResult(0)) ||
          op->getNumRegions() > 0 || !isOpTriviallyDead(op))
        return;
      replaced.insert_range(op->getOperands());
      rewriter.eraseOp(op);
    });
  }

private:
  RewriterBase &rewriter;
  DenseMap<std::pair<Value, Attribute>, Value> standIns;
  DenseSet<Value> replaced;
};

/// Lanes are repaired before tiles are chosen and after they are cut, when tiles mean nothing.
void eraseIdleConversions(RewriterBase &rewriter, FunctionOpInterface function, Kind repaired) {
  function->walk([&](xegpu::ConvertLayoutOp op) {
    Tiling from = Slot{op, 0}.written(), to = Slot{op, 1}.written();
    if (llvm::all_of(ArrayRef{Kind::Subgroup, Kind::Inst, Kind::Lane}, [&](Kind kind) {
          return (kind == Kind::Inst && repaired == Kind::Lane) ||
                 compare(kind, from, to, shapeOf(op)).none();
        }))
      rewriter.replaceOp(op, op.getSource());
  });
}

/// The layouts of a function, and what it takes to make them agree.
struct Plan {
  Propagation propagation;
  std::vector<std::pair<LayoutMismatch, Repair>> repairs;
  std::vector<LayoutMismatch> beyondRepair;
  double cost = 0;
};

llvm::Expected<Plan> makePlan(FunctionOpInterface function, Kind kind, PropagationOptions options) {
  llvm::Expected<Propagation> propagation = propagate(function, kind, options);
  if (!propagation)
    return propagation.takeError();
  Plan plan{std::move(*propagation)};
  constexpr double tripsPerLoop = 16, hopeless = 1e30;
  DenseSet<std::pair<Value, Attribute>> paidFor;
  for (LayoutMismatch &mismatch : findMismatches(function, plan.propagation)) {
    std::vector<Repair> repairs = repairsFor(mismatch, plan.propagation);
    if (!repairs.empty() && (mismatch.isClaim() || repairs.front().way != Way::Reanchor)) {
      if (paidFor.insert({mismatch.value, mismatch.want.tiling.attribute(function.getContext())})
              .second)
        plan.cost +=
            (1 + repairs.front().bytes) * std::pow(tripsPerLoop, loopDepth(mismatch.value));
      plan.repairs.emplace_back(std::move(mismatch), repairs.front());
    } else if (mismatch.weight == LayoutMismatch::Weight::Conflict ||
               (mismatch.cause == Cause::Descriptor && !isa<xegpu::PrefetchNdOp>(mismatch.op))) {
      plan.cost += hopeless;
      plan.beyondRepair.push_back(std::move(mismatch));
    }
  }
  return plan;
}

/// Between anchors the layouts are free, so conversions can go before or after the ops there.
llvm::Expected<Plan> cheapestPlan(FunctionOpInterface function, Kind kind) {
  llvm::Expected<Plan> best = makePlan(function, kind, {.keepWritten = true});
  for (bool forwardFirst : {false, true})
    if (best && best->cost > 0) {
      Plan other = llvm::cantFail(makePlan(function, kind, {.forwardFirst = forwardFirst}));
      if (other.cost < best->cost && other.propagation.failures.empty())
        *best = std::move(other);
    }
  return best;
}

} // namespace

std::vector<Repair> repairsFor(const LayoutMismatch &mismatch, const Propagation &propagation) {
  std::vector<Repair> repairs;
  auto offer = [&](std::optional<Repair> repair) {
    if (repair)
      repairs.push_back(std::move(*repair));
  };
  if (mismatch.isClaim()) {
    offer(Repair{Way::Reanchor, mismatch.slot, mismatch.want.tiling,
                 formatText("Change {0} of {1} to {2}", mismatch.slot.attributeName(),
                            describeOp(mismatch.op), mismatch.want.tiling.brief(mismatch.kind)),
                 "moves nothing"});
  } else if (mismatch.cause == Cause::Descriptor && canClone(mismatch.value)) {
    offer(Repair{Way::CloneDescriptor, {}, {}, "Give it a descriptor of its own", "moves nothing"});
  } else if (mismatch.cause == Cause::Use) {
    if (isCheapToRecompute(mismatch.value))
      offer(Repair{Way::Recompute, {}, {}, "Make the value again", "moves nothing"});
    offer(reload(mismatch, propagation));
    // MLIR converts no vectors of indices.
    if (!getElementTypeOrSelf(mismatch.value).isIndex())
      offer(conversion(mismatch));
    offer(reanchor(mismatch, propagation, mismatch.want, mismatch.have));
    offer(reanchor(mismatch, propagation, mismatch.have, mismatch.want));
  }
  return repairs;
}

void applyRepairAlone(RewriterBase &rewriter, const LayoutMismatch &mismatch,
                      const Repair &repair) {
  auto function = mismatch.op->getParentOfType<FunctionOpInterface>();
  Mender mender(rewriter);
  mender.apply(mismatch, repair);
  mender.eraseLeftovers(function);
  eraseIdleConversions(rewriter, function, mismatch.kind);
}

llvm::Error applyRepair(RewriterBase &rewriter, const LayoutMismatch &mismatch,
                        const Repair &repair) {
  auto function = mismatch.op->getParentOfType<FunctionOpInterface>();
  Mender mender(rewriter);
  mender.apply(mismatch, repair);
  mender.eraseLeftovers(function);
  llvm::Expected<Propagation> propagation =
      propagate(function, mismatch.kind, {.keepWritten = repair.way != Way::Reanchor});
  if (!propagation)
    return propagation.takeError();
  writeLayouts(rewriter, function, *propagation);
  eraseIdleConversions(rewriter, function, mismatch.kind);
  return llvm::Error::success();
}

llvm::Expected<std::vector<LayoutMismatch>>
resolveMismatches(RewriterBase &rewriter, FunctionOpInterface function, Kind kind) {
  // Claims are put right first, then values, then what the copies of values want in turn.
  constexpr int mostRounds = 12;
  bool settled = false;
  for (int round = 0;; ++round) {
    eraseIdleConversions(rewriter, function, kind);
    // Once values have stand-ins, choosing anew would undo them.
    llvm::Expected<Plan> plan =
        settled ? makePlan(function, kind, {.keepWritten = true}) : cheapestPlan(function, kind);
    if (!plan)
      return plan.takeError();
    auto claim = [](const auto &entry) { return entry.first.isClaim(); };
    bool claims = llvm::any_of(plan->repairs, claim);
    if (!claims && plan->beyondRepair.empty())
      writeLayouts(rewriter, function, plan->propagation);
    if (!claims && (plan->repairs.empty() || !plan->beyondRepair.empty()))
      return std::move(plan->beyondRepair);
    if (round == mostRounds)
      return std::vector{plan->repairs.front().first};
    settled |= !claims;
    Mender mender(rewriter);
    for (const auto &entry : plan->repairs)
      if (claim(entry) == claims)
        mender.apply(entry.first, entry.second);
    mender.eraseLeftovers(function);
  }
}

} // namespace tilescope::xe
