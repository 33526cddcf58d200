#include "core/engine/inside/Observer.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tilescope {

static OpMention mentionOf(mlir::OperationName name, mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColRange>();
  if (!place)
    return {name.getStringRef().str()};
  return {name.getStringRef().str(), place.getStartLine(), unlessInput(place.getFilename())};
}

OpMention mentionOf(mlir::Operation *op) { return mentionOf(op->getName(), op->getLoc()); }
OpMention PatternTry::mention() const { return mentionOf(opName, location); }

static std::string spellOut(const mlir::Pattern &pattern) {
  std::string name = pattern.getDebugName().str();
  // A function that serves as a pattern, such as an op's `canonicalize`, has no name of its own.
  if (name.empty() || llvm::StringRef(name).ends_with("FnPattern")) {
    std::optional<mlir::OperationName> root = pattern.getRootKind();
    return formatText("unnamed pattern on {0}", root ? root->getStringRef() : "any op");
  }
  static const llvm::Regex scope(R"((\(anonymous namespace\)|\{anonymous\}|[a-z_][a-z_0-9]*)::)");
  llvm::SmallVector<llvm::StringRef, 2> found;
  // `arith::AddFOp` in a template argument keeps its dialect.
  for (size_t at = 0; scope.match(llvm::StringRef(name).substr(at), &found);) {
    size_t start = found[0].data() - name.data();
    bool inWord = start > 0 && llvm::isAlnum(name[start - 1]);
    bool inArguments =
        name.find('<') < start && found[1] != "mlir" && !found[1].contains("anonymous");
    if (inWord || inArguments) {
      at = start + found[0].size();
    } else {
      name.erase(start, found[0].size());
      at = start;
    }
  }
  // Two template arguments tell the instances of a pattern apart; the rest are settings.
  size_t second = name.find(", "),
         third = second == std::string::npos ? second : name.find(", ", second + 1);
  bool atTopLevel = llvm::StringRef(name).take_front(third).count('<') == 1;
  return third != std::string::npos && atTopLevel ? name.substr(0, third) + ">" : name;
}

const std::string &readableName(const mlir::Pattern &pattern) {
  // Patterns come and go, but their debug names are static text.
  using Key = std::pair<const void *, const void *>;
  static llvm::DenseMap<Key, std::unique_ptr<std::string>> names;
  std::optional<mlir::OperationName> root = pattern.getRootKind();
  auto &name = names[{pattern.getDebugName().data(), root ? root->getAsOpaquePointer() : nullptr}];
  if (!name)
    name = std::make_unique<std::string>(spellOut(pattern));
  return *name;
}

} // namespace tilescope
