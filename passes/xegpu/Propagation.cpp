#include "passes/xegpu/Propagation.h"

#include "core/base/Error.h"
#include "passes/common/Search.h"
#include "passes/version/XeGpu.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <map>

using namespace mlir;

namespace tilescope::xe {

namespace {

using Origin = Reason::Origin;

int64_t subgroupsInLaunch(FunctionOpInterface function, int64_t lanes) {
  auto kernel = dyn_cast<gpu::GPUFuncOp>(function.getOperation());
  if (!kernel || !kernel.getKnownBlockSize())
    return 0;
  return std::min<int64_t>(computeProduct(Dims(*kernel.getKnownBlockSize())) / lanes, 1 << 16);
}

class Propagator {
public:
  Propagator(FunctionOpInterface function, const RuleContext &context, PropagationOptions options)
      : options(options), kind(context.kind), result(context) {
    function->walk<WalkOrder::PreOrder>([&](Operation *op) {
      positions[op] = ops.size();
      ops.push_back(op);
      if (size_t slots = Slot::allOf(op).size(); slots && !Slot::mainOf(op).shape().empty())
        result.anchors[op].resize(slots);
    });
  }

  Propagation run() && {
    // What the IR states comes first, so that no rule overrides it.
    if (options.keepWritten)
      takeTemporaries();
    for (auto &[op, slots] : result.anchors)
      if (Slot::mainOf(op).written().has(kind) || !followsItsUser(kind, op))
        settleAnchor(op, nullptr);
    for (auto &[op, slots] : result.anchors)
      for (Slot slot : Slot::allOf(op))
        if (slot.written().has(kind))
          settleSlot(slot, nullptr);
    drain();
    takeTemporaries();
    drain();
    settleRemainingAnchors();
    settleDescriptors();
    return std::move(result);
  }

private:
  struct Offer {
    Value value;
    Decision decision;
  };

  void fail(Operation *op, llvm::Error error) {
    std::string message = llvm::toString(std::move(error));
    if (failed.insert(op).second)
      result.failures.push_back({op, message});
  }

  /// Reports a layout that does not fit at its source, and not again at each use.
  bool fits(Operation *op, Value value, const Tiling &tiling, Extents shape) {
    std::optional<std::string> problem = tiling.misfit(kind, shape);
    if (problem && failed.insert(op).second)
      result.failures.push_back({op, *problem, value, true});
    return !problem;
  }

  void enqueue(Value value, Decision decision, int depth, bool forward) {
    size_t position = positions.lookup(decision.reason.op);
    queue.emplace(std::tuple(-depth, forward != options.forwardFirst, position),
                  Offer{value, std::move(decision)});
  }

  void demand(OpOperand &use, const Tiling &tiling, const Reason &cause, Value from) {
    Decision wanted{tiling.fittedTo(shapeOf(use.get())),
                    {Origin::Demand, use.getOwner(), from, cause.anchor, cause.stated}};
    if (!fits(use.getOwner(), use.get(), wanted.tiling, shapeOf(use.get())))
      return;
    result.demands[&use] = wanted;
    // A conversion would follow the definition, however deep the use is.
    if (isVector(use.get()))
      enqueue(use.get(), wanted, loopDepth(use.get()), false);
  }

  void drain() {
    while (!queue.empty()) {
      Offer offer = std::move(queue.extract(queue.begin()).mapped());
      if (result.values.contains(offer.value))
        continue;
      Operation *op = offer.value.getDefiningOp();
      if (result.anchors.contains(op))
        settleAnchor(op, &offer.decision);
      else if (!op || !hasInferenceRule(op) || offer.decision.reason.origin == Origin::Forward)
        decide(offer.value, offer.decision);
      else
        setUp(op, offer);
    }
  }

  void setUp(Operation *op, Offer &offer) {
    Decision &decision = offer.decision;
    Tiling own;
    if (llvm::Error error = setUpResult(result.context, op, decision.tiling).moveInto(own)) {
      // Lanes can shuffle into place what is too narrow to be inserted.
      if (!isa<vector::InsertStridedSliceOp>(op))
        return fail(op, std::move(error));
      result.failures.push_back(
          {.op = op, .message = llvm::toString(std::move(error)), .recovered = true});
      own = decision.tiling;
    }
    if (own.only(kind) != decision.tiling.only(kind))
      decision.reason = {Origin::SetUp, op, {}, {op}, false};
    decide(offer.value, {own, decision.reason});
  }

