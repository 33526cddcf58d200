#include "core/text/LineLayout.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

static bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

int columnsOf(llvm::StringRef text) { return llvm::count_if(text, startsCharacter); }

static llvm::StringRef firstColumns(llvm::StringRef text, int columns) {
  return text.take_until([&](char byte) { return startsCharacter(byte) && columns-- == 0; });
}

LineLayout layOutLine(llvm::StringRef line, Language language, int columns, int maxRows) {
  constexpr int tabStop = 8, hangingIndent = 4;
  llvm::StringRef shown = firstColumns(line, columns * maxRows);
  LineLayout layout{.cut = shown.size() < line.size()};
  int column = 0, indent = 0;
  const char *done = shown.begin();
  auto newRow = [&] {
    column = indent;
    bool hasRoom = layout.rows < maxRows;
    layout.rows += hasRoom;
    layout.cut |= !hasRoom;
    return hasRoom;
  };
  for (const Token &token : lexLine(shown, language)) {
    bool afterSpace = done < token.text.begin();
    for (; done < token.text.begin(); ++done)
      column += *done == '\t' ? tabStop - column % tabStop : 1;
    done = token.text.end();
    if (layout.pieces.empty()) {
      column = std::min(column, columns / 2);
      indent = std::min(column + hangingIndent, columns / 2);
    } else if (maxRows > 1) {
      llvm::StringRef rest = shown.drop_front(token.text.begin() - shown.begin());
      int word = columnsOf(afterSpace ? rest.take_front(columns).split(' ').first : token.text);
      if (indent + word > columns)
        word = columnsOf(token.text);
      if (column + word > columns && indent + word <= columns && !newRow())
        return layout;
    }
    for (llvm::StringRef rest = token.text; !rest.empty();) {
      if (column >= columns && !newRow())
        return layout;
      llvm::StringRef piece = firstColumns(rest, columns - column);
      layout.pieces.push_back({token, piece, layout.rows - 1, column, columnsOf(piece)});
      column += layout.pieces.back().width;
      rest = rest.drop_front(piece.size());
    }
  }
  return layout;
}

} // namespace tilescope
