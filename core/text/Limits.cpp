#include "core/text/Limits.h"

#include "core/base/Error.h"
#include "core/model/Program.h"
#include "core/text/Scanner.h"

namespace tilescope {

static llvm::Error checkSize(llvm::StringRef name, uint64_t bytes, uint64_t limit) {
  if (bytes <= limit)
    return llvm::Error::success();
  return makeError("{0} is larger than the limit of {1} GiB", name, limit >> 30);
}

llvm::Error checkInputSize(llvm::StringRef name, uint64_t bytes) {
  return checkSize(name, bytes, inputByteLimit);
}

llvm::Error checkSourceSize(llvm::StringRef name, uint64_t bytes) {
  return checkSize(name, bytes, sourceByteLimit);
}

llvm::Error checkStepCount(size_t steps) {
  if (steps <= stepLimit)
    return llvm::Error::success();
  return makeError("there are more steps than the limit of {0}", stepLimit);
}

llvm::Error checkSourceLimits(llvm::StringRef name, llvm::StringRef text) {
  if (llvm::Error error = checkSourceSize(name, text.size()))
    return error;
  if (isBytecode(text))
    return llvm::Error::success();

  if (text.take_front(4096).contains('\0'))
    return makeError("{0} is neither UTF-8 text nor MLIR bytecode: it holds binary data, or is "
                     "UTF-16 without a byte-order mark",
                     name);

  uint64_t line = 1;
  // Angle brackets are not always paired, so their count starts anew on each line.
  int depth = 0, angles = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
    case '"':
    case '/':
      if (llvm::StringRef skipped = commentOrStringAt(text.substr(at)); !skipped.empty())
        at += skipped.size() - 1;
      break;
    case '\n':
      angles = 0;
      if (++line > sourceLineLimit)
        return makeError("{0} has more lines than the limit of {1}", name, sourceLineLimit);
      break;
    case '(':
    case '[':
    case '{':
    case '<':
      ++(text[at] == '<' ? angles : depth);
      if (depth + angles > nestingLimit)
        return makeError("{0}:{1}: brackets nest deeper than the limit of {2}", name, line,
                         nestingLimit);
      break;
    case ')':
    case ']':
    case '}':
      --depth;
      break;
    case '>':
      angles = std::max(angles - 1, 0);
      break;
    default:
      break;
    }
  }
  return llvm::Error::success();
}

} // namespace tilescope
