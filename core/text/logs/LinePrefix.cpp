#include "core/text/logs/LinePrefix.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

static bool isBlank(char c) { return c == ' ' || c == '\t'; }

/// A name, a number, or a whole date or time, whose parts may come and go.
static llvm::StringRef leadingWord(llvm::StringRef text) {
  auto joinsNumber = [&](size_t at) {
    return at > 0 && at + 1 < text.size() && llvm::StringRef(".,:-/").contains(text[at]) &&
           llvm::isDigit(text[at + 1]);
  };
  size_t length = 0;
  while (length < text.size() &&
         (llvm::isAlnum(text[length]) || text[length] == '_' || joinsNumber(length)))
    ++length;
  return text.take_front(length);
}

LinePrefix::LinePrefix(llvm::StringRef example) {
  llvm::StringRef rest = example.rtrim(" \t");
  gap = example.size() - rest.size();
  while (!(rest = rest.drop_while(isBlank)).empty()) {
    llvm::StringRef word = leadingWord(rest);
    hasPunctuation |= word.empty();
    tokens.push_back(word.empty() ? rest.take_front() : word);
    rest = rest.drop_front(tokens.back().size());
  }
}

bool LinePrefix::wordsMatch(llvm::StringRef expected, llvm::StringRef word) const {
  if (word.empty())
    return false;
  if (llvm::none_of(expected, llvm::isAlpha))
    return llvm::isDigit(word.front());
  bool bothNumbered = llvm::any_of(expected, llvm::isDigit) && llvm::any_of(word, llvm::isDigit);
  // A lone name that could vary would match the first word of any line.
  return expected == word || hasPunctuation || tokens.size() > 1 || bothNumbered;
}

std::optional<llvm::StringRef> LinePrefix::restOf(llvm::StringRef line) const {
  for (const llvm::StringRef &token : tokens) {
    line = line.drop_while(isBlank);
    if (leadingWord(token).empty()) {
      if (!line.consume_front(token))
        return std::nullopt;
      continue;
    }
    llvm::StringRef word = leadingWord(line);
    // In `a.log:12:3 + 4`, the separator that ends the prefix does not join two numbers.
    if (const llvm::StringRef *next = &token + 1; next != tokens.end() && next->size() == 1)
      while (!llvm::isAlnum(next->front()) && word.count(*next) > token.count(*next))
        word = word.rsplit(*next).first;
    if (bool touchesText = &token == &tokens.back() && gap == 0; touchesText)
      word = llvm::all_of(token, llvm::isDigit) ? word.take_while(llvm::isDigit)
                                                : word.take_front(token.size());
    if (!wordsMatch(token, word))
      return std::nullopt;
    line = line.drop_front(word.size());
  }
  return line.drop_front(line.take_front(gap).take_while(isBlank).size());
}

bool LinePrefix::runsThrough(llvm::StringRef text) const {
  constexpr int sampleSize = 5;
  int seen = 0, carrying = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.trim().empty())
      continue;
    carrying += restOf(line).has_value();
    if (++seen == sampleSize)
      break;
  }
  return 2 * carrying > seen;
}

std::string LinePrefix::removeFrom(llvm::StringRef text) const {
  std::string bare;
  bare.reserve(text.size());
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    bare += restOf(line).value_or(line);
    bare += '\n';
  }
  bare.pop_back();
  return bare;
}

} // namespace tilescope
