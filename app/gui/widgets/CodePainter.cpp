#include "app/gui/widgets/CodePainter.h"

#include "app/gui/platform/Probes.h"
#include "app/gui/widgets/Widgets.h"
#include "core/base/Error.h"

#include <cmath>

namespace tilescope::gui {

/// A line of one of the texts, and where it goes.
struct CodePainter::Cell {
  DiffSide side;
  uint32_t line;
  bool changed;
  llvm::StringRef text;
  ImVec2 min, max;

  bool isAfter() const { return side == DiffSide::After; }
  ImU32 changeColor() const { return isAfter() ? theme().good : theme().bad; }
};

static ImU32 colorOf(TokenKind kind, Language language) {
  const Theme &colors = theme();
  if (language == Language::Plain)
    return colors.text;
  return std::array{colors.muted,  colors.faint,  colors.op,        colors.value,
                    colors.symbol, colors.symbol, colors.attribute, colors.type,
                    colors.number, colors.string, colors.keyword}[static_cast<size_t>(kind)];
}

static bool holds(ImVec2 min, ImVec2 max, std::optional<ImVec2> point) {
  return point && point->x >= min.x && point->x < max.x && point->y >= min.y && point->y < max.y;
}

float CodePainter::advance() { return textWidth("0000000000", Font::Code) / 10; }

float CodePainter::gutterWidth(const Document &document) {
  uint32_t most = std::max({document.after->lineCount(), document.texts().before.lineCount(), 99U});
  return std::round(std::to_string(most).size() * advance() + px(40));
}

void CodePainter::paintGutter(const Cell &cell) {
  float right = cell.min.x + gutterWidth(*rows.document);
  float y = cell.min.y + (rows.lineHeight - fontSize(Font::Code)) / 2;
  std::string number = std::to_string(cell.line);
  bool selected = cell.isAfter() && cell.line == view.selectedLine;
  paintText({right - px(30) - number.size() * advance(), y}, number,
            selected ? theme().text : faded(theme().faint, 0.8F), Font::Code);
  if (cell.changed)
    paintText({right - px(25), y}, cell.isAfter() ? "+" : "−", cell.changeColor(), Font::Code);
  pointed.overNumber |= holds(cell.min, {right - px(18), cell.max.y}, mouse);
  if (!cell.isAfter() || !opensRegion(cell.text))
    return;
  bool over = holds({right - px(18), cell.min.y}, {right, cell.max.y}, mouse);
  bool folded = rows.folded(cell.line);
  pointed.overFold |= over;
  if (mouse || folded)
    paintChevron({right - px(9), cell.min.y + rows.lineHeight / 2}, !folded,
                 over || folded ? theme().text : theme().faint);
  if (probing())
    probe(formatText("{0} fold {1}", id, cell.line), "", {right - px(18), cell.min.y},
          {right, cell.min.y + rows.lineHeight});
}

void CodePainter::paintCode(const Cell &cell) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  const float step = advance(), left = cell.min.x + gutterWidth(*rows.document);
  LineLayout layout = rows.layOut(cell.side, cell.line);
  auto cornerOf = [&](const LineLayout::Piece &piece) {
    return ImVec2(left + (piece.column - rows.firstColumn) * step,
                  cell.min.y + piece.row * rows.lineHeight);
  };
  auto light = [&](llvm::StringRef part, ImU32 color) {
    for (const LineLayout::Piece &piece : layout.pieces) {
      const char *from = std::max(part.begin(), piece.text.begin());
      const char *to = std::min(part.end(), piece.text.end());
      if (from >= to)
        continue;
      ImVec2 at = cornerOf(piece);
      at.x += columnsOf({piece.text.begin(), size_t(from - piece.text.begin())}) * step;
      list.AddRectFilled(
          at + px(0, 1),
          at + ImVec2(columnsOf({from, size_t(to - from)}) * step, rows.lineHeight - px(1)), color);
    }
  };

  list.PushClipRect({left - px(2), cell.min.y}, cell.max, true);
  if (cell.changed) {
    auto [tokens, isNew] = changedTokens.try_emplace({cell.side, cell.line});
    if (isNew)
      tokens->second = rows.document->texts().changedTokens(cell.side, cell.line);
    for (llvm::StringRef token : tokens->second)
      light(token, faded(cell.changeColor(), 0.26F));
  }
  if (!query.empty() && !layout.pieces.empty()) {
    llvm::StringRef shown =
        cell.text.take_front(layout.pieces.back().text.end() - cell.text.begin());
    for (size_t at = shown.find_insensitive(query); at != shown.npos;
         at = shown.find_insensitive(query, at + query.size()))
      light(shown.substr(at, query.size()), faded(theme().warning, 0.4F));
  }
  bool mentioned = cell.isAfter() && (cell.line == mentions.definition ||
                                      llvm::binary_search(mentions.uses, cell.line));
  ImVec2 end(left, cell.min.y);
  for (const LineLayout::Piece &piece : layout.pieces) {
    ImVec2 at = cornerOf(piece), size(piece.width * step, rows.lineHeight);
    if (mentioned && baseName(piece.token.text) == baseName(view.selectedName))
      light(piece.text, faded(theme().accent, 0.36F));
    paintText(at + ImVec2(0, (rows.lineHeight - fontSize(Font::Code)) / 2), piece.text,
              colorOf(piece.token.kind, rows.language), Font::Code);
    if (holds(at, at + size, mouse) && mouse->x >= left)
      pointed.token = piece.token;
    if (probing() && cell.isAfter() && cell.line == view.selectedLine)
      probe(formatText("{0} token {1}", id, piece.text), piece.text, at, at + size);
    end = {at.x + size.x, at.y};
    widest = std::max(widest, piece.column + piece.width);
  }
  if ((layout.cut && rows.wrap) || (cell.isAfter() && rows.folded(cell.line)))
    paintBadge({std::min(end.x + px(30), cell.max.x), end.y + rows.lineHeight / 2}, "…",
               Tone::Accent);
  list.PopClipRect();
}

