#include "core/text/logs/PastedText.h"

#include "core/text/OpCount.h"
#include "core/text/Scanner.h"

namespace tilescope {

/// The length of the escape sequence that starts `text`. None goes past the end of its line.
static size_t escapeLength(llvm::StringRef text) {
  auto skipping = [&](size_t at, char low, char high) {
    while (at < text.size() && text[at] >= low && text[at] <= high)
      ++at;
    return at;
  };
  if (text.starts_with("\033]")) {
    size_t end = std::min(text.find_first_of("\a\033\n", 2), text.size());
    return end + text.substr(end).starts_with("\a");
  }
  size_t last = text.starts_with("\033[") ? skipping(2, ' ', '?') : skipping(1, ' ', '/');
  return last + (last < text.size() && llvm::isPrint(text[last]));
}

/// Whether the escape sequence that starts `text` only dresses the output: a colour, a link, or
/// what a shell sends between programs, such as a title. Any other is a part of what was printed.
static bool isDressing(llvm::StringRef text, bool startsLine) {
  return !text.starts_with("\033]") || text.starts_with("\033]8;") || startsLine;
}

std::string withoutTerminalCodes(llvm::StringRef text) {
  if (!text.contains('\033') && !text.contains('\r'))
    return text.str();
  bool returnsEndLines = !text.drop_back(text.ends_with("\n")).contains('\n');
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\033' && isDressing(text.substr(at), plain.empty() || plain.back() == '\n'))
      at += escapeLength(text.substr(at)) - 1;
    else if (text[at] != '\r')
      plain += text[at];
    else if (returnsEndLines && !text.substr(at + 1).starts_with("\n"))
      plain += '\n';
  }
  return plain;
}

std::string withoutColoursAndReturns(llvm::StringRef source) {
  bool returnsEndLines = !source.contains('\n');
  for (llvm::StringRef rest = source; !rest.empty();) {
    bool isCode = rest.starts_with("\033[") || rest.starts_with("\033]");
    if (isCode || (returnsEndLines && rest.front() == '\r'))
      return withoutTerminalCodes(source);
    rest = rest.drop_front(std::max<size_t>(commentOrStringAt(rest).size(), 1));
  }
  return source.str();
}

std::string withPlainSpaces(llvm::StringRef text) {
  if (!text.contains('\xC2'))
    return text.str();
  constexpr llvm::StringLiteral noBreakSpace = "\xC2\xA0";
  return llvm::join(llvm::to_vector(llvm::split(text, noBreakSpace)), " ");
}

std::string withoutTrailingBlanks(llvm::StringRef text) {
  std::string trimmed;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    trimmed += line.rtrim();
    trimmed += '\n';
  }
  trimmed.pop_back();
  return trimmed;
}

bool isFence(llvm::StringRef line) {
  line = line.trim();
  // Tildes also underline a place in a diagnostic.
  return line.starts_with("```") || (line.starts_with("~~~") && !line.contains('^'));
}

bool isAlias(llvm::StringRef line) {
  return (line.starts_with("#") || line.starts_with("!")) &&
         line.split(' ').second.starts_with("= ");
}

bool opensIr(llvm::StringRef line) {
  llvm::StringRef word = line.take_until([](char c) { return c == ' ' || c == '('; });
  bool hasDialect = word.contains('.') && !word.contains(':') && !word.ends_with(".");
  bool named = hasDialect || word == "module" || word == "func";
  return word.starts_with("%") || (named && startsOp(line) && !line.starts_with(" "));
}

/// Whether a line ends in blanks where MLIR prints none.
static bool isPadded(llvm::StringRef line) {
  if (line.empty() || !llvm::isSpace(line.back()))
    return false;
  llvm::StringRef code = line.trim();
  return code.ends_with("{") || code == "}" || code == "{-#" || code == "#-}";
}

bool startsAsPrinted(llvm::StringRef op) {
  constexpr int sampleSize = 8;
  std::optional<size_t> opener;
  for (int count = 0; count < sampleSize && !op.empty(); ++count) {
    llvm::StringRef line;
    std::tie(line, op) = op.split('\n');
    llvm::StringRef code = line.ltrim(' ');
    size_t indent = line.size() - code.size();
    bool inRegion = !code.empty() && !code.starts_with("}") && !code.starts_with("^");
    bool misplaced = opener ? indent != *opener + 2 : count > 0 && indent == 0;
    if (isPadded(line) || code.starts_with("\t") || (inRegion && misplaced))
      return false;
    opener = code.ends_with("{") ? std::optional(indent) : std::nullopt;
  }
  return true;
}

Unpadded withoutPadding(llvm::StringRef text, llvm::StringRef padding) {
  llvm::SmallVector<llvm::StringRef> lines;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (!isFence(line))
      lines.push_back(line.trim().empty() ? "" : line);
  Unpadded result;
  result.uneven = llvm::any_of(lines, [&](llvm::StringRef line) {
    return !line.empty() && (!line.consume_back(padding) || isPadded(line));
  });
  for (llvm::StringRef &line : lines)
    line = result.uneven || line.empty() ? line.rtrim() : line.drop_back(padding.size());
  result.text = llvm::join(lines, "\n");
  return result;
}

/// Brings `open`, the indentation of each line that has an open region or list, past `code`.
/// Returns how far that line is indented.
static size_t indentAndAdvance(llvm::StringRef code, std::vector<size_t> &open) {
  size_t indent = open.empty() ? 0 : open.back() + 2;
  if (!open.empty() && (llvm::StringRef("}]^").contains(code.front()) || code.starts_with("#-}")))
    indent = open.back();
  else if (code.starts_with("("))
    indent += 2; // The arguments of a region, on a line of their own below its op.

  if (code.starts_with("]") && !open.empty())
    open.pop_back();
  for (size_t at = 0; at < code.size(); ++at) {
    llvm::StringRef skipped = commentOrStringAt(code.substr(at));
    if (skipped.starts_with("//"))
      return indent;
    if (!skipped.empty())
      at += skipped.size() - 1;
    else if (code[at] == '{')
      open.push_back(indent);
    else if (code[at] == '}' && !open.empty())
      open.pop_back();
  }
  if (code.rtrim().ends_with("["))
    open.push_back(indent);
  return indent;
}

std::string reindented(llvm::StringRef text) {
  // Keeps the result in proportion to a text of nothing but opening braces.
  constexpr size_t indentLimit = 200;
  std::string result;
  std::vector<size_t> open;
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    llvm::StringRef code = line.ltrim();
    bool isAside = code.empty() || code.starts_with("//") || code.starts_with("{-#");
    if (open.empty() && !isAside && !isAlias(code) && !opensIr(code))
      break;
    if (!code.empty())
      result.append(std::min(indentAndAdvance(code, open), indentLimit), ' ');
    result += code;
    result += '\n';
    text = rest;
  }
  return result += text;
}

bool sameLines(llvm::StringRef left, llvm::StringRef right) {
  if (left == right)
    return true;
  while (!left.empty() || !right.empty()) {
    llvm::StringRef leftLine, rightLine;
    std::tie(leftLine, left) = left.split('\n');
    std::tie(rightLine, right) = right.split('\n');
    if (leftLine != rightLine && leftLine.trim() != rightLine.trim())
      return false;
  }
  return true;
}

} // namespace tilescope
