#include "core/engine/inside/causes/ElementwiseFusion.h"

#include "core/base/Error.h"

#include "llvm/ADT/SmallBitVector.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tilescope {
namespace {

/// The linalg op whose result is `value`, perhaps reshaped, sliced, padded or cast.
LinalgOp producerOf(Value value) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                         tensor::ExtractSliceOp, tensor::PadOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp<LinalgOp>();
}

void requireOneUse(Checklist &list, LinalgOp producer, OpOperand &use) {
  auto uses = producer->getUses();
  auto other = llvm::find_if(uses, [&](OpOperand &each) { return &each != &use; });
  bool alone = other == uses.end();
  bool twice = !alone && other->getOwner() == use.getOwner();
  list.require(alone,
               alone   ? "nothing else uses the producer"
               : twice ? "the consumer uses the producer more than once"
                       : mentionText(other->getOwner()) + " uses the producer too",
               "the pass fuses only a producer with one use",
               "give each use its own copy of the producer, or tile the consumer and fuse into its "
               "loop");
}

/// The consumer's loops that would still be some operand's plain index, were `use` replaced by the
/// producer's inputs.
llvm::SmallBitVector boundedLoops(LinalgOp producer, OpOperand &use, AffineMap resultMap) {
  auto consumer = cast<LinalgOp>(use.getOwner());
  SmallVector<AffineMap> maps;
  for (OpOperand &operand : consumer->getOpOperands())
    if (&operand != &use)
      maps.push_back(consumer.getMatchingIndexingMap(&operand));
  AffineMap toProducer =
      inversePermutation(resultMap).compose(consumer.getMatchingIndexingMap(&use));
  for (OpOperand *input : producer.getDpsInputOperands())
    maps.push_back(producer.getMatchingIndexingMap(input).compose(toProducer));

  llvm::SmallBitVector bounded(consumer.getNumLoops());
  for (AffineMap map : maps)
    for (AffineExpr index : map.getResults())
      if (auto loop = dyn_cast<AffineDimExpr>(index))
        bounded.set(loop.getPosition());
  return bounded;
}

void requireIndexing(Checklist &list, LinalgOp producer, OpOperand &use, const Wording &wording) {
  OpOperand *output = producer.getDpsInitOperand(cast<OpResult>(use.get()).getResultNumber());
  AffineMap resultMap = producer.getMatchingIndexingMap(output);
  if (!list.require(resultMap.isPermutation(),
                    formatText("the producer writes its result at ({0})",
                               llvm::iterator_range(resultMap.getResults())),
                    "those indices must be its loops, each once",
                    "fold unit dimensions first (linalg-fold-unit-extent-dims)"))
    return;
  int unbounded = boundedLoops(producer, use, resultMap).find_first_unset();
  list.require(unbounded < 0,
               unbounded < 0 ? "after fusion each loop would still have a bound"
                             : formatText("after fusion no input would give the bound of loop {0}",
                                          wording.loop(use.getOwner(), unbounded)),
               "a loop takes its bound from the shape of an operand",
               producer.payloadUsesValueFromOperand(output)
                   ? formatText("pass {0} to the producer in ins, instead of reading it from outs",
                                wording.value(output->get()))
                   : "give the producer an input that spans this loop, even an unused one");
}

void requireGeneric(Checklist &list, Operation *producer, Operation *consumer) {
  Operation *named = isa<linalg::GenericOp>(producer) ? consumer : producer;
  bool generic = isa<linalg::GenericOp>(named);
  list.require(generic,
               generic ? "both are linalg.generic"
                       : formatText("the {0} is the named op {1}",
                                    named == producer ? "producer" : "consumer", named->getName()),
               "the pass fuses only linalg.generic", "run linalg-generalize-named-ops first");
}

/// Nobody expects a fill, two reductions, or an op and one that only overwrites it, to be fused.
bool isCandidate(LinalgOp producer, OpOperand &use) {
  auto consumer = cast<LinalgOp>(use.getOwner());
  bool bothReduce = producer.getNumReductionLoops() > 0 && consumer.getNumReductionLoops() > 0;
  bool fills = llvm::none_of(producer.getDpsInputs(),
                             [](Value input) { return isa<ShapedType>(input.getType()); });
  bool startsSum = fills && (consumer.isDpsInit(&use) || isa<linalg::FillOp>(producer));
  return !bothReduce && !startsSum && consumer.payloadUsesValueFromOperand(&use);
}

} // namespace

Checklist elementwiseFusionChecklist(Operation *op, OpOperand &use, const Wording &wording) {
  auto producer = cast<LinalgOp>(op), consumer = cast<LinalgOp>(use.getOwner());
  Checklist list{"linalg-fuse-elementwise-ops"};
  const char *tileAndFuse = "tile the consumer, and fuse the producer into its loop "
                            "(transform.structured.fuse)";
  SmallVector<unsigned> reductions;
  producer.getReductionDims(reductions);
  list.require(reductions.empty(),
               reductions.empty()
                   ? "the producer's loops are all parallel"
                   : "the producer reduces over loop " + wording.loop(producer, reductions.front()),
               "a reduction cannot be redone for each element", tileAndFuse);
  bool onTensors = producer.hasPureTensorSemantics();
  list.require(onTensors,
               formatText("the producer works on {0}", onTensors ? "tensors" : "memrefs"),
               "the pass follows tensor values", "fuse before bufferizing");
  bool direct = use.get().getDefiningOp() == producer;
  if (onTensors && !direct)
    list.require(false, mentionText(use.get().getDefiningOp()) + " stands between them",
                 "the consumer must take the result itself",
                 "move that op before the producer or after the consumer");
  bool isInput = consumer.isDpsInput(&use);
  list.require(isInput, formatText("the consumer takes it in {0}", isInput ? "ins" : "outs"),
               "only inputs are fused", "pass it in ins, and a tensor.empty in outs");
  requireGeneric(list, producer, consumer);
  if (direct)
    requireOneUse(list, producer, use);
  if (direct && isInput && reductions.empty())
    requireIndexing(list, producer, use, wording);
  return list;
}

std::vector<RootCause> explainUnfusedOps(Operation *root, const Wording &wording) {
  std::vector<RootCause> causes;
  llvm::DenseMap<Value, LinalgOp> lastWriter;
  root->walk([&](LinalgOp consumer) {
    llvm::SmallPtrSet<Operation *, 4> seen;
    for (OpOperand &use : consumer->getOpOperands()) {
      LinalgOp producer = isa<TensorType>(use.get().getType()) ? producerOf(use.get())
                                                               : lastWriter.lookup(use.get());
      if (!producer || !isCandidate(producer, use) || !seen.insert(producer).second)
        continue;
      RootCause &cause = causes.emplace_back(causeFrom(
          RootCause::Kind::FuseElementwise, producer, "is not fused into " + mentionText(consumer),
          elementwiseFusionChecklist(producer, use, wording)));
      cause.evidence = {wording.evidence("the producer", producer),
                        wording.evidence("the consumer", consumer)};
    }
    for (Value output : consumer.getDpsInits())
      lastWriter[output] = consumer;
  });
  // A producer that reduces is the least surprising.
  std::ranges::stable_sort(causes, {}, [](const RootCause &cause) {
    return std::pair(!cause.checklist.front().met,
                     std::ranges::count(cause.checklist, false, &Requirement::met));
  });
  return causes;
}

} // namespace tilescope