void CodePainter::paintCell(const Cell &cell) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  auto tint = [&](ImU32 color, float opacity, bool edge) {
    list.AddRectFilled(cell.min, cell.max, faded(color, opacity));
    if (edge)
      list.AddRectFilled(cell.min, {cell.min.x + px(3), cell.max.y}, color);
  };
  if (!cell.line)
    return tint(theme().raised, 0.5F, false);
  if (cell.changed && rows.mode != DiffMode::After)
    tint(cell.changeColor(), 0.09F, false);
  auto mark = cell.isAfter() ? view.marks.find(cell.line) : view.marks.end();
  if (mark != view.marks.end())
    tint(theme().color(mark->second.tone), 0.08F, true);
  if (cell.isAfter() && cell.line >= firstSelected && cell.line <= lastSelected)
    tint(mark == view.marks.end() ? theme().accent : theme().color(mark->second.tone), 0.14F, true);
  if (holds(cell.min, cell.max, mouse))
    std::tie(pointed.side, pointed.line) = std::pair(cell.side, cell.line);
  paintGutter(cell);
  paintCode(cell);
  if (probing())
    probe(formatText("{0} {1} {2}", id, cell.isAfter() ? "line" : "old line", cell.line),
          cell.text.take_front(1000), cell.min, {cell.max.x, cell.min.y + rows.lineHeight});
}

void CodePainter::paint(ImVec2 min, ImVec2 max) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.PushClipRect(min, max, true);
  DiffedTexts texts = rows.document->texts();
  float middle = std::round((min.x + max.x) / 2), y = std::round(min.y - rows.offset);
  for (int64_t index = rows.top; index < rows.rows().size() && y < max.y;
       index = rows.next(index)) {
    DiffRows::Row row = rows.rows().at(index);
    float bottom = y + rows.heightOf(index);
    if (rows.split() || !row.after)
      paintCell({DiffSide::Before,
                 row.before,
                 row.changed,
                 texts.before.line(row.before),
                 {min.x, y},
                 {rows.split() ? middle : max.x, bottom}});
    if (rows.split() || row.after)
      paintCell({DiffSide::After,
                 row.after,
                 row.changed,
                 texts.after.line(row.after),
                 {rows.split() ? middle : min.x, y},
                 {max.x, bottom}});
    y = bottom;
    lastRow = index;
  }
  if (rows.split())
    list.AddLine({middle, min.y}, {middle, max.y}, theme().border);
  list.PopClipRect();
}

void CodePainter::paintOverview(ImVec2 min, ImVec2 max) const {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  const DiffRows &all = rows.rows();
  const double rowsPerPixel = all.size() / double(max.y - min.y);
  auto tick = [&](int64_t first, int64_t count, float from, float to, ImU32 color) {
    float y = min.y + first / rowsPerPixel;
    list.AddRectFilled({min.x + px(from), y},
                       {min.x + px(to), y + std::max<float>(px(2), count / rowsPerPixel)}, color);
  };
  // Hunks that fall on one pixel are painted as their first.
  llvm::ArrayRef<int64_t> starts = all.hunkRows();
  for (const int64_t *at = starts.begin(); at != starts.end();
       at = std::lower_bound(at + 1, starts.end(), *at + int64_t(px(2) * rowsPerPixel))) {
    const Hunk &hunk = rows.document->diff.hunks[at - starts.begin()];
    tick(*at, all.rowsIn(hunk), 1, 4, faded(hunk.afterCount ? theme().good : theme().bad, 0.6F));
  }
  for (const auto &[line, mark] : view.marks)
    tick(all.rowOf(line), 1, 1, 12, theme().color(mark.tone));
  if (view.selectedLine)
    tick(all.rowOf(view.selectedLine), 1, 1, 12, theme().accent);
  float top = min.y + rows.top / rowsPerPixel, height = (lastRow + 1 - rows.top) / rowsPerPixel;
  height = std::max(height, px(24));
  top = std::min(top, max.y - height);
  list.AddRectFilled({min.x + px(5), top}, {max.x - px(1), top + height},
                     faded(theme().faint, 0.5F), px(3));
}

} // namespace tilescope::gui
