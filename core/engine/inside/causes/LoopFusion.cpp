#include "core/engine/inside/causes/LoopFusion.h"

#include "core/base/Error.h"
#include "core/engine/inside/causes/LoopSlicing.h"
#include "core/text/PipelineText.h"

#include "mlir/Dialect/Affine/Analysis/Utils.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::affine;

namespace tilescope {
namespace {

using Graph = MemRefDependenceGraph;
using Node = Graph::Node;

Value bufferBehind(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
    memref = view.getViewSource();
  return memref;
}

/// The first op of `nest` to have `Effect` on each buffer, by whatever op and through whatever
/// view.
template <class Effect>
llvm::MapVector<Value, Operation *> buffersWith(Operation *nest) {
  llvm::MapVector<Value, Operation *> buffers;
  nest->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isa<BaseMemRefType>(operand.getType()) &&
          (hasEffect<Effect>(op, operand) || isa<CallOpInterface>(op)))
        buffers.try_emplace(bufferBehind(operand), op);
  });
  return buffers;
}

/// Two nests of a block, in their order.
class Pair {
public:
  Pair(Graph &graph, Operation *first, Operation *second, const LoopFusionOptions &options,
       const Wording &wording)
      : graph(graph), first(*graph.getForOpNode(cast<AffineForOp>(first))),
        second(*graph.getForOpNode(cast<AffineForOp>(second))), options(options), wording(wording) {
  }

  /// Of the ways in which the pass may fuse them, the one that gets furthest.
  Checklist checklist() const {
    std::vector<Checklist> ways;
    if (Value passed = firstShared(first.stores, second.loads))
      ways.push_back(asProducer(passed));
    else if (std::optional<Checklist> unseen = unseenFlow())
      ways.push_back(*unseen);
    // Two that feed each other are no siblings, unless what they touch never overlaps.
    if (ways.empty() || !graph.hasEdge(first.id, second.id))
      for (Operation *load : first.loads)
        if (Value memref = memrefOf(load); second.getLoadOpCount(memref) > 0) {
          ways.push_back(asSiblings(first, second, memref));
          ways.push_back(asSiblings(second, first, memref));
        }
    if (ways.empty())
      ways.emplace_back().require(
          false, "the second nest loads nothing that the first stores or loads",
          "the pass fuses only for the reuse of data",
          "merge them as scf loops (transform.loop.fuse_sibling, or scf-parallel-loop-fusion)");
    return *std::ranges::max_element(ways, {}, [](const Checklist &way) {
      return way.firstUnmet() ? way.firstUnmet() - way.requirements.data() : PTRDIFF_MAX;
    });
  }

private:
  static Value memrefOf(Operation *access) {
    auto load = dyn_cast<AffineReadOpInterface>(access);
    return load ? load.getMemRef() : cast<AffineWriteOpInterface>(access).getMemRef();
  }

  static Value firstShared(ArrayRef<Operation *> these, ArrayRef<Operation *> those) {
    for (Operation *access : these)
      if (llvm::is_contained(llvm::map_range(those, memrefOf), memrefOf(access)))
        return memrefOf(access);
    return {};
  }

  /// For data that passes from the first to the second in a way that the pass does not follow.
  std::optional<Checklist> unseenFlow() const {
    auto written = buffersWith<MemoryEffects::Write>(first.op);
    for (auto [buffer, reader] : buffersWith<MemoryEffects::Read>(second.op)) {
      Operation *writer = written.lookup(buffer);
      if (!writer)
        continue;
      Operation *odd = isa<AffineWriteOpInterface>(writer) ? reader : writer;
      Checklist list;
      if (isa<AffineReadOpInterface>(odd) && odd == reader)
        list.require(false,
                     formatText("they reach {0} through different views", wording.value(buffer)),
                     "both must use the same memref value",
                     "fold the views into the accesses (fold-memref-alias-ops)");
      else
        list.require(false, formatText("{0} accesses {1}", mentionText(odd), wording.value(buffer)),
                     "the pass follows only affine.store and affine.load",
                     "use those (affine-raise-from-memref)");
      return list;
    }
    return std::nullopt;
  }

  void requireMode(Checklist &list, bool allowed) const {
    if (!allowed)
      list.require(false, "the pass's mode rules this kind of fusion out",
                   "mode=greedy allows both kinds", "drop the option mode");
  }

  bool requirePlace(Checklist &list) const {
    bool free = graph.getFusedLoopNestInsertionPoint(first.id, second.id);
    Operation *obstacle = nullptr;
    for (const Graph::Edge &edge : graph.outEdges.lookup(first.id))
      if (Operation *op = graph.getNode(edge.id)->op;
          op->isBeforeInBlock(obstacle ? obstacle : second.op))
        obstacle = op;
    return list.require(
        free,
        free ? "the pass finds nothing in the way between them"
             : formatText("{0} must come after the first nest, and before the second",
                          obstacle ? mentionText(obstacle) : "an op between them"),
        "the fused nest needs a place that keeps every dependence",
        "move that op before or after both, or write it as an affine nest");
  }

