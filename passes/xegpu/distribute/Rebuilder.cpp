#include "passes/xegpu/distribute/Rebuilder.h"

#include "core/base/Error.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope::xe {

static bool hasVectors(Operation *op) {
  return llvm::any_of(op->getOperands(), isVector) || llvm::any_of(op->getResults(), isVector);
}

LogicalResult Rebuilder::run(FunctionOpInterface function) {
  rewriter.setInsertionPointToStart(&function.front());
  for (Value argument : llvm::make_filter_range(function.getArguments(), isVector))
    bind(argument, partsOfWhole(argument), {});
  if (failed(rebuildRegions(function)))
    return failure();
  for (Operation *op : llvm::reverse(oldOps))
    rewriter.eraseOp(op);
  for (BlockArgument argument : oldArguments)
    rewriter.modifyOpInPlace(argument.getOwner()->getParentOp(),
                             [&] { argument.getOwner()->eraseArgument(argument.getArgNumber()); });
  return success();
}

LogicalResult Rebuilder::rebuildRegions(Operation *parent) {
  SmallVector<Operation *> ops;
  for (Region &region : parent->getRegions())
    llvm::append_range(ops, llvm::make_pointer_range(region.getOps()));
  for (Operation *op : ops) {
    rewriter.setInsertionPoint(op);
    Operation *holder = op;
    auto rebuildOne = [&]() -> llvm::Error {
      if (isa<scf::SCFDialect>(op->getDialect()))
        return hasVectors(op) ? rebuildStructure(op).moveInto(holder) : llvm::Error::success();
      if (!hasVectors(op) && !isa<xegpu::PrefetchNdOp>(op))
        return llvm::Error::success();
      if (op->getNumRegions() > 0 || op->getNumSuccessors() > 0)
        return makeError("vectors are taken only through scf.for, scf.while and scf.if");
      oldOps.push_back(op);
      return rebuild(op);
    };
    if (llvm::Error error = rebuildOne())
      return emitError(op->getLoc())
             << op->getName().getStringRef() << " cannot be cut up by its "
             << kindName(layouts.context.kind) << " layout: " << llvm::toString(std::move(error));
    if (failed(rebuildRegions(holder)))
      return failure();
  }
  return success();
}

llvm::Expected<Rebuilder::Parts> Rebuilder::carriedOperands(Operation *op) {
  Parts operands;
  for (OpOperand &use : op->getOpOperands()) {
    if (!isVector(use.get())) {
      operands.push_back(use.get());
      continue;
    }
    llvm::Expected<Parts> parts = partsAs(use.get(), layoutOf(use));
    if (!parts)
      return parts.takeError();
    operands.append(*parts);
  }
  return operands;
}

llvm::Expected<Operation *> Rebuilder::rebuildStructure(Operation *op) {
  if (!isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
           scf::YieldOp, scf::ConditionOp>(op))
    return makeError("vectors are taken only through scf.for, scf.while and scf.if");
  llvm::Expected<Parts> operands = carriedOperands(op);
  if (!operands)
    return operands.takeError();
  if (op->hasTrait<OpTrait::IsTerminator>()) {
    rewriter.modifyOpInPlace(op, [&] { op->setOperands(*operands); });
    return op;
  }

  auto typesOf = [&](Value value) {
    return isVector(value) ? partTypes(value, layoutOf(value)) : SmallVector{value.getType()};
  };
  OperationState state(op->getLoc(), op->getName(), *operands, {},
                       op->getAttrDictionary().getValue());
  for (Value result : op->getResults())
    state.addTypes(typesOf(result));
  for (unsigned index = 0; index < op->getNumRegions(); ++index)
    state.addRegion();
  Operation *rebuilt = rewriter.create(state);
  clearTemporaries(rewriter, rebuilt);

  ValueRange results = rebuilt->getResults();
  for (Value result : op->getResults()) {
    size_t count = typesOf(result).size();
    if (isVector(result))
      bind(result, results.take_front(count), layoutOf(result));
    else
      rewriter.replaceAllUsesWith(result, results.front());
    results = results.drop_front(count);
  }
  for (auto [from, to] : llvm::zip(op->getRegions(), rebuilt->getRegions())) {
    rewriter.inlineRegionBefore(from, to, to.end());
    for (BlockArgument old : llvm::filter_to_vector(to.getArguments(), isVector)) {
      Parts parts;
      for (Type type : typesOf(old))
        parts.push_back(to.insertArgument(old.getArgNumber(), type, old.getLoc()));
      bind(old, parts, layoutOf(old));
      oldArguments.push_back(old);
    }
  }
  oldOps.push_back(op);
  return rebuilt;
}

Tiling Rebuilder::layoutOf(Value value) const {
  const Decision *decision = layouts.find(value);
  return decision ? decision->tiling : Tiling();
}

Tiling Rebuilder::layoutOf(OpOperand &use) const { return layouts.demands.lookup(&use).tiling; }

Tiling Rebuilder::layoutOf(Slot slot) const {
  const Decision *decision = layouts.find(slot);
  return decision ? decision->tiling : Tiling();
}

Operation *Rebuilder::copy(Operation *op, ValueRange operands, Extents shape) {
  Operation *twin = op->clone();
  twin->setOperands(operands);
  for (Value result : llvm::make_filter_range(twin->getResults(), isVector))
    result.setType(VectorType::get(shape, getElementTypeOrSelf(result)));
  twin->setDiscardableAttrs(llvm::filter_to_vector(op->getDiscardableAttrs(), [](auto attribute) {
    return !isa<xegpu::DistributeLayoutAttr>(attribute.getValue());
  }));
  for (Slot slot : Slot::allOf(twin))
    slot.erase();
  return rewriter.insert(twin);
}

void Rebuilder::shift(Operation *access, ValueRange by) {
  auto move = [&](auto op) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(op);
    Parts offsets = getValueOrCreateConstantIndexOp(rewriter, op.getLoc(), op.getMixedOffsets());
    if (offsets.empty())
      return;
    size_t count = std::min(offsets.size(), by.size());
    for (auto [offset, step] :
         llvm::zip(MutableArrayRef(offsets).take_back(count), by.take_back(count)))
      offset = rewriter.createOrFold<arith::AddIOp>(op.getLoc(), offset, step);
    rewriter.modifyOpInPlace(op, [&] {
      op.getOffsetsMutable().assign(offsets);
      op.setConstOffsets(Extents(Dims(offsets.size(), ShapedType::kDynamic)));
    });
  };
  llvm::TypeSwitch<Operation *>(access)
      .Case<xegpu::LoadNdOp, xegpu::StoreNdOp, xegpu::PrefetchNdOp, xegpu::LoadMatrixOp,
            xegpu::StoreMatrixOp>(move);
}

Value Rebuilder::number(Location location, int64_t value) {
  return arith::ConstantIndexOp::create(rewriter, location, value);
}

} // namespace tilescope::xe
