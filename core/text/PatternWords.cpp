#include "core/text/PatternWords.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tilescope {

std::string readablePatternName(llvm::StringRef debugName, llvm::StringRef root) {
  // A function that serves as a pattern, such as an op's `canonicalize`, has no name of its own.
  if (debugName.empty() || debugName.ends_with("FnPattern"))
    return formatText("unnamed pattern on {0}", root.empty() ? "any op" : root);
  std::string name = debugName.take_front(reasonLengthLimit * 4).str();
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

void addReason(std::string &before, llvm::StringRef reason) {
  // A pattern often passes on a helper's refusal with a vaguer reason of its own.
  if (reason = reason.trim(); !llvm::StringRef(before).contains(reason))
    before = before.empty() ? reason.str() : reason.str() + ": " + before;
}

std::string reasonOfUndoing(llvm::StringRef stuckOp) {
  return formatText("it matched, but then '{0}' could not be legalized", stuckOp);
}

} // namespace tilescope
