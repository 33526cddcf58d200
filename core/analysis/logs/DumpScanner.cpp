#include "core/analysis/logs/DumpScanner.h"

#include "core/analysis/OpCount.h"

#include "llvm/ADT/StringExtras.h"

#include <cstring>

namespace tilescope {

constexpr size_t npos = llvm::StringRef::npos;
constexpr size_t headerLengthLimit = 1 << 16;

std::string withoutColoursAndReturns(llvm::StringRef text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\033' && text.substr(at + 1).starts_with("["))
      at = std::min(text.find_first_not_of("0123456789;", at + 2), text.size());
    else if (text[at] != '\r')
      plain += text[at];
  }
  return plain;
}

/// Takes ` ('func.func' operation: @a)` from the end of `text`.
static void takeScope(llvm::StringRef &text, DumpHeader &header) {
  size_t start = text.rfind(" ('");
  if (start == npos || !text.ends_with(")") || !text.substr(start).contains("' operation"))
    return;
  auto [op, rest] = text.substr(start + 3).drop_back().split("' operation");
  header.scopeOp = op;
  header.scopeSymbol = rest.consume_front(": @") ? rest : "";
  text = text.take_front(start);
}

/// Display names can hold spaces, `::` and parentheses, so the flag is looked for from the right.
static void takePass(llvm::StringRef text, DumpHeader &header) {
  auto isFlag = [](llvm::StringRef word) {
    return !word.empty() && llvm::all_of(word, [](char c) {
      return llvm::isAlnum(c) || c == '-' || c == '_' || c == '.';
    });
  };
  header.failed = text.consume_back(" Failed");
  llvm::StringRef name = text;
  auto [beforeOptions, options] = text.split('{');
  if (auto [display, flag] = beforeOptions.rsplit(": "); isFlag(flag)) {
    std::tie(name, header.pass) = std::pair(display, flag);
    header.options = options.drop_back(options.ends_with("}")).trim();
  } else if (auto [shown, rest] = text.rsplit(" (");
             rest.consume_back(")") && (rest.empty() || isFlag(rest))) {
    std::tie(name, header.pass) = std::pair(shown, rest);
  }
  header.failed |= name.consume_back(" Failed");
  if (header.pass.empty())
    header.pass = name;
}

std::optional<DumpHeader> parseDumpHeader(llvm::StringRef line) {
  line = line.trim();
  bool dashed = line.consume_front("// -----// ");
  if (dashed ? !line.consume_back(" //----- //") : !line.contains("*** IR Dump "))
    return std::nullopt;
  if (!dashed) {
    line = line.ltrim("/;# ");
    line.consume_back(":");
    if (!line.consume_front("*** ") || !line.contains(" ***"))
      return std::nullopt;
  }
  DumpHeader header;
  header.before = line.consume_front("IR Dump Before ");
  if (!header.before && !line.consume_front("IR Dump After "))
    return std::nullopt;
  takeScope(line, header);
  if (!dashed) {
    line = line.rsplit(" ***").first;
    takeScope(line, header);
    header.isLlvmIr = line.contains(" on ");
  }
  takePass(header.isLlvmIr ? line.split(" on ").first : line, header);
  return header;
}

size_t findDumpHeader(llvm::StringRef text, size_t from) {
  constexpr llvm::StringLiteral mark = "IR Dump ";
  while (from < text.size()) {
    const void *hit = memmem(text.data() + from, text.size() - from, mark.data(), mark.size());
    if (!hit)
      return npos;
    size_t at = static_cast<const char *>(hit) - text.data();
    llvm::StringRef lead = text.take_front(at).take_back(100);
    size_t start = at - lead.size() + (lead.rfind('\n') + 1);
    from = std::min(text.find('\n', at), text.size());
    if (from - start < headerLengthLimit &&
        parseDumpHeader(withoutColoursAndReturns(text.slice(start, from))))
      return start;
  }
  return npos;
}

static bool isAlias(llvm::StringRef line) {
  return (line.starts_with("#") || line.starts_with("!")) &&
         line.split(' ').second.starts_with("= ");
}

/// Tells IR from a message by the first line.
static bool opensIr(llvm::StringRef line) {
  llvm::StringRef word = line.take_until([](char c) { return c == ' ' || c == '('; });
  bool named = word == "module" || word == "func" ||
               (word.contains('.') && !word.contains(':') && !word.ends_with("."));
  return word.starts_with("%") || (named && startsOp(line) && !line.starts_with(" "));
}

Dump readDumpBody(llvm::StringRef text) {
  Dump dump;
  llvm::StringRef rest = text, line;
  auto peek = [&] { return line = rest.split('\n').first; };
  auto advance = [&] { rest = rest.substr(line.size() + 1); };
  auto consumed = [&] { return text.drop_back(rest.size()); };

  while (!rest.empty() && (peek().empty() || isAlias(line) || line.starts_with("//")))
    advance();
  if (rest.empty() || !opensIr(line)) {
    dump.chatter = text;
    return dump;
  }
  const char *opStart = rest.data();
  for (bool first = true, open = true; open; first = false) {
    dump.whole = !rest.empty();
    if (!dump.whole)
      break;
    dump.ops += startsOp(peek());
    if (first || line.starts_with("}"))
      open = line.ends_with("{");
    advance();
  }
  dump.op = {opStart, static_cast<size_t>(rest.data() - opStart)};

  dump.body = consumed();
  // Locations follow the op at once. Aliases after an empty line start the tool's own result.
  for (; !rest.empty() && isAlias(peek()); dump.body = consumed())
    advance();
  if (llvm::StringRef next = rest.ltrim('\n'); next.starts_with("{-#\n")) {
    rest = next.split("\n#-}").second.substr(1);
    dump.body = consumed();
  }
  rest = rest.ltrim('\n');
  dump.body = dump.body.ltrim('\n');
  dump.chatter = rest;
  return dump;
}

llvm::StringRef DumpLog::cleaned(llvm::StringRef text) {
  if (!text.contains('\033') && !text.contains('\r'))
    return text;
  return buffers.emplace_back(llvm::MemoryBuffer::getMemBufferCopy(withoutColoursAndReturns(text)))
      ->getBuffer();
}

void DumpLog::append(std::shared_ptr<const llvm::MemoryBuffer> buffer,
                     llvm::StringRef fallbackPass) {
  llvm::StringRef text = buffers.emplace_back(std::move(buffer))->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  size_t start = findDumpHeader(text);
  if (start == npos && !fallbackPass.empty()) {
    dumps.push_back(readDumpBody(cleaned(text)));
    dumps.back().header.pass =
        buffers.emplace_back(llvm::MemoryBuffer::getMemBufferCopy(fallbackPass))->getBuffer();
    return;
  }
  if (dumps.empty() && preamble.empty())
    preamble = cleaned(text.take_front(start));

  while (start != npos) {
    size_t next = findDumpHeader(text, text.find('\n', start));
    auto [line, rest] = cleaned(text.slice(start, next)).split('\n');
    start = next;
    std::optional<DumpHeader> header = parseDumpHeader(line);
    if (!header)
      continue;
    Dump dump = header->isLlvmIr ? Dump{.body = rest, .op = rest, .ops = countOps(rest)}
                                 : readDumpBody(rest);
    dump.header = *header;
    dumps.push_back(dump);
  }
}

} // namespace tilescope