  void decide(Value value, Decision decision) {
    decision.tiling = decision.tiling.fittedTo(shapeOf(value));
    if (!result.values.insert({value, decision}).second)
      return;
    Reason follows = decision.reason;
    follows.from = value;
    for (OpOperand &use : value.getUses())
      offerForward(use, decision.tiling, follows);

    Operation *op = value.getDefiningOp();
    Carried carried = carriedWith(value);
    if (op && hasInferenceRule(op)) {
      carried.values = op->getResults();
      inferOperands(op, decision);
    }
    for (OpOperand *source : carried.sources)
      if (!result.demands.contains(source))
        demand(*source, decision.tiling, decision.reason, value);
    follows.origin = Origin::Forward;
    follows.op = op ? op : value.getParentBlock()->getParentOp();
    for (Value twin : carried.values)
      decide(twin, {decision.tiling, follows});
  }

  void inferOperands(Operation *op, const Decision &decision) {
    for (OpOperand &use : op->getOpOperands()) {
      if (!isVector(use.get()))
        continue;
      if (llvm::Expected<Tiling> wanted = inferOperand(kind, use, decision.tiling))
        demand(use, *wanted, decision.reason, op->getResult(0));
      else
        fail(op, wanted.takeError());
    }
  }

  void offerForward(OpOperand &use, const Tiling &tiling, Reason reason) {
    reason.origin = Origin::Forward;
    reason.op = use.getOwner();
    int depth = loopDepth(use.get());
    if (Carried carried = carriedFrom(use); !carried.values.empty()) {
      enqueue(carried.values.front(), {tiling, reason}, depth, true);
    } else if (std::optional<Tiling> next = inferResult(use, tiling)) {
      // A reduction's set-up rule knows what can be lowered better than its operand does.
      Value target = reason.op->getResult(0);
      bool last = kind != Kind::Subgroup && isa<vector::MultiDimReductionOp>(reason.op);
      if (!next->misfit(kind, shapeOf(target)))
        enqueue(target, {*next, reason}, last ? -1 : depth, true);
    }
  }

  void takeTemporaries() {
    for (Operation *op : ops)
      for (Value value : op->getResults()) {
        if (!isVector(value) || result.anchors.contains(op) || result.values.contains(value))
          continue;
        Tiling tiling = writtenLayout(value);
        bool usable = options.keepWritten ? fits(op, value, tiling, shapeOf(value))
                                          : !tiling.misfit(kind, shapeOf(value));
        if (tiling.has(kind) && usable && tiling.rank() == shapeOf(value).size())
          decide(value, {tiling, {Origin::Written, op, {}, {op}, true}});
      }
  }

  /// `user` is the demand that reached the anchor, or null.
  void settleAnchor(Operation *op, const Decision *user) {
    Slot main = Slot::mainOf(op);
    settleSlot(main, user);
    const Decision *own = result.find(main);
    if (!own || !isa<xegpu::DpasOp>(op))
      return;
    Decision cause = *own;
    cause.reason.from = main.result();
    settleSlot({op, 0}, &cause);
    settleSlot({op, 1}, &cause);
  }

  void settleSlot(Slot slot, const Decision *user) {
    if (result.find(slot) || failed.contains(slot.op))
      return;
    Decision decision{slot.written(), {Origin::Written, slot.op, {}, slot, true}};
    if (!decision.tiling.has(kind)) {
      Tiling wanted = user ? user->tiling : Tiling(), own;
      if (llvm::Error error = setUpAnchor(result.context, slot, wanted).moveInto(own))
        return fail(slot.op, std::move(error));
      bool obliged = user && own.only(kind) == wanted.only(kind) && followsItsUser(kind, slot.op);
      decision = {decision.tiling.with(kind, own),
                  obliged ? user->reason : Reason{Origin::SetUp, slot.op, {}, slot, false}};
    }
    decision.tiling = decision.tiling.fittedTo(slot.shape());
    if (decision.tiling.rank() < slot.shape().size())
      return fail(slot.op,
                  makeError("its {0} has {1} dimensions, and {2} has {3}", slot.attributeName(),
                            decision.tiling.rank(), shapeText(slot.shape()), slot.shape().size()));
    if (!fits(slot.op, slot.result(), decision.tiling, slot.shape()))
      return;
    result.anchors[slot.op][slot.index] = decision;
    if (Value value = slot.result())
      decide(value, decision);
    demandOperands(slot, decision);
  }

  void demandOperands(Slot slot, const Decision &decision) {
    const Tiling &tiling = decision.tiling;
    Value from = decision.reason.op == slot.op ? Value() : slot.result();
    if (OpOperand *use = slot.operand())
      demand(*use, tiling, decision.reason, from);
    if (OpOperand *use = slot.descriptor())
      demand(*use, slot.forDescriptor(tiling), decision.reason, slot.result());
    if (Slot::allOf(slot.op).size() == 1)
      for (OpOperand &use : slot.op->getOpOperands())
        if (isVector(use.get()) && &use != slot.operand())
          demand(use, inferAddresses(tiling, shapeOf(use.get()).size()), decision.reason,
                 slot.result());
  }