  Checklist asProducer(Value passed) const {
    Checklist list;
    bool overlaps = graph.hasEdge(first.id, second.id);
    list.require(overlaps,
                 formatText(overlaps ? "the first nest stores {0}, and the second loads it"
                                     : "the nests touch different parts of {0}",
                            wording.value(passed)),
                 "the pass fuses only for the reuse of data",
                 "merge them as scf loops (transform.loop.fuse_sibling)");
    requireMode(list, options.producers);
    Operation *carrier = first.op->getNumResults() > 0 ? first.op : second.op;
    bool carries = carrier->getNumResults() > 0;
    list.require(!carries,
                 carries ? mentionText(carrier) + " has iter_args" : "neither has iter_args",
                 "the pass skips a nest that returns values", "keep that value in a memref");
    if (!requirePlace(list) || !overlaps || carries)
      return list;

    llvm::DenseSet<Value> memrefs;
    gatherProducerConsumerMemrefs(first.stores, second.loads, memrefs);
    auto onShared = [&](Operation *access) { return memrefs.contains(memrefOf(access)); };
    auto uses = llvm::filter_to_vector(second.loads, onShared);
    llvm::append_range(uses, llvm::make_filter_range(second.stores, onShared));
    requireSlice(list,
                 {cast<AffineForOp>(first.op), cast<AffineForOp>(second.op),
                  FusionStrategy::ProducerConsumer, llvm::filter_to_vector(first.stores, onShared),
                  getInnermostCommonLoopDepth(uses)},
                 options);
    return list;
  }

  /// Whether the pass comes upon the readers of `memref`.
  bool isFollowed(Value memref, const Node &moved, const Node &target) const {
    if (auto argument = dyn_cast<BlockArgument>(memref);
        argument && argument.getOwner() == &graph.block)
      return true;
    return llvm::any_of(graph.inEdges.lookup(target.id), [&](const Graph::Edge &edge) {
      const Node &giver = *graph.getNode(edge.id);
      bool gives = giver.op == memref.getDefiningOp() || giver.getStoreOpCount(memref) > 0;
      return edge.value == memref && gives && graph.hasEdge(edge.id, moved.id, memref);
    });
  }

  void requireMovable(Checklist &list, const Node &moved, Value memref) const {
    std::string nest = mentionText(moved.op);
    unsigned loads = moved.getLoadOpCount(memref);
    list.require(loads == 1,
                 formatText("{0} loads it in {1} place{2}", nest, loads, loads == 1 ? "" : "s"),
                 "a sibling must load it in just one", "remove repeated loads (affine-scalrep)");
    llvm::SetVector<Value> stored;
    for (Operation *store : moved.stores)
      stored.insert(memrefOf(store));
    if (stored.size() > 1)
      list.require(false, formatText("{0} stores to {1} memrefs", nest, stored.size()),
                   "a sibling may store to just one", "split that nest");
    for (Value each : stored)
      if (moved.getLoadOpCount(each) > 0 && graph.getIncomingMemRefAccesses(moved.id, each) > 0)
        list.require(
            false,
            formatText("{0} updates {1}, which an earlier op writes", nest, wording.value(each)),
            "the pass does not move such a sibling", "initialize it within the nest");
  }

  Checklist asSiblings(const Node &moved, const Node &target, Value memref) const {
    Checklist list;
    std::string name = wording.value(memref);
    list.require(true, "both nests load " + name, "the pass fuses only for the reuse of data", "");
    requireMode(list, options.siblings);
    bool ordered = graph.hasDependencePath(first.id, second.id);
    list.require(!ordered,
                 ordered ? "the second nest must wait for the first"
                         : "neither depends on the other",
                 "siblings must be independent", "have them write to buffers of their own");
    if (!isFollowed(memref, moved, target))
      list.require(false,
                   name + " comes from outside their block, and no earlier nest there stores it",
                   "the pass finds siblings only through such a memref",
                   "move both nests into a function that takes it as an argument");
    requireMovable(list, moved, memref);
    if (list.firstUnmet() || !requirePlace(list))
      return list;
    SmallVector<Operation *> shared, uses;
    moved.getLoadOpsForMemref(memref, &shared);
    target.getLoadOpsForMemref(memref, &uses);
    requireSlice(list,
                 {cast<AffineForOp>(moved.op), cast<AffineForOp>(target.op), FusionStrategy(memref),
                  shared, getNestingDepth(uses.front())},
                 options);
    return list;
  }

