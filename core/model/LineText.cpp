#include "core/model/LineText.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope {

static std::string &inputFile() {
  static std::string name;
  return name;
}

void setInputFile(llvm::StringRef name) { inputFile() = name; }

std::string unlessInput(llvm::StringRef file) {
  return inputFile().empty() || file == inputFile() ? "" : file.str();
}

bool isTextOfStep(llvm::StringRef file) {
  return file.consume_front("step ") && llvm::all_of(file, llvm::isDigit);
}

std::string lineText(uint32_t line, llvm::StringRef otherFile) {
  if (otherFile.empty())
    return formatText("line {0}", line);
  if (isTextOfStep(otherFile))
    return formatText("printed line {0}", line);
  return formatText("line {0} of {1}", line, llvm::sys::path::filename(otherFile));
}

static bool inFileName(char c) {
  return !llvm::isSpace(c) && !llvm::StringRef(",:;()\"'").contains(c);
}

static bool isFileName(llvm::StringRef word) {
  llvm::StringRef extension = word.rsplit('.').second;
  return !extension.empty() && llvm::isAlpha(extension.front());
}

/// `before` ends in "line ", and `after` follows the number.
static std::optional<LineMention> readWords(llvm::StringRef before, uint32_t line,
                                            llvm::StringRef after) {
  before = before.drop_back(llvm::StringRef("line ").size());
  // A RUN line and a line of a program's output are counted in other ways.
  if ((!before.empty() && llvm::isAlnum(before.back())) || before.ends_with("RUN ") ||
      before.ends_with("output ") || before.ends_with("cache "))
    return std::nullopt;
  LineMention mention{.line = line, .printed = before.consume_back_insensitive("printed ")};
  if (llvm::StringRef rest = after; rest.consume_front(" of "))
    if (llvm::StringRef file = rest.take_while(inFileName).rtrim('.'); isFileName(file)) {
      mention.file = file;
      after = rest.drop_front(file.size());
    }
  mention.words = {before.end(), size_t(after.begin() - before.end())};
  return mention;
}

/// `before` ends in a colon.
static std::optional<LineMention> readPosition(llvm::StringRef before, uint32_t line,
                                               llvm::StringRef after) {
  before = before.drop_back();
  size_t start = before.size();
  while (start > 0 && inFileName(before[start - 1]))
    --start;
  llvm::StringRef file = before.substr(start);
  uint32_t column = 0;
  if (!isFileName(file) || !after.consume_front(":") || after.consumeInteger(10, column))
    return std::nullopt;
  return LineMention{{file.begin(), size_t(after.begin() - file.begin())}, line, false, file};
}

std::vector<LineMention> lineMentionsIn(llvm::StringRef message) {
  std::vector<LineMention> mentions;
  for (llvm::StringRef rest = message; !(rest = rest.drop_until(llvm::isDigit)).empty();) {
    llvm::StringRef before = message.drop_back(rest.size()),
                    digits = rest.take_while(llvm::isDigit);
    rest = rest.drop_front(digits.size());
    uint32_t line = 0;
    if (digits.getAsInteger(10, line) || line == 0)
      continue;
    std::optional<LineMention> mention;
    if (before.ends_with_insensitive("line "))
      mention = readWords(before, line, rest);
    else if (before.ends_with(":"))
      mention = readPosition(before, line, rest);
    if (!mention || (!mentions.empty() && mention->words.begin() < mentions.back().words.end()))
      continue;
    mentions.push_back(*mention);
    rest = message.drop_front(mention->words.end() - message.begin());
  }
  return mentions;
}

} // namespace tilescope
