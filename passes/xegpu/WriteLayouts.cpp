#include "passes/xegpu/Ownership.h"
#include "passes/xegpu/Propagation.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::xe {

/// `xegpu-wg-to-sg-distribute` takes a transpose only between layouts that mirror each other field
/// by field, with both orders written.
static void spellOutOrders(RewriterBase &rewriter, vector::TransposeOp op) {
  auto source = dyn_cast<OpResult>(op.getVector());
  Tiling layout = writtenLayout(op.getVector());
  if (!source || !layout.has(Kind::Subgroup) || layout.rank() != op.getPermutation().size())
    return;
  layout.order = layout.effectiveOrder();
  Tiling mirrored = layout.permuted(op.getPermutation());
  if (!compare(Kind::Subgroup, mirrored, writtenLayout(op), shapeOf(op)).none())
    return;
  if (isa<xegpu::AnchorLayoutInterface>(source.getOwner()))
    Slot::mainOf(source.getOwner()).write(rewriter, layout);
  else
    writeTemporary(rewriter, source, layout);
  writeTemporary(rewriter, op->getOpResult(0), mirrored);
}

void writeLayouts(RewriterBase &rewriter, FunctionOpInterface function,
                  const Propagation &propagation) {
  Kind kind = propagation.context.kind;
  // A value keeps the fields of other kinds that it has, which may be all that states them.
  std::vector<std::pair<OpResult, Tiling>> temporaries;
  function->walk([&](Operation *op) {
    for (OpResult value : op->getResults())
      if (const Decision *decision = propagation.find(value);
          decision && isVector(value) && !propagation.anchors.contains(op)) {
        Tiling written = writtenLayout(value).fittedTo(shapeOf(value));
        bool keep = llvm::any_of(ArrayRef{Kind::Subgroup, Kind::Inst, Kind::Lane},
                                 [&](Kind other) { return other != kind && written.has(other); });
        temporaries.emplace_back(value,
                                 keep ? written.with(kind, decision->tiling) : decision->tiling);
      }
  });
  clearTemporaries(rewriter, function);
  for (auto &[value, tiling] : temporaries)
    writeTemporary(rewriter, value, tiling);
  for (const auto &[op, slots] : propagation.anchors)
    for (Slot slot : Slot::allOf(op))
      slot.write(rewriter, slots[slot.index].tiling);
  for (const auto &[value, decision] : propagation.values)
    if (!isVector(value))
      writeDescriptor(rewriter, value, decision.tiling);
  if (kind == Kind::Subgroup)
    function->walk([&](vector::TransposeOp op) { spellOutOrders(rewriter, op); });
}

} // namespace tilescope::xe
