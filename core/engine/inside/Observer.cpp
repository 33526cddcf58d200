#include "core/engine/inside/Observer.h"

#include "core/text/PatternWords.h"

namespace tilescope {

static OpMention mentionOf(mlir::OperationName name, mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColRange>();
  if (!place)
    return {name.getStringRef().str()};
  return {name.getStringRef().str(), place.getStartLine(), unlessInput(place.getFilename())};
}

OpMention mentionOf(mlir::Operation *op) { return mentionOf(op->getName(), op->getLoc()); }
OpMention PatternTry::mention() const { return mentionOf(opName, location); }

const std::string &readableName(const mlir::Pattern &pattern) {
  // Patterns come and go, but their debug names are static text.
  using Key = std::pair<const void *, const void *>;
  static llvm::DenseMap<Key, std::unique_ptr<std::string>> names;
  std::optional<mlir::OperationName> root = pattern.getRootKind();
  auto &name = names[{pattern.getDebugName().data(), root ? root->getAsOpaquePointer() : nullptr}];
  if (!name)
    name = std::make_unique<std::string>(
        readablePatternName(pattern.getDebugName(), root ? root->getStringRef() : ""));
  return *name;
}

} // namespace tilescope
