#include "core/text/QuickScan.h"

namespace tilescope {

/// The compiler turns a loop over so many bytes into vector instructions.
constexpr size_t block = 64;

size_t findInAnyCase(llvm::StringRef text, llvm::StringRef word, size_t from) {
  auto folded = [](char c) { return static_cast<uint8_t>(c | 0x20); };
  size_t middle = word.size() / 2, last = word.size() - 1;
  uint8_t a = folded(word.front()), b = folded(word[middle]), c = folded(word.back());
  for (; from + block + last <= text.size(); from += block) {
    const char *bytes = text.data() + from;
    auto mayStartAt = [&](size_t at) -> uint8_t {
      return ((folded(bytes[at]) ^ a) | (folded(bytes[at + middle]) ^ b) |
              (folded(bytes[at + last]) ^ c)) == 0;
    };
    uint8_t any = 0;
    for (size_t at = 0; at < block; ++at)
      any |= mayStartAt(at);
    for (size_t at = 0; any && at < block; ++at)
      if (mayStartAt(at) && text.substr(from + at).starts_with_insensitive(word))
        return from + at;
  }
  for (; from + last < text.size(); ++from)
    if (folded(text[from]) == a && text.substr(from).starts_with_insensitive(word))
      return from;
  return llvm::StringRef::npos;
}

size_t countLineEnds(llvm::StringRef text) {
  size_t count = 0;
  for (; text.size() >= block; text = text.drop_front(block)) {
    uint8_t inBlock = 0;
    for (size_t at = 0; at < block; ++at)
      inBlock += text.data()[at] == '\n';
    count += inBlock;
  }
  return count + text.count('\n');
}

} // namespace tilescope
