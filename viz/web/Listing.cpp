#include "viz/web/Listing.h"

#include "core/base/Error.h"
#include "core/text/Diff.h"
#include "core/text/Glossary.h"
#include "viz/export/Export.h"

namespace tilescope::viz {
namespace {

constexpr uint32_t contextLines = 3;
constexpr size_t longestLine = 4000, mostChangedRows = 5000;
constexpr char tokenEnd = '\x08', markStart = '\x0e', markEnd = '\x0f', meaningStart = '\x10',
               meaningEnd = '\x11';

/// From 1, in the order of `tokenClasses` in the script; 0 for a token without a colour.
char colorCode(TokenKind kind) {
  constexpr std::array colored{TokenKind::Comment,   TokenKind::Op,   TokenKind::Symbol,
                               TokenKind::Attribute, TokenKind::Type, TokenKind::Number,
                               TokenKind::String};
  const auto *found = llvm::find(colored, kind);
  return found == colored.end() ? '\0' : char(found - colored.begin() + 1);
}

class ListingWriter {
public:
  explicit ListingWriter(ListingStyle style) : style(style) {}

  /// `marked` are parts of `line`.
  void row(char sign, uint32_t number, llvm::StringRef line,
           llvm::ArrayRef<llvm::StringRef> marked = {}) {
    text += sign;
    if (std::exchange(lastNumber, number) + 1 != number)
      text += std::to_string(number);
    text += ':';
    line.consume_front("\xef\xbb\xbf");
    line.consume_back("\r");
    llvm::StringRef rest = line.take_front(longestLine);
    for (const Token &token : lexLine(rest)) {
      append(rest.take_front(token.text.begin() - rest.begin()));
      rest = rest.drop_front(token.text.end() - rest.begin());
      bool isMarked = llvm::any_of(marked, [&](llvm::StringRef part) {
        return part.begin() < token.text.end() && token.text.begin() < part.end();
      });
      writeToken(line, token, isMarked);
    }
    if (line.size() > longestLine)
      text += formatText(" … {0:N} more characters", line.size() - longestLine);
    text += '\n';
    ++rows;
  }

  void gap(llvm::StringRef words) { text += formatText("~:{0}\n", words); }

  std::string text;
  size_t rows = 0;

private:
  void append(llvm::StringRef part) {
    if (llvm::all_of(part, llvm::isPrint))
      text += part;
    else
      text += printable(part);
  }

  void writeToken(llvm::StringRef line, const Token &token, bool isMarked) {
    if (isMarked)
      text += markStart;
    std::string meaning = style.explained ? explainToken(line, token) : "";
    std::ranges::replace(meaning, '\n', ' ');
    if (!meaning.empty())
      text += meaningStart + printable(meaning) + meaningEnd;
    char code = colorCode(token.kind);
    if (code)
      text += code;
    append(token.text);
    if (code || !meaning.empty())
      text += tokenEnd;
    if (isMarked)
      text += markEnd;
  }

  ListingStyle style;
  uint32_t lastNumber = 0;
};

} // namespace

std::string listingOf(const Snapshot &text, ListingStyle style) {
  ListingWriter writer(style);
  for (uint32_t number = 1; number <= text.lineCount(); ++number)
    writer.row('=', number, text.line(number));
  return std::move(writer.text);
}

std::string listingOfChanges(const Snapshot &before, const Snapshot &after, ListingStyle style) {
  ListingWriter writer(style);
  LineDiff diff = diffLines(before, after);
  DiffedTexts texts{before, after, diff};
  bool cut = false;
  auto hasRoom = [&] { return !(cut = writer.rows == mostChangedRows); };
  auto writeSame = [&](uint32_t start, uint32_t end) {
    for (uint32_t number = start; number < end && hasRoom(); ++number)
      writer.row('=', number, after.line(number));
  };
  auto writeChanged = [&](DiffSide side, uint32_t start, uint32_t end) {
    bool removed = side == DiffSide::Before;
    for (uint32_t number = start; number < end && hasRoom(); ++number)
      writer.row(removed ? '-' : '+', number, (removed ? before : after).line(number),
                 texts.changedTokens(side, number));
  };
  if (diff.hunks.empty())
    writer.gap("Only names or indentation changed.");
  for (llvm::ArrayRef<Hunk> group : groupHunks(diff, contextLines)) {
    uint32_t next = std::max(group.front().afterStart, contextLines + 1) - contextLines;
    if (next > 1 && hasRoom())
      writer.gap("⋯");
    for (const Hunk &hunk : group) {
      writeSame(next, hunk.afterStart);
      writeChanged(DiffSide::Before, hunk.beforeStart, hunk.beforeEnd());
      writeChanged(DiffSide::After, hunk.afterStart, hunk.afterEnd());
      next = hunk.afterEnd();
    }
    writeSame(next, std::min(next + contextLines, after.lineCount() + 1));
  }
  if (cut)
    writer.gap(formatText("The changes go on: {0:N} lines were removed and {1:N} added in all.",
                          diff.removed, diff.added));
  return std::move(writer.text);
}

} // namespace tilescope::viz
