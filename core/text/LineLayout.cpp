#include "core/text/LineLayout.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

static bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

int columnsOf(llvm::StringRef text) { return llvm::count_if(text, startsCharacter); }

static llvm::StringRef firstColumns(llvm::StringRef text, int columns) {
  return text.take_until([&](char byte) { return startsCharacter(byte) && columns-- == 0; });
}

namespace {
/// A token or a box, with the white space before it.
struct Item {
  llvm::StringRef gap;
  Token token;
  int width = 0, box = -1;
};
using Items = llvm::SmallVector<Item, 32>;
} // namespace

static void addItems(llvm::StringRef text, Language language, llvm::ArrayRef<StandIn> standIns,
                     Items &items) {
  const char *done = text.begin();
  size_t next = 0;
  for (const Token &token : lexLine(text, language)) {
    if (token.text.begin() < done)
      continue;
    llvm::StringRef gap(done, token.text.begin() - done);
    while (next < standIns.size() && standIns[next].span.begin() < token.text.begin())
      ++next;
    if (next == standIns.size() || standIns[next].span.begin() != token.text.begin()) {
      items.push_back({gap, token, columnsOf(token.text)});
      done = token.text.end();
      continue;
    }
    const StandIn &standIn = standIns[next];
    size_t first = items.size();
    if (standIn.width)
      items.push_back({gap, {token.kind, standIn.span}, standIn.width, static_cast<int>(next)});
    else
      addItems(standIn.text, language, {}, items);
    if (first < items.size())
      items[first].gap = gap;
    done = standIn.span.end();
  }
}

/// The columns from the first item to the next space; past `limit` it stops counting.
static int wordWidth(llvm::ArrayRef<Item> items, int limit) {
  int width = items.front().width;
  for (const Item &item : items.drop_front()) {
    if (!item.gap.empty() || width > limit)
      break;
    width += item.width;
  }
  return width;
}

LineLayout layOutLine(llvm::StringRef line, Language language, int columns, int maxRows,
                      llvm::ArrayRef<StandIn> standIns) {
  constexpr int tabStop = 8, hangingIndent = 4;
  int saved = 0;
  for (const StandIn &standIn : standIns)
    saved += standIn.span.size();
  llvm::StringRef shown = firstColumns(line, columns * maxRows + saved);
  LineLayout layout{.cut = shown.size() < line.size()};
  int column = 0, indent = 0;
  auto newRow = [&] {
    column = indent;
    bool hasRoom = layout.rows < maxRows;
    layout.rows += hasRoom;
    layout.cut |= !hasRoom;
    return hasRoom;
  };
  Items items;
  addItems(shown, language, standIns, items);
  for (auto [index, item] : llvm::enumerate(items)) {
    const Token &token = item.token;
    for (char space : item.gap)
      column += space == '\t' ? tabStop - column % tabStop : 1;
    if (layout.pieces.empty()) {
      column = std::min(column, columns / 2);
      indent = std::min(column + hangingIndent, columns / 2);
    } else if (maxRows > 1) {
      int word = item.gap.empty() ? item.width
                                  : wordWidth(llvm::ArrayRef(items).drop_front(index), columns);
      if (indent + word > columns)
        word = item.width;
      if (column + word > columns && indent + word <= columns && !newRow())
        return layout;
    }
    if (item.box >= 0) {
      layout.pieces.push_back({token, token.text, layout.rows - 1, column, item.width, item.box});
      column += item.width;
      continue;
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