  Graph &graph;
  const Node &first, &second;
  const LoopFusionOptions &options;
  const Wording &wording;
};

/// For a block of which MLIR builds no dependence graph.
Checklist unreadableBlock(Block &block) {
  auto odd = llvm::find_if(block, [](Operation &op) {
    return op.getNumRegions() > 0 && !isa<RegionBranchOpInterface>(op);
  });
  Checklist list;
  list.require(false,
               formatText("their block holds {0}", odd == block.end()
                                                       ? "an op that MLIR cannot analyse"
                                                       : mentionText(&*odd)),
               "the pass skips a block with regions whose control flow it does not know",
               "lower that op to loops first");
  return list;
}

/// Each nest with the last ones before it that write what it reads, or else with its neighbour.
SmallVector<std::pair<Operation *, Operation *>> candidatesIn(Block &block) {
  SmallVector<std::pair<Operation *, Operation *>> pairs;
  llvm::DenseMap<Value, Operation *> lastWriter;
  Operation *previous = nullptr;
  for (Operation *nest : block.getOps<AffineForOp>()) {
    llvm::SmallSetVector<Operation *, 4> partners;
    for (auto [buffer, reader] : buffersWith<MemoryEffects::Read>(nest))
      if (Operation *writer = lastWriter.lookup(buffer))
        partners.insert(writer);
    if (partners.empty() && previous)
      partners.insert(previous);
    for (Operation *partner : partners)
      pairs.emplace_back(partner, nest);
    for (auto [buffer, writer] : buffersWith<MemoryEffects::Write>(nest))
      lastWriter[buffer] = nest;
    previous = nest;
  }
  return pairs;
}

} // namespace

LoopFusionOptions LoopFusionOptions::parse(StringRef text) {
  LoopFusionOptions options;
  for (const auto &[name, value] : splitOptions(text))
    if (name == "maximal") {
      options.maximal = value != "0" && !StringRef(value).equals_insensitive("false");
    } else if (name == "compute-tolerance") {
      StringRef(value).getAsDouble(options.tolerance);
    } else if (name == "mode") {
      options.producers = value != "sibling";
      options.siblings = value != "producer";
    }
  return options;
}

Checklist loopFusionChecklist(Operation *first, Operation *second, const LoopFusionOptions &options,
                              const Wording &wording) {
  Graph graph(*first->getBlock());
  return graph.init() ? Pair(graph, first, second, options, wording).checklist()
                      : unreadableBlock(graph.block);
}

/// For the first two nests of `block` of which one is no `affine.for`.
static std::optional<RootCause> explainOtherLoops(Block &block, const Wording &wording) {
  Operation *first = nullptr;
  for (Operation &second : block) {
    if (!isa<LoopLikeOpInterface>(second))
      continue;
    if (first && !(isa<AffineForOp>(first) && isa<AffineForOp>(second))) {
      Checklist list{"fuse"};
      list.require(false,
                   mentionText(isa<AffineForOp>(first) ? &second : first) + " is no affine.for",
                   "the pass sees no other loops",
                   "run it while both are affine.for: before lower-affine or affine-parallelize, "
                   "and after convert-linalg-to-affine-loops");
      RootCause cause = causeFrom(RootCause::Kind::FuseLoops, first,
                                  "is not fused with " + mentionText(&second), std::move(list));
      cause.evidence = {wording.evidence("the first nest", first),
                        wording.evidence("the second nest", &second)};
      return cause;
    }
    first = &second;
  }
  return std::nullopt;
}

std::vector<RootCause> explainUnfusedLoops(Operation *root, const LoopFusionOptions &options,
                                           function_ref<bool(Operation *, Operation *)> declined,
                                           const Wording &wording) {
  std::vector<RootCause> causes;
  root->walk([&](Block *block) {
    if (std::optional<RootCause> cause = explainOtherLoops(*block, wording))
      causes.push_back(std::move(*cause));
    if (!llvm::hasNItemsOrMore(block->getOps<AffineForOp>(), 2))
      return;
    Graph graph(*block);
    bool readable = graph.init();
    for (auto [first, second] : candidatesIn(*block)) {
      if (!declined(first, second))
        continue;
      RootCause &cause = causes.emplace_back(
          causeFrom(RootCause::Kind::FuseLoops, first, "is not fused with " + mentionText(second),
                    readable ? Pair(graph, first, second, options, wording).checklist()
                             : unreadableBlock(*block)));
      cause.evidence = {wording.evidence("the first nest", first),
                        wording.evidence("the second nest", second)};
    }
  });
  // Nests that have nothing to do with each other are the least surprising.
  std::ranges::stable_partition(causes,
                                [](const RootCause &cause) { return cause.checklist[0].met; });
  return causes;
}

} // namespace tilescope
