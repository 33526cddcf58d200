// The edits that leave the ops, and take away their values, attributes and large numbers.
#include "core/engine/reduce/Edits.h"
#include "core/engine/reduce/Surgery.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace tilescope {
namespace {

void addSignatureEdits(ModuleOp module, const Function &function, Edits &edits) {
  auto add = [&](const auto &change) {
    edits.emplace_back([=] {
      change();
      retypeFunctions(module);
    });
  };
  SmallVector<Operation *> exits = function.returns();
  for (unsigned index = exits.empty() ? 0 : exits[0]->getNumOperands(); index-- > 0;) {
    // A test whose op is dead breaks as soon as the pass learns to erase it.
    Operation *source = exits[0]->getOperand(index).getDefiningOp();
    if (source && source->hasOneUse() && source->getNumOperands() > 0 && exits.size() == 1)
      continue;
    add([=] {
      for (Operation *exit : exits)
        exit->eraseOperand(index);
    });
  }
  auto unused = llvm::filter_to_vector(function.arguments(), std::mem_fn(&Value::use_empty));
  auto erase = [function](ArrayRef<BlockArgument> arguments) {
    for (BlockArgument argument : arguments)
      function.eraseArgument(argument);
  };
  if (unused.size() > 1)
    add([=] { erase(unused); });
  for (BlockArgument argument : unused)
    add([=] { erase(argument); });
}

/// Makes `op` anew with other result types, and the same regions.
Operation *rebuild(Operation *op, TypeRange results) {
  Operation *made = Operation::create(op->getLoc(), op->getName(), results, op->getOperands(),
                                      op->getRawDictionaryAttrs(), op->getPropertiesStorage(), {},
                                      op->getNumRegions());
  for (auto [from, to] : llvm::zip(op->getRegions(), made->getRegions()))
    to.takeBody(from);
  OpBuilder(op).insert(made);
  return made;
}

/// Drops a result of a loop or a branch, with what is yielded for it. A loop's value stays what it
/// was at the start.
void dropYielded(Operation *op, unsigned index) {
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    Value first = loop.getInits()[index];
    BlockArgument carried = loop.getRegionIterArgs()[index];
    carried.replaceAllUsesWith(first);
    carried.getOwner()->eraseArgument(carried.getArgNumber());
    op->getResult(index).replaceAllUsesWith(first);
    if (auto affine = dyn_cast<affine::AffineForOp>(op))
      MutableOperandRange(affine.getInitsMutable()).erase(index);
    else
      cast<scf::ForOp>(op).getInitArgsMutable().erase(index);
  }
  for (Region &region : op->getRegions())
    region.front().back().eraseOperand(index);
  SmallVector<Value> kept(op->getResults());
  kept.erase(kept.begin() + index);
  Operation *made = rebuild(op, ValueRange(kept).getTypes());
  for (auto [before, after] : llvm::zip(kept, made->getResults()))
    before.replaceAllUsesWith(after);
  op->erase();
}

void dropInput(linalg::GenericOp generic, unsigned index) {
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  maps.erase(maps.begin() + index);
  generic.setIndexingMapsAttr(Builder(generic).getAffineMapArrayAttr(maps));
  generic.getInputsMutable().erase(index);
  generic.getBody()->eraseArgument(index);
}

/// Plainer values than `value`, the plainest first.
SmallVector<Attribute> plainerThan(Attribute value, ArrayRef<int64_t> tiles) {
  SmallVector<Attribute> found;
  if (auto whole = dyn_cast<IntegerAttr>(value); whole && whole.getValue().isSignedIntN(63)) {
    for (int64_t size : smallerSizes(std::abs(whole.getValue().getSExtValue()), tiles))
      found.push_back(IntegerAttr::get(whole.getType(), size));
  } else if (auto real = dyn_cast<FloatAttr>(value); real && !real.getValue().isInteger()) {
    found = {FloatAttr::get(real.getType(), 1), FloatAttr::get(real.getType(), 2)};
  } else if (auto elements = dyn_cast<ElementsAttr>(value);
             elements && !elements.isSplat() && elements.getElementType().isIntOrIndexOrFloat()) {
    TypedAttr one = Builder(value.getContext()).getOneAttr(elements.getElementType());
    found.push_back(DenseElementsAttr::get(elements.getShapedType(), Attribute(one)));
  } else if (auto array = dyn_cast<DenseI64ArrayAttr>(value)) {
    for (auto [index, entry] : llvm::enumerate(array.asArrayRef()))
      for (int64_t size : smallerSizes(entry, {})) {
        SmallVector<int64_t> entries(array.asArrayRef());
        entries[index] = size;
        found.push_back(DenseI64ArrayAttr::get(value.getContext(), entries));
      }
  }
  return found;
}

/// A smaller number in any other attribute would mostly name another case, and not a plainer one.
bool holdsSize(Operation *op, NamedAttribute attribute) {
  StringRef name = attribute.getName().strref();
  if (op->hasTrait<OpTrait::ConstantLike>() || name == "initial_value")
    return true;
  return isa<DenseI64ArrayAttr>(attribute.getValue()) &&
         (name.starts_with("static") || name.contains("size") || name.contains("offset"));
}

} // namespace

Edits valueEdits(Specimen &specimen) {
  ModuleOp module = *specimen.module;
  Edits edits;
  for (const Function &function : Function::allIn(module))
    addSignatureEdits(module, function, edits);
  module.walk([&](Operation *op) {
    bool loops = isa<scf::ForOp, affine::AffineForOp>(op);
    bool branches = isa<scf::IfOp, scf::IndexSwitchOp, affine::AffineIfOp>(op);
    for (OpResult result : op->getResults())
      if (loops || (branches && result.use_empty()))
        edits.emplace_back([=] { dropYielded(op, result.getResultNumber()); });
    if (auto generic = dyn_cast<linalg::GenericOp>(op))
      for (unsigned index = 0; index < generic.getInputs().size(); ++index)
        if (generic.getBody()->getArgument(index).use_empty())
          edits.emplace_back([=] { dropInput(generic, index); });
  });
  return edits;
}

Edits attributeEdits(Specimen &specimen) {
  Edits edits;
  specimen.module->walk([&](Operation *op) {
    // Where a script makes numbers wrong, its options are what the user has to mend.
    if (specimen.failing && isInScript(op) && op->getNumRegions() == 0)
      return;
    for (NamedAttribute attribute : op->getAttrDictionary())
      // Such a list says what some of the operands are.
      if (!attribute.getName().strref().contains("offsets"))
        edits.emplace_back([=] { op->removeAttr(attribute.getName()); });
  });
  return edits;
}

Edits numberEdits(Specimen &specimen) {
  std::vector<int64_t> tiles = tilesOf(specimen);
  Edits edits;
  specimen.module->walk([&](Operation *op) {
    if (auto loop = dyn_cast<affine::AffineForOp>(op); loop && loop.hasConstantBounds()) {
      int64_t first = loop.getConstantLowerBound();
      for (int64_t length : smallerSizes(loop.getConstantUpperBound() - first, tiles))
        edits.emplace_back([=]() mutable { loop.setConstantUpperBound(first + length); });
    }
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (holdsSize(op, attribute))
        for (Attribute plainer : plainerThan(attribute.getValue(), tiles))
          edits.emplace_back([=] { op->setAttr(attribute.getName(), plainer); });
  });
  return edits;
}

} // namespace tilescope
