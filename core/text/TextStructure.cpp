#include "core/text/TextStructure.h"

#include "core/text/Lexer.h"
#include "core/text/Scanner.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

static size_t indentOf(llvm::StringRef line) { return line.find_first_not_of(" \t"); }

bool opensRegion(llvm::StringRef line) {
  line = line.rtrim();
  return line.ends_with("{") || line.ends_with("{-#");
}

uint32_t regionEnd(const Snapshot &text, uint32_t line) {
  if (!opensRegion(text.line(line)))
    return 0;
  size_t indent = indentOf(text.line(line));
  for (uint32_t at = line + 1; at <= text.lineCount(); ++at) {
    llvm::StringRef each = text.line(at);
    if (indentOf(each) <= indent && (each.ltrim().starts_with("}") || each.ends_with("#-}")))
      return at;
  }
  return 0;
}

uint32_t regionStart(const Snapshot &text, uint32_t line) {
  llvm::StringRef own = text.line(line);
  // Labels and closing braces stand as far out as the line that opens their region.
  bool outdented = own.ltrim().starts_with("^") || own.ltrim().starts_with("}");
  size_t indent = own.trim().empty() ? own.npos : indentOf(own) + outdented;
  for (uint32_t at = line; at-- > 1;)
    if (indentOf(text.line(at)) < indent && opensRegion(text.line(at)))
      return at;
  return 0;
}

llvm::StringRef genericSymbolOn(llvm::StringRef line) {
  return unquoted(stringAt(line.split("sym_name = ").second));
}

llvm::StringRef functionNameOn(llvm::StringRef line) {
  llvm::StringRef first = line.ltrim().take_until([](char c) { return c == ' ' || c == '('; });
  if (first.ends_with("func\""))
    return genericSymbolOn(line);
  if (!first.ends_with("func") && !first.ends_with("named_sequence") && first != "define")
    return {};
  if (first.ends_with("launch_func"))
    return {};
  for (const Token &token : lexLine(line.take_front(1000)))
    if (token.kind == TokenKind::Symbol)
      return token.text;
  return {};
}

std::vector<uint32_t> functionLines(const Snapshot &text) {
  std::vector<uint32_t> lines;
  for (uint32_t at = 1, count = text.lineCount(); at <= count; ++at)
    if (!functionNameOn(text.line(at)).empty())
      lines.push_back(at);
  return lines;
}

std::vector<uint32_t> scriptLines(const Snapshot &text, llvm::ArrayRef<uint32_t> functions) {
  std::vector<uint32_t> sequences, payload, lines;
  for (uint32_t line : functions)
    (text.line(line).ltrim().starts_with("transform.") ? sequences : payload).push_back(line);
  if (payload.empty())
    return {};
  uint32_t moduleEnd = 0;
  bool foldsWhole = false;
  for (uint32_t line : sequences) {
    if (line > moduleEnd) {
      uint32_t module = regionStart(text, line);
      moduleEnd = module ? regionEnd(text, module) : text.lineCount();
      auto next = llvm::lower_bound(payload, module);
      foldsWhole = module && (next == payload.end() || *next > moduleEnd);
      if (foldsWhole)
        lines.push_back(module);
    }
    if (!foldsWhole)
      lines.push_back(line);
  }
  return lines;
}

/// Whether the list of values that `after` continues is followed by `=` or `in`.
static bool listIsBound(llvm::StringRef after) {
  // The bound keeps a line of many operands from costing their square.
  for (int count = 0; count < 256; ++count) {
    if (after.consume_front(":")) {
      if (after.empty() || !llvm::isDigit(after.front()))
        return count == 0;
      after = after.drop_while(llvm::isDigit);
    }
    if (!after.starts_with(", %"))
      return after.starts_with(" = ") || after.starts_with(") = ") || after.starts_with(") in (");
    after = after.drop_front(2 + nameAt(after.drop_front(2)).size());
  }
  return false;
}

bool isDefinition(llvm::StringRef line, llvm::StringRef name) {
  llvm::StringRef before = line.take_front(name.begin() - line.begin());
  llvm::StringRef after = line.drop_front(name.end() - line.begin());
  switch (name.front()) {
  case '%':
    // In `(%a = %b, %c = %d)`, %b is not the head of a list.
    return !before.ends_with("= ") && listIsBound(after);
  case '^':
    return before.rtrim().empty();
  case '@':
    return llvm::none_of(std::array{"%", "@", "=", "call", "launch", "include"},
                         [&](const char *signOfUse) { return before.contains(signOfUse); });
  default:
    return before.empty() && after.starts_with(" = ");
  }
}

llvm::StringRef baseName(llvm::StringRef name) {
  return name.starts_with("%") ? name.split('#').first : name;
}

namespace {
struct Found {
  bool defined = false, used = false;
};
} // namespace

static Found findOn(llvm::StringRef line, llvm::StringRef name) {
  Found found;
  if (line.contains(name))
    for (const Token &token : lexLine(line))
      if (baseName(token.text) == name) {
        bool defines = isDefinition(line, token.text);
        found = {found.defined || defines, found.used || !defines};
      }
  return found;
}

/// The lines in which `name`, as mentioned on `line`, can be seen.
static std::pair<uint32_t, uint32_t> scopeOf(const Snapshot &text, uint32_t line,
                                             llvm::StringRef name) {
  auto regionFrom = [&](uint32_t start, uint32_t opener) {
    uint32_t end = regionEnd(text, opener);
    return std::pair(std::max(start, 1U), end ? end : text.lineCount());
  };
  if (name.front() == '%')
    for (uint32_t at = line; at > 0; --at) {
      llvm::StringRef each = text.line(at);
      if (findOn(each, name).defined) {
        bool isResult = each.ltrim().starts_with("%") && each.find(name) < each.find(" = ");
        if (!isResult && opensRegion(each))
          return regionFrom(at, at);
        return regionFrom(at, regionStart(text, at));
      }
      if (!functionNameOn(each).empty())
        return regionFrom(at, at);
    }
  if (name.front() == '^')
    return regionFrom(regionStart(text, line), regionStart(text, line));
  return {1, text.lineCount()};
}

Mentions mentionsOf(const Snapshot &text, uint32_t line, llvm::StringRef name) {
  Mentions mentions;
  name = baseName(name);
  if (name.empty())
    return mentions;
  auto [first, last] = scopeOf(text, line, name);
  for (uint32_t at = first; at <= last; ++at) {
    Found found = findOn(text.line(at), name);
    if (found.defined && !mentions.definition)
      mentions.definition = at;
    else if (found.used || (found.defined && name.front() == '@'))
      mentions.uses.push_back(at);
  }
  return mentions;
}

llvm::StringRef mainValueOn(llvm::StringRef line) {
  for (const Token &token : lexLine(line.take_front(1000)))
    if (token.kind == TokenKind::Value)
      return token.text;
  return {};
}

uint32_t printedLineOf(const Snapshot &source, uint32_t sourceLine, const Snapshot &printed) {
  auto nameOn = [](llvm::StringRef line) {
    llvm::StringRef name = opNameOn(line);
    name.consume_front("func.");
    return name;
  };
  llvm::StringRef name = nameOn(source.line(sourceLine));
  if (name.empty())
    return 0;
  uint32_t earlier = 0;
  for (uint32_t at = 1; at < sourceLine; ++at)
    earlier += nameOn(source.line(at)) == name;
  for (uint32_t at = 1; at <= printed.lineCount(); ++at)
    if (nameOn(printed.line(at)) == name && earlier-- == 0)
      return at;
  return 0;
}

} // namespace tilescope
