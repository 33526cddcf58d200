#include "core/text/Scanner.h"

namespace tilescope {

llvm::StringRef stringAt(llvm::StringRef text) {
  if (!text.starts_with("\""))
    return {};
  const char *at = text.begin() + 1, *end = text.end();
  while ((at = findAnyOf<'"', '\\', '\n'>(at, end)) < end && *at == '\\')
    at += at + 1 < end && at[1] != '\n' ? 2 : 1;
  bool closed = at < end && *at == '"';
  return text.take_front(at - text.begin() + closed);
}

llvm::StringRef commentOrStringAt(llvm::StringRef text) {
  if (!text.starts_with("//"))
    return stringAt(text);
  return text.take_front(findAnyOf<'\n', '\r'>(text.begin(), text.end()) - text.begin());
}

llvm::StringRef unquoted(llvm::StringRef name) {
  name.consume_front("@");
  if (name.consume_front("\""))
    name.consume_back("\"");
  return name;
}

} // namespace tilescope
