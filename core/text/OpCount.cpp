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

uint64_t countOps(llvm::StringRef text) {
  uint64_t count = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.starts_with("{-#"))
      break;
    count += startsOp(line);
  }
  return count;
}

} // namespace tilescope
