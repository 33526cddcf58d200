#include "core/text/OpCount.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

bool startsOp(llvm::StringRef line) {
  const char *first = line.begin();
  while (first != line.end() && *first == ' ')
    ++first;
  if (first == line.end())
    return false;
  llvm::StringRef rest(first, line.end() - first);
  // The arms of a switch have lines of their own.
  if (*first == 'c' || *first == 'd')
    return !rest.starts_with("case ") && !rest.starts_with("default");
  return *first == '%' || *first == '"' || llvm::isAlpha(*first);
}

llvm::StringRef inlineOpOn(llvm::StringRef line) {
  // MLIR prints a dictionary without a space after its brace.
  size_t brace = line.find('{');
  llvm::StringRef rest = line.substr(brace);
  if (!rest.consume_front("{ ") || line.take_front(brace).contains('"'))
    return "";
  llvm::StringRef name =
      rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
  return name.contains('.') && llvm::isAlpha(name.front()) ? name : "";
}

unsigned opsOn(llvm::StringRef line) { return startsOp(line) ? 1 + !inlineOpOn(line).empty() : 0; }

uint64_t countOps(llvm::StringRef text) {
  uint64_t count = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.starts_with("{-#"))
      break;
    count += opsOn(line);
  }
  return count;
}

} // namespace tilescope