  /// Gives an anchor that no demand reached the layout of what it is handed.
  bool followOperand(Slot slot) {
    const Decision *given = slot.operand() ? result.find(slot.operand()->get()) : nullptr;
    if (!given || result.find(slot) || (isa<xegpu::DpasOp>(slot.op) && slot.index < 2))
      return false;
    Decision cause = *given;
    cause.reason.origin = Origin::Forward;
    cause.reason.op = slot.op;
    cause.reason.from = slot.operand()->get();
    if (isa<xegpu::DpasOp>(slot.op))
      settleAnchor(slot.op, &cause);
    else
      settleSlot(slot, &cause);
    return true;
  }

  void settleRemainingAnchors() {
    auto sweep = [&](llvm::function_ref<bool(Operation *)> picks) {
      for (auto &[op, slots] : result.anchors) {
        for (Slot slot : Slot::allOf(op))
          followOperand(slot);
        if (picks(op))
          settleAnchor(op, nullptr);
        if (const Decision *target = result.find(Slot::mainOf(op)); target && picks(op))
          settleSlot({op, 0}, target);
        drain();
      }
    };
    sweep([](Operation *) { return false; });
    sweep([](Operation *op) { return isa<xegpu::DpasOp>(op); });
    sweep([](Operation *op) { return isa<xegpu::StoreNdOp>(op); });
    sweep([](Operation *) { return true; });
  }

  /// Descriptors that must share a type take the layout of their first user that moves values.
  void settleDescriptors() {
    for (bool prefetches : {false, true})
      for (auto &[op, slots] : result.anchors) {
        OpOperand *use = Slot::mainOf(op).descriptor();
        if (!use || !result.demands.contains(use) || result.values.contains(use->get()) ||
            isa<xegpu::PrefetchNdOp, xegpu::PrefetchOp>(op) != prefetches)
          continue;
        Decision decision = result.demands[use];
        Tiling written = writtenLayout(use->get());
        if (Operation *maker = use->get().getDefiningOp();
            written.has(kind) && !written.misfit(kind, shapeOf(use->get())))
          decision = {written,
                      {Origin::Written, maker ? maker : op, {}, {maker ? maker : op}, true}};
        else
          decision.tiling = written.with(kind, decision.tiling);
        for (Value member : descriptorFamily(use->get()))
          settleDescriptor(member, decision);
      }
    drain();
  }

  void settleDescriptor(Value descriptor, Decision decision) {
    decision.tiling = decision.tiling.fittedTo(shapeOf(descriptor));
    result.values.insert({descriptor, decision});
    Operation *op = descriptor.getDefiningOp();
    if (version::makesScatteredDescriptor(op) || version::movesScatteredDescriptor(op))
      demand(op->getOpOperand(1),
             inferAddresses(decision.tiling, shapeOf(op->getOperand(1)).size()), decision.reason,
             descriptor);
  }

  PropagationOptions options;
  Kind kind;
  Propagation result;
  std::vector<Operation *> ops;
  DenseMap<Operation *, size_t> positions;
  DenseSet<Operation *> failed;
  std::multimap<std::tuple<int, bool, size_t>, Offer> queue;
};

} // namespace

const Decision *Propagation::find(Value value) const {
  const auto *found = values.find(value);
  return found == values.end() ? nullptr : &found->second;
}

const Decision *Propagation::find(Slot slot) const {
  const auto *found = anchors.find(slot.op);
  if (found == anchors.end() || found->second[slot.index].tiling.empty())
    return nullptr;
  return &found->second[slot.index];
}

llvm::Expected<Propagation> propagate(FunctionOpInterface function, Kind kind,
                                      PropagationOptions options) {
  llvm::Expected<Hardware> hardware = Hardware::of(function);
  if (!hardware)
    return hardware.takeError();
  RuleContext context{*hardware, kind, subgroupsInLayouts(function)};
  if (context.subgroups == 0)
    context.subgroups = subgroupsInLaunch(function, hardware->lanes());
  return Propagator(function, context, options).run();
}

bool needsLayouts(FunctionOpInterface function, Kind kind) {
  std::optional<Level> level = levelOf(function);
  if (!level || level == Level::Lane)
    return false;
  std::optional<Hardware> hardware = llvm::expectedToOptional(Hardware::of(function));
  if (kind == Kind::Lane || !hardware)
    return true;
  if (kind == Kind::Inst)
    return anyOp(function, [&](Operation *op) {
      return isa<xegpu::AnchorLayoutInterface>(op) &&
             (Slot::mainOf(op).written().has(kind) || exceedsOneInstruction(*hardware, op));
    });
  // Many subgroups that never ask which one they are can only mean to share the work.
  return level == Level::Workgroup ||
         (subgroupsInLaunch(function, hardware->lanes()) > 1 && !anyOp(function, [](Operation *op) {
            return isa<gpu::SubgroupIdOp, gpu::ThreadIdOp, gpu::GlobalIdOp>(op);
          }));
}

} // namespace tilescope::xe
