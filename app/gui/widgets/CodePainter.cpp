#include "app/gui/widgets/CodePainter.h"

#include "app/gui/platform/Probes.h"
#include "app/gui/widgets/CodeChips.h"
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

ImU32 tokenColor(TokenKind kind, Language language) {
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
  return std::round(std::to_string(most).size() * advance() + px(36));
}

void CodePainter::paintGutter(const Cell &cell) {
  float right = cell.min.x + rows.gutter;
  float y = cell.min.y + (rows.lineHeight - fontSize(Font::Code)) / 2;
  std::string number = std::to_string(cell.line);
  bool selected = cell.isAfter() && cell.line == view.selectedLine;
  paintText({right - px(27) - number.size() * advance(), y}, number,
            selected ? theme().text : faded(theme().faint, 0.8F), Font::Code);
  if (cell.changed)
    paintText({right - px(23), y}, cell.isAfter() ? "+" : "−", cell.changeColor(), Font::Code);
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

void CodePainter::paintNote(const Cell &cell) {
  auto found = view.notes->find(cell.line);
  if (found == view.notes->end())
    return;
  const GutterNote &note = found->second;
  ImVec2 min = cell.min + px(5, 2), size(rows.noteWidth - px(5), rows.lineHeight - px(4));
  auto share = static_cast<float>(std::clamp(note.share, 0.0, 1.0));
  ImGui::GetWindowDrawList()->AddRectFilled(min,
                                            min + ImVec2(std::max(px(2), size.x * share), size.y),
                                            faded(theme().warning, 0.2F + 0.25F * share), px(2));
  paintText(min + ImVec2(size.x - px(2) - textWidth(note.text, Font::Small),
                         (size.y - fontSize(Font::Small)) / 2),
            note.text, theme().text, Font::Small);
  pointed.overNote |= holds(min, min + size, mouse);
  if (probing())
    probe(formatText("{0} note {1}", id, cell.line), note.text, min, min + size);
}

/// A run of ops from one line of the file says so once.
void CodePainter::paintMargin(const Cell &cell) {
  uint32_t line = view.sourceLineOf(cell.line);
  bool isNew = std::exchange(lastSourceLine, line) != line;
  bool selected = cell.line == view.selectedLine;
  if (!line || !(isNew || selected || holds(cell.min, cell.max, mouse)))
    return;
  std::string text = formatText("L{0}", line);
  ImVec2 min(cell.max.x - rows.margin, cell.min.y), max(cell.max.x, cell.min.y + rows.lineHeight);
  bool over = holds(min, max, mouse);
  if (over)
    pointed.sourceLine = line;
  paintText({max.x - px(3) - textWidth(text, Font::Small),
             min.y + (rows.lineHeight - fontSize(Font::Small)) / 2},
            text, faded(theme().accent, over || selected ? 1 : 0.6F), Font::Small);
  if (probing())
    probe(formatText("{0} margin {1}", id, cell.line), text, min, max);
}

ImVec2 CodePainter::cornerOf(const Cell &cell, const LineLayout::Piece &piece) const {
  return cell.min + ImVec2(rows.gutter + (piece.column - rows.firstColumn) * step,
                           piece.row * rows.lineHeight);
}

void CodePainter::light(const Cell &cell, const LineLayout &layout, llvm::StringRef part,
                        ImU32 color) const {
  for (const LineLayout::Piece &piece : layout.pieces) {
    const char *from = std::max(part.begin(), piece.text.begin());
    const char *to = std::min(part.end(), piece.text.end());
    if (from >= to || piece.box >= 0)
      continue;
    ImVec2 at = cornerOf(cell, piece);
    at.x += columnsOf({piece.text.begin(), size_t(from - piece.text.begin())}) * step;
    ImGui::GetWindowDrawList()->AddRectFilled(
        at + px(0, 1),
        at + ImVec2(columnsOf({from, size_t(to - from)}) * step, rows.lineHeight - px(1)), color);
  }
}

/// Changed tokens and matches of the search. A chip that holds one is lit as a whole, and once.
void CodePainter::paintHighlights(const Cell &cell, const LineLayout &layout) {
  auto lightAll = [&](llvm::ArrayRef<llvm::StringRef> parts, ImU32 color) {
    for (llvm::StringRef part : parts)
      light(cell, layout, part, color);
    for (const LineLayout::Piece &piece : layout.pieces) {
      auto overlaps = [&](llvm::StringRef part) {
        return part.begin() < piece.text.end() && piece.text.begin() < part.end();
      };
      if (ImVec2 at = cornerOf(cell, piece); piece.box >= 0 && llvm::any_of(parts, overlaps))
        ImGui::GetWindowDrawList()->AddRectFilled(
            at + px(0, 1), at + ImVec2(piece.width * step, rows.lineHeight - px(1)), color, px(4));
    }
  };
  if (cell.changed) {
    auto [tokens, isNew] = changedTokens.try_emplace({cell.side, cell.line});
    if (isNew)
      tokens->second = rows.document->texts().changedTokens(cell.side, cell.line);
    lightAll(tokens->second, faded(cell.changeColor(), 0.26F));
  }
  if (query.empty())
    return;
  constexpr size_t longestInSight = 20000;
  llvm::StringRef shown = cell.text.take_front(longestInSight + rows.firstColumn);
  std::vector<llvm::StringRef> matches;
  for (size_t at = shown.find_insensitive(query); at != shown.npos;
       at = shown.find_insensitive(query, at + query.size()))
    matches.push_back(shown.substr(at, query.size()));
  lightAll(matches, faded(theme().warning, 0.4F));
}

void CodePainter::paintCode(const Cell &cell) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  const float left = cell.min.x + rows.gutter, right = cell.max.x - rows.margin;
  CodeRows::SetLine layout = rows.layOut(cell.side, cell.line);
  list.PushClipRect({left - px(2), cell.min.y}, {right, cell.max.y}, true);
  paintHighlights(cell, layout);
  bool mentioned = cell.isAfter() && (cell.line == mentions.definition ||
                                      llvm::binary_search(mentions.uses, cell.line));
  ImVec2 end(left, cell.min.y);
  for (const LineLayout::Piece &piece : layout.pieces) {
    ImVec2 at = cornerOf(cell, piece), size(piece.width * step, rows.lineHeight);
    bool over = holds(at, at + size, mouse) && mouse->x >= left && mouse->x < right;
    end = {at.x + size.x, at.y};
    widest = std::max(widest, piece.column + piece.width);
    if (piece.box >= 0) {
      const Chip &chip = layout.chips[piece.box];
      rows.chips->paint(chip, at, at + size, over,
                        cell.isAfter() && probing()
                            ? formatText("{0} chip {1}.{2}", id, cell.line, piece.box)
                            : "");
      if (over)
        pointed.chip = chip;
      continue;
    }
    if (mentioned && baseName(piece.token.text) == baseName(view.selectedName))
      light(cell, layout, piece.text, faded(theme().accent, 0.36F));
    paintText(at + ImVec2(0, (rows.lineHeight - fontSize(Font::Code)) / 2), piece.text,
              tokenColor(piece.token.kind, rows.language), Font::Code);
    // An alias that has been opened shows text from elsewhere.
    if (over && piece.text.begin() >= cell.text.begin() && piece.text.end() <= cell.text.end())
      pointed.token = piece.token;
    if (probing() && cell.isAfter() && cell.line == view.selectedLine)
      probe(formatText("{0} token {1}", id, piece.text), piece.text, at, at + size);
  }
  if (probing() && cell.isAfter())
    probe(formatText("{0} rows {1}", id, cell.line), std::to_string(layout.rows), {}, {});
  if ((layout.cut && rows.wrap) || (cell.isAfter() && rows.folded(cell.line)))
    paintBadge({std::min(end.x + px(30), right), end.y + rows.lineHeight / 2}, "…", Tone::Accent);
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
  if (cell.isAfter() && llvm::binary_search(view.related, cell.line)) {
    tint(theme().accent, 0.07F, false);
    list.AddRectFilled(cell.min, {cell.min.x + px(3), cell.max.y}, faded(theme().accent, 0.45F));
  }
  if (cell.isAfter() && cell.line >= firstSelected && cell.line <= lastSelected)
    tint(mark == view.marks.end() ? theme().accent : theme().color(mark->second.tone), 0.14F, true);
  if (holds(cell.min, cell.max, mouse))
    std::tie(pointed.side, pointed.line) = std::pair(cell.side, cell.line);
  paintGutter(cell);
  if (cell.isAfter() && rows.noteWidth > 0)
    paintNote(cell);
  if (cell.isAfter() && view.sourceLineOf)
    paintMargin(cell);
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
    if (view.filter && rows.next(index) > index + 1)
      list.AddLine({min.x, bottom - 1}, {max.x, bottom - 1}, theme().border);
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
  for (auto at = view.related.begin(); at != view.related.end();
       at = std::lower_bound(at + 1, view.related.end(), *at + uint32_t(px(2) * rowsPerPixel)))
    tick(all.rowOf(*at), 1, 1, 12, faded(theme().accent, 0.5F));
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
