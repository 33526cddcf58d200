// Where a name, a word, a string or a comment ends, by the rules of MLIR's own lexer. All code that
// reads IR as text asks here. Each `...At` function returns the front of `text`, or nothing where
// `text` does not start with such a thing.
#pragma once

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <bit>
#include <cstring>

namespace tilescope {

inline bool isWordCharacter(char c) {
  static constexpr auto table = [] {
    std::array<bool, 256> inWord{};
    for (uint8_t each :
         std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"))
      inWord[each] = true;
    return inWord;
  }();
  return table[static_cast<uint8_t>(c)];
}

/// A keyword, or the name of an op or of an attribute: `arith.addi`.
inline llvm::StringRef wordAt(llvm::StringRef text) {
  bool starts = !text.empty() && (llvm::isAlpha(text.front()) || text.front() == '_');
  return text.take_front(starts ? text.take_while(isWordCharacter).size() : 0);
}

/// With its quotes. One that is never closed ends with its line.
llvm::StringRef stringAt(llvm::StringRef text);
/// A comment, up to the end of its line, or a string.
llvm::StringRef commentOrStringAt(llvm::StringRef text);

/// A name with its sigil: `%a$b.c-d`, `^bb1`, `#a.b`, `!t`, `@f`, `@"x y"`. The `#1` of `%0#1` is a
/// name of its own.
LLVM_ATTRIBUTE_ALWAYS_INLINE llvm::StringRef nameAt(llvm::StringRef text) {
  llvm::StringRef rest = text.substr(1);
  if (rest.empty())
    return {};
  size_t length = 0;
  switch (text.front()) {
  case '@':
    length = (rest.front() == '"' ? stringAt(rest) : wordAt(rest)).size();
    break;
  case '%':
  case '^':
  case '#':
  case '!':
    if (llvm::isDigit(rest.front()))
      length = rest.take_while(llvm::isDigit).size();
    else if (!text.starts_with("#-}"))
      length = rest.take_while([](char c) { return isWordCharacter(c) || c == '-'; }).size();
    break;
  default:
    break;
  }
  return text.take_front(length ? 1 + length : 0);
}

/// A symbol or a string without its `@` and its quotes. Escapes stay as they are written.
llvm::StringRef unquoted(llvm::StringRef name);
/// The bytes that the inside of a string stands for.
std::string unescaped(llvm::StringRef text);

/// The first of the `Wanted` characters from `at` on, or `end`. It looks at 16 bytes at a time,
/// since a diff sends every byte of both steps through it.
template <char... Wanted>
const char *findAnyOf(const char *at, const char *end) {
  using Block = char __attribute__((vector_size(16)));
  for (; end - at >= 16; at += 16) {
    Block block;
    std::memcpy(&block, at, 16);
    auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(((block == Wanted) | ...));
    if (low | high)
      return at + (low ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
  }
  while (at < end && ((*at != Wanted) && ...))
    ++at;
  return at;
}

/// Takes `text` past its next name that has one of `Sigils` and stands outside strings, and returns
/// that name. Where there is none, it returns nothing and leaves `text` as it is.
template <char... Sigils>
LLVM_ATTRIBUTE_ALWAYS_INLINE llvm::StringRef takeName(llvm::StringRef &text) {
  for (const char *at = text.begin(), *end = text.end();
       (at = findAnyOf<'"', Sigils...>(at, end)) < end;) {
    llvm::StringRef rest(at, end - at);
    if (llvm::StringRef name = nameAt(rest); !name.empty()) {
      text = rest.drop_front(name.size());
      return name;
    }
    at += *at == '"' ? stringAt(rest).size() : 1;
  }
  return {};
}

} // namespace tilescope
