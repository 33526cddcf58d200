#include "core/text/logs/DumpScanner.h"

#include "core/text/OpCount.h"
#include "core/text/QuickScan.h"
#include "core/text/logs/LinePrefix.h"
#include "core/text/logs/PastedText.h"
#include "core/text/structure/TextStep.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"

#include <thread>

namespace tilescope {

constexpr size_t npos = llvm::StringRef::npos;
constexpr size_t headerLengthLimit = 1 << 16;
constexpr llvm::StringLiteral headerMark = "IR Dump ";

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

namespace {

/// A header, and what was added to its line.
struct HeaderLine {
  llvm::StringRef prefix;
  DumpHeader header;
  llvm::StringRef padding;
};

} // namespace

static std::optional<HeaderLine> parseHeaderLine(llvm::StringRef line) {
  llvm::StringRef prefix = line.take_front(line.find(headerMark));
  if (!prefix.consume_back("// -----// ")) {
    if (!prefix.consume_back("*** "))
      return std::nullopt;
    for (llvm::StringRef comment : {"// ", "; ", "# "})
      if (prefix.consume_back(comment))
        break;
  }
  // A lit test expects headers in its comments, and IR may quote one in a string.
  bool inComment =
      prefix.contains("// ") || (prefix.ltrim().starts_with("//") && prefix.rtrim().ends_with(":"));
  std::optional<DumpHeader> header = parseDumpHeader(line.substr(prefix.size()));
  if (!header || inComment || prefix.count('"') % 2 != 0)
    return std::nullopt;
  return HeaderLine{prefix, *header, line.substr(line.rtrim().size())};
}

/// The line that holds the byte `at`, or nothing where it is too long for a header.
static llvm::StringRef lineAround(llvm::StringRef text, size_t at) {
  constexpr size_t prefixLengthLimit = 1024;
  llvm::StringRef lead = text.take_front(at).take_back(prefixLengthLimit),
                  tail = text.substr(at, headerLengthLimit);
  size_t end = std::min(tail.find_first_of("\r\n"), tail.size());
  llvm::StringRef after = tail.substr(end);
  bool returnsEndLines = after.starts_with("\r") && !after.ltrim('\r').starts_with("\n");
  size_t start = lead.find_last_of(returnsEndLines ? "\r\n" : "\n") + 1;
  if (end == headerLengthLimit || (start == 0 && lead.size() < at))
    return {};
  return text.slice(at - lead.size() + start, at + end);
}

llvm::StringRef findDumpHeader(llvm::StringRef text, const char *from) {
  for (from = from ? from : text.begin(); from < text.end();) {
    size_t at = findInAnyCase(text, headerMark, from - text.begin());
    if (at == npos)
      break;
    const char *hit = text.begin() + at;
    from = hit + 1;
    if (!text.substr(at).starts_with(headerMark))
      continue;
    llvm::StringRef line = lineAround(text, hit - text.begin());
    if (line.empty()) {
      from = std::find_if(hit, text.end(), [](char c) { return c == '\n' || c == '\r'; });
      continue;
    }
    if (parseHeaderLine(withoutTerminalCodes(line)))
      return line;
    from = line.end();
  }
  return text.take_back(0);
}

Dump readDumpBody(llvm::StringRef text) {
  Dump dump;
  llvm::StringRef rest = text, line;
  auto peek = [&] { return line = firstLineOf(rest); };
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
    dump.ops += opsOn(peek());
    if (first || (!line.empty() && line.front() == '}'))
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

/// Whether a brace that has lost its indentation was taken for the dump's last.
static bool endsEarly(const Dump &dump) {
  if (dump.chatter.empty() || dump.chatter.begin() != dump.op.end())
    return false;
  int open = 0;
  for (llvm::StringRef line : llvm::split(dump.op, '\n'))
    open += line.ends_with("{") - line.ltrim().starts_with("}");
  return open > 0;
}

/// Looks at the ends of a dump only, so that a log that nothing has touched is read just once.
static bool isAsPrinted(const Dump &dump) {
  llvm::StringRef next = dump.chatter.split('\n').first;
  bool strayBlanks = dump.op.ends_with("\n} \n") || next.trim().size() != next.size();
  return !dump.op.empty() && dump.whole && !strayBlanks && startsAsPrinted(dump.op) &&
         !endsEarly(dump);
}

/// Nothing where the lines of `text` do not carry a prefix like `example`.
static std::optional<std::string> withoutPrefix(llvm::StringRef text, llvm::StringRef example) {
  if (example.empty())
    return std::nullopt;
  std::string plainExample = withPlainSpaces(example), plain = withPlainSpaces(text);
  LinePrefix prefix(plainExample);
  return prefix.runsThrough(plain) ? std::optional(prefix.removeFrom(plain)) : std::nullopt;
}

/// What stands before the IR on the first line of a dump's `body`, or nothing.
static llvm::StringRef prefixBeforeIr(llvm::StringRef body) {
  constexpr size_t searchLimit = 200;
  llvm::StringRef line = body.split('\n').first;
  for (size_t at = 0; at < std::min(line.size(), searchLimit); ++at) {
    llvm::StringRef rest = line.substr(at);
    if ((at == 0 || !llvm::isAlnum(line[at - 1])) && (isAlias(rest) || opensIr(rest)))
      return line.take_front(at);
  }
  return {};
}

llvm::StringRef DumpLog::keep(llvm::StringRef text) {
  return buffers.emplace_back(llvm::MemoryBuffer::getMemBufferCopy(text))->getBuffer();
}

llvm::StringRef DumpLog::cleaned(llvm::StringRef text) {
  return text.contains('\033') || text.contains('\r') ? keep(withoutTerminalCodes(text)) : text;
}

/// Reads a body that is not as it was printed. `text` need not last.
Dump DumpLog::readPasted(llvm::StringRef text, llvm::StringRef padding) {
  Unpadded plain = withoutPadding(withPlainSpaces(text), padding);
  unevenlyPadded |= plain.uneven;
  if (Dump dump = readDumpBody(plain.text);
      dump.op.empty() || !startsAsPrinted(dump.op) || endsEarly(dump))
    plain.text = reindented(plain.text);
  return readDumpBody(keep(plain.text));
}

/// `text` runs from a header's line up to the next.
void DumpLog::appendDump(llvm::StringRef text) {
  auto [firstLine, rest] = cleaned(text).split('\n');
  std::optional<HeaderLine> line = parseHeaderLine(firstLine);
  if (!line)
    return;
  std::optional<std::string> bare = withoutPrefix(rest, line->prefix);
  // A copy often starts within its first line, past some or all of the prefix.
  if (!bare && dumps.empty() && !line->header.isLlvmIr)
    bare = withoutPrefix(rest, prefixBeforeIr(rest));
  if (bare)
    rest = *bare;

  Dump dump;
  if (line->header.isLlvmIr) {
    if (bare || !line->padding.empty())
      rest = keep(withoutPadding(rest, line->padding).text);
    dump = {.body = rest, .op = rest, .ops = countOps(rest)};
  } else {
    bool untouched = !bare && line->padding.empty();
    if (untouched)
      dump = readDumpBody(rest);
    if (!untouched || !isAsPrinted(dump))
      dump = readPasted(rest, line->padding);
  }
  dump.header = line->header;
  // A header has the symbol's own bytes, where the IR has escapes.
  std::string spelled;
  llvm::raw_string_ostream out(spelled);
  llvm::printEscapedString(dump.header.scopeSymbol, out);
  if (spelled != dump.header.scopeSymbol)
    dump.header.scopeSymbol = keep(spelled);
  dumps.push_back(dump);
}

void DumpLog::appendDumps(llvm::StringRef text) {
  for (llvm::StringRef header = findDumpHeader(text); !header.empty();) {
    llvm::StringRef next = findDumpHeader(text, header.end());
    appendDump(text.slice(header.begin() - text.begin(), next.begin() - text.begin()));
    header = next;
  }
}

/// `text` starts at a header. It is cut into parts at others.
void DumpLog::appendOnEveryCore(llvm::StringRef text) {
  constexpr size_t leastPartBytes = 4 << 20;
  size_t partBytes =
      std::max(leastPartBytes, text.size() / llvm::hardware_concurrency().compute_thread_count());
  std::vector<llvm::StringRef> parts;
  for (llvm::StringRef rest = text; !rest.empty(); rest = rest.substr(parts.back().size())) {
    const char *from = rest.begin() + std::min(rest.size(), rest.find('\n', partBytes));
    parts.push_back(rest.take_front(findDumpHeader(rest, from).begin() - rest.begin()));
  }
  if (parts.size() < 2)
    return appendDumps(text);
  // Each starts with a blank dump, since the very first of a log is read with more lenience.
  std::vector<DumpLog> later(parts.size() - 1, DumpLog{.dumps = {Dump()}});
  {
    std::vector<std::jthread> helpers;
    for (auto [log, part] : llvm::zip(later, llvm::drop_begin(parts)))
      helpers.emplace_back(&DumpLog::appendDumps, &log, part);
    appendDumps(parts.front());
  }
  for (const DumpLog &log : later) {
    llvm::append_range(dumps, llvm::drop_begin(log.dumps));
    llvm::append_range(buffers, log.buffers);
    unevenlyPadded |= log.unevenlyPadded;
  }
}

void DumpLog::append(std::shared_ptr<const llvm::MemoryBuffer> buffer,
                     llvm::StringRef fallbackPass) {
  llvm::StringRef text = buffers.emplace_back(std::move(buffer))->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  llvm::StringRef header = findDumpHeader(text);
  if (header.empty() && !fallbackPass.empty()) {
    text = cleaned(text);
    if (isLlvmIr(text))
      dumps.push_back(
          {.header = {.isLlvmIr = true}, .body = text, .op = text, .ops = countOps(text)});
    else if (Dump dump = readDumpBody(text); isAsPrinted(dump))
      dumps.push_back(dump);
    else
      dumps.push_back(readPasted(text, ""));
    dumps.back().header.pass = keep(fallbackPass);
    return;
  }
  if (dumps.empty() && preamble.empty()) {
    preamble = cleaned(text.take_front(header.begin() - text.begin()));
    std::string firstLine = withoutTerminalCodes(header);
    if (std::optional<HeaderLine> line = parseHeaderLine(firstLine); line && !line->prefix.empty())
      preamble = keep(LinePrefix(line->prefix).removeFrom(preamble));
  }
  appendOnEveryCore(text.substr(header.begin() - text.begin()));
}

} // namespace tilescope
