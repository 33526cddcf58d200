#include "core/engine/inside/Twins.h"

#include "mlir/IR/Operation.h"

namespace tilescope {

static mlir::Value uncast(mlir::Value value) {
  auto isCast = [](mlir::Operation *op) {
    return op && op->getNumOperands() == 1 && op->getOperand(0) &&
           op->getName().getStringRef().ends_with("_cast");
  };
  // A few are enough, and in a graph region casts may form a ring.
  for (int casts = 0; casts < 4 && isCast(value.getDefiningOp()); ++casts)
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

/// What `value` is, seen through casts and through the region that yields it.
static mlir::Value sourceOf(mlir::Value value) {
  value = uncast(value);
  auto result = mlir::dyn_cast<mlir::OpResult>(value);
  mlir::Operation *owner = result ? result.getOwner() : nullptr;
  if (!owner || owner->getNumRegions() != 1 || !owner->getRegion(0).hasOneBlock())
    return value;
  mlir::Block &body = owner->getRegion(0).front();
  bool yieldsResults = !body.empty() && body.back().getNumOperands() == owner->getNumResults();
  return yieldsResults ? body.back().getOperand(result.getResultNumber()) : value;
}

mlir::Operation *twinInRegion(mlir::Operation *made) {
  if (made->getNumRegions() > 0 || llvm::is_contained(made->getOperands(), mlir::Value()))
    return nullptr;
  llvm::SmallVector<mlir::Value> sources = llvm::map_to_vector(made->getOperands(), sourceOf);
  auto yielded = llvm::find_if(sources, [&](mlir::Value source) {
    return source.getParentBlock() != made->getBlock() &&
           !llvm::is_contained(made->getOperands(), source);
  });
  if (yielded == sources.end())
    return nullptr;

  // Ops on the same values may differ in their attributes, such as constant offsets.
  mlir::Operation *twin = nullptr;
  int64_t mostShared = -1;
  for (mlir::Operation *user : yielded->getUsers()) {
    if (user->getName() != made->getName() || user->getBlock() == made->getBlock() ||
        !llvm::equal(user->getOperands(), sources))
      continue;
    int64_t shared = llvm::count_if(made->getAttrDictionary(), [&](mlir::NamedAttribute each) {
      return user->getAttr(each.getName()) == each.getValue();
    });
    if (shared > mostShared) {
      mostShared = shared;
      twin = user;
    }
  }
  return twin;
}

} // namespace tilescope
