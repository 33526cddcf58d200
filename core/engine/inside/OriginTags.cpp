#include "core/engine/inside/OriginTags.h"

namespace tilescope {

static mlir::OpaqueLoc asTag(mlir::Location location) {
  auto opaque = mlir::dyn_cast<mlir::OpaqueLoc>(location);
  return opaque && opaque.getUnderlyingTypeID() == mlir::TypeID::get<History>() ? opaque : nullptr;
}

llvm::SmallVector<OpId, 2> originsOf(mlir::Location location) {
  if (mlir::OpaqueLoc tag = asTag(location))
    return {static_cast<OpId>(tag.getUnderlyingLocation())};
  llvm::SmallVector<OpId, 2> origins;
  location->walk([&](mlir::Location part) {
    if (mlir::OpaqueLoc tag = asTag(part))
      origins.push_back(static_cast<OpId>(tag.getUnderlyingLocation()));
    return mlir::WalkResult::advance();
  });
  return origins;
}

void tagOrigin(mlir::Operation *op, OpId id) {
  mlir::Location location = op->getLoc();
  mlir::OpaqueLoc tag = asTag(location);
  if (!tag || tag.getUnderlyingLocation() != static_cast<uintptr_t>(id)) {
    mlir::LocationAttr place = location->findInstanceOf<mlir::FileLineColRange>();
    location = mlir::OpaqueLoc::get(static_cast<uintptr_t>(id), mlir::TypeID::get<History>(),
                                    place ? place : mlir::UnknownLoc::get(op->getContext()));
    op->setLoc(location);
  }
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      for (mlir::BlockArgument argument : block.getArguments())
        argument.setLoc(location);
}

} // namespace tilescope
