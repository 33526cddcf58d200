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

std::string unescaped(llvm::StringRef text) {
  std::string bytes;
  while (!text.empty()) {
    uint8_t byte = text.front();
    size_t length = 1;
    if (byte == '\\' && text.size() > 2 && llvm::tryGetHexFromNibbles(text[1], text[2], byte)) {
      length = 3;
    } else if (byte == '\\' && text.size() > 1) {
      byte = text[1] == 'n' ? '\n' : text[1] == 't' ? '\t' : text[1];
      length = 2;
    }
    bytes += static_cast<char>(byte);
    text = text.drop_front(length);
  }
  return bytes;
}

} // namespace tilescope
