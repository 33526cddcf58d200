#include "core/text/Diff.h"
#include "core/text/Lexer.h"
#include "viz/export/Export.h"
#include "viz/report/ReportParts.h"

namespace tilescope::viz {
namespace {

constexpr uint32_t contextLines = 3;
constexpr size_t longestLine = 1000;

const char *classOf(TokenKind kind) {
  switch (kind) {
  case TokenKind::Comment:
    return "c";
  case TokenKind::Op:
    return "o";
  case TokenKind::Symbol:
    return "y";
  case TokenKind::Attribute:
    return "a";
  case TokenKind::Type:
    return "t";
  case TokenKind::Number:
    return "n";
  case TokenKind::String:
    return "s";
  default:
    return nullptr;
  }
}

/// `marked` are parts of `line`.
void writeRow(llvm::raw_ostream &out, const char *kind, uint32_t number, llvm::StringRef line,
              llvm::ArrayRef<llvm::StringRef> marked = {}) {
  out << "<div class=\"" << kind << "\" data-n=\"" << number << "\">";
  llvm::StringRef rest = line.take_front(longestLine);
  for (const Token &token : lexLine(rest)) {
    out << escapeMarkup(rest.take_front(token.text.begin() - rest.begin()));
    rest = rest.drop_front(token.text.end() - rest.begin());
    std::string html = escapeMarkup(token.text);
    if (const char *name = classOf(token.kind))
      html = std::string("<i class=") + name + ">" + html + "</i>";
    bool changed = llvm::any_of(marked, [&](llvm::StringRef part) {
      return part.begin() < token.text.end() && token.text.begin() < part.end();
    });
    out << (changed ? "<mark>" + html + "</mark>" : html);
  }
  out << (line.size() > longestLine ? "…" : "") << "</div>";
}

} // namespace

void writeCitedRow(llvm::raw_ostream &out, const std::string &name, uint32_t number,
                   llvm::StringRef line) {
  writeRow(out, name.c_str(), number, line);
}

bool writeCode(llvm::raw_ostream &out, const Snapshot *before, const Snapshot &after,
               size_t rowLimit) {
  size_t rows = 0;
  auto writeSame = [&](uint32_t start, uint32_t end) {
    for (uint32_t number = start; number < end && rows++ < rowLimit; ++number)
      writeRow(out, "same", number, after.line(number));
  };
  if (!before) {
    writeSame(1, after.lineCount() + 1);
    return rows > rowLimit;
  }

  LineDiff diff = diffLines(*before, after);
  DiffedTexts texts{*before, after, diff};
  auto writeChanged = [&](DiffSide side, uint32_t start, uint32_t end) {
    bool removed = side == DiffSide::Before;
    for (uint32_t number = start; number < end && rows++ < rowLimit; ++number)
      writeRow(out, removed ? "removed" : "added", number, (removed ? *before : after).line(number),
               texts.changedTokens(side, number));
  };
  if (diff.hunks.empty())
    out << "<div class=gap>Only names or indentation changed.</div>";
  for (llvm::ArrayRef<Hunk> group : groupHunks(diff, contextLines)) {
    uint32_t next = std::max(group.front().afterStart, contextLines + 1) - contextLines;
    if (next > 1 && rows < rowLimit)
      out << "<div class=gap>⋯</div>";
    for (const Hunk &hunk : group) {
      writeSame(next, hunk.afterStart);
      writeChanged(DiffSide::Before, hunk.beforeStart, hunk.beforeEnd());
      writeChanged(DiffSide::After, hunk.afterStart, hunk.afterEnd());
      next = hunk.afterEnd();
    }
    writeSame(next, std::min(next + contextLines, after.lineCount() + 1));
  }
  return rows > rowLimit;
}

} // namespace tilescope::viz
