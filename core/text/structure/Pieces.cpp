#include "core/text/structure/Pieces.h"

#include "core/text/Scanner.h"

namespace tilescope {

llvm::StringRef withoutLeadingSpace(llvm::StringRef text) {
  while ((text = text.ltrim()).starts_with("//"))
    text = text.drop_front(commentOrStringAt(text).size());
  return text;
}

/// The length of the token at the front of `text`. `open` gains or loses the bracket that it is.
static size_t stepOver(llvm::StringRef text, llvm::SmallVectorImpl<char> &open) {
  switch (char c = text.front()) {
  case '"':
  case '/':
    return std::max<size_t>(commentOrStringAt(text).size(), 1);
  case '-':
    return text.starts_with("->") ? 2 : 1;
  case '<':
    if (text.starts_with("<="))
      return 2;
    [[fallthrough]];
  case '(':
  case '[':
  case '{':
    open.push_back(c);
    return 1;
  case '>':
    // Within other brackets it compares.
    if (!open.empty() && open.back() == '<')
      open.pop_back();
    return 1;
  case ')':
  case ']':
  case '}':
    while (!open.empty() && open.pop_back_val() == '<')
      continue;
    return 1;
  default:
    return 1;
  }
}

llvm::StringRef bracketedAt(llvm::StringRef text) {
  llvm::SmallVector<char, 16> open;
  for (size_t at = 0; at < text.size();) {
    at += stepOver(text.drop_front(at), open);
    if (open.empty())
      return text.take_front(at > 1 ? at : 0);
  }
  return {};
}

llvm::StringRef typeAt(llvm::StringRef text) {
  size_t length = (text.starts_with("!") ? nameAt(text) : wordAt(text)).size();
  if (length && text.drop_front(length).starts_with("<"))
    length += bracketedAt(text.drop_front(length)).size();
  return text.take_front(length);
}

llvm::SmallVector<llvm::StringRef> splitAtCommas(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> pieces;
  llvm::SmallVector<char, 16> open;
  size_t start = 0;
  auto cut = [&](size_t end) {
    if (llvm::StringRef piece = withoutLeadingSpace(text.slice(start, end)).rtrim(); !piece.empty())
      pieces.push_back(piece);
    start = end + 1;
  };
  for (size_t at = 0; at < text.size(); at += stepOver(text.drop_front(at), open))
    if (text[at] == ',' && open.empty())
      cut(at);
  cut(text.size());
  return pieces;
}

} // namespace tilescope
