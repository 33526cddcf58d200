#include "app/gui/App.h"
#include "app/gui/widgets/CodeChips.h"
#include "app/gui/widgets/CodeViewState.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilescope::gui {

static CodeView *activeView = nullptr;

CodeView::CodeView(Language language) : language(language), state(std::make_unique<State>()) {}

CodeView::~CodeView() {
  if (activeView == this)
    activeView = nullptr;
}

CodeView *CodeView::active() {
  bool onScreen = activeView && activeView->state->lastFrame >= ImGui::GetFrameCount() - 1;
  return onScreen && activeView->document() ? activeView : nullptr;
}

void CodeView::activate() { activeView = this; }

const Document *CodeView::document() const { return state->rows.document.get(); }

void CodeView::adopt(std::shared_ptr<const Document> next) {
  if (next == state->rows.document && mode == state->rows.mode)
    return;
  state->changedTokens.clear();
  state->matches.reset();
  state->mentioned = {};
  state->mentions = {};
  state->rows.foldsScripts = foldsScripts;
  if (chips)
    chips->forgetTexts();
  state->rows.show(std::move(next), mode);
}

void CodeView::State::scrollToGoal() {
  Goal now = std::exchange(goal, Goal::None);
  if (now == Goal::FirstChange) {
    llvm::ArrayRef<int64_t> starts = rows.rows().hunkRows();
    if (starts.empty())
      return;
    // The aliases above the module change with the ops, and say little without them.
    const int64_t *inOps = llvm::find_if(starts, [&](int64_t start) {
      DiffRows::Row row = rows.rows().at(start);
      llvm::StringRef line =
          row.after ? text().line(row.after) : rows.document->texts().before.line(row.before);
      return !line.starts_with("#") && !line.starts_with("!");
    });
    int64_t first = inOps == starts.end() ? starts.front() : *inOps;
    if (rows.placeOf(first).value_or(rows.viewHeight) > rows.viewHeight * 0.7F)
      rows.place(first, 4 * rows.lineHeight);
  } else if (now != Goal::None && goalLine > 0 && goalLine <= text().lineCount()) {
    rows.unfoldAround(goalLine);
    int64_t row = rows.rows().rowOf(goalLine);
    if (now == Goal::Follow && selectionY)
      rows.place(row, *selectionY);
    else if (rows.placeOf(row))
      return;
    else if (row <= rows.top && rows.next(row) >= rows.top)
      rows.place(row, 0);
    else if (row >= lastRow && rows.previous(row) <= lastRow)
      rows.place(row, std::max(0.F, rows.viewHeight - rows.heightOf(row)));
    else
      rows.place(row, rows.viewHeight / 3);
  }
}

void CodeView::drawSearch() {
  const std::vector<uint32_t> &matches = state->matchingLines();
  auto position = llvm::lower_bound(matches, selectedLine);
  std::string count = state->query.empty() ? ""
                      : matches.empty()    ? "No match"
                      : position != matches.end() && *position == selectedLine
                          ? formatText("{0} of {1}", position - matches.begin() + 1, matches.size())
                          : formatText("{0} lines", matches.size());
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(10));
  if (std::exchange(state->focusSearch, false))
    ImGui::SetKeyboardFocusHere();
  std::string typed = state->query;
  float width = std::max(px(80), ImGui::GetContentRegionAvail().x - px(230));
  textField("search", "Search", typed, width, ImGuiInputTextFlags_AutoSelectAll);
  if (ImGui::IsItemDeactivated() && keyPressed("Escape")) {
    state->searching = false;
  } else if (ImGui::IsItemDeactivated() && (keyPressed("Enter") || keyPressed("Shift+Enter"))) {
    findNext(keyPressed("Shift+Enter"));
    state->focusSearch = true;
  } else if (typed != state->query) {
    state->query = typed;
    state->matches.reset();
    if (!llvm::binary_search(state->matchingLines(), selectedLine))
      findNext(false);
  }
  for (llvm::StringRef arrow : {"↑", "↓"}) {
    ImGui::SameLine(0, px(2));
    if (button(arrow, Look::Quiet))
      findNext(arrow == "↑");
  }
  ImGui::SameLine();
  label(count, theme().muted);
  probe("search count", count);
  alignRight(buttonWidth("×") + px(8));
  state->searching &= !button("×", Look::Quiet);
}

static void scrollByWheel(CodeRows &rows, int widest, bool hovered) {
  const ImGuiIO &io = ImGui::GetIO();
  float across = io.MouseWheelH + (io.KeyShift ? io.MouseWheel : 0);
  if (hovered)
    rows.firstColumn -= static_cast<int>(across * 8);
  rows.firstColumn =
      rows.wrap ? 0 : std::clamp(rows.firstColumn, 0, std::max(0, widest - rows.columns / 2));
  rows.scrollBy(hovered && !io.KeyShift ? -io.MouseWheel * 3 * rows.lineHeight : 0);
}

static void dragScrollBar(CodeRows &rows, ImVec2 min, ImVec2 max, int64_t rowsInSight) {
  ImGui::SetCursorScreenPos(min);
  ImGui::InvisibleButton("scroll bar", max - min);
  if (!ImGui::IsItemActive())
    return;
  static double grip = 0;
  double row = (ImGui::GetMousePos().y - min.y) / double(max.y - min.y) * rows.rows().size();
  if (ImGui::IsItemActivated())
    grip = row >= rows.top && row < rows.top + rowsInSight ? row - rows.top : rowsInSight / 2.0;
  rows.place(static_cast<int64_t>(row - grip), 0.F);
}

void CodeView::measure(ImVec2 room) {
  CodeRows &rows = state->rows;
  rows.noteWidth = notes && !notes->empty() ? std::round(px(44)) : 0;
  rows.gutter = CodePainter::gutterWidth(*rows.document) + rows.noteWidth;
  rows.margin =
      sourceLineOf ? textWidth(formatText("L{0}", lastSourceLine), Font::Small) + px(5) : 0;
  float codeWidth = room.x / (rows.split() ? 2 : 1) - rows.gutter - rows.margin;
  int columns =
      std::max(8, static_cast<int>(codeWidth / CodePainter::advance()) - (sourceLineOf ? 0 : 1));
  // A selection that was in sight stays so when the view shrinks.
  if ((columns != rows.columns || room.y != rows.viewHeight) && state->selectionY &&
      state->goal == State::Goal::None)
    reveal(selectedLine);
  rows.columns = columns;
  rows.lineHeight = std::round(px(19));
  rows.viewHeight = room.y;
  if (std::exchange(rows.openLine, selectedLine) != selectedLine)
    rows.openChips.clear();
  std::tie(rows.language, rows.wrap, rows.chips) = std::tie(language, wrap, chips);
  rows.setFilter(filter);
}

void CodeView::drawRows(const char *id, Events &events) {
  CodeRows &rows = state->rows;
  ImVec2 min = ImGui::GetCursorScreenPos(), room = ImGui::GetContentRegionAvail();
  room = {std::max(room.x - px(12), px(40)), std::max(room.y, px(20))};
  ImVec2 max = min + room, barMin(max.x, min.y), barMax = max + px(12, 0);
  measure(room);

  dragScrollBar(rows, barMin, barMax, state->lastRow - rows.top + 1);
  ImGui::SetCursorScreenPos(min);
  ImGui::InvisibleButton("rows", room);
  probe(id);
  bool hovered = ImGui::IsItemHovered();
  scrollByWheel(rows, state->widest, hovered);
  if (events.current)
    state->scrollToGoal();

  if (state->rangeEnd != selectedLine)
    state->rangeStart = state->rangeEnd = selectedLine;
  auto [first, last] = std::minmax(state->rangeStart, state->rangeEnd);
  CodePainter painter{id,
                      *this,
                      rows,
                      state->changedTokens,
                      state->mentionsOf(selectedLine, selectedName),
                      state->searching ? llvm::StringRef(state->query) : "",
                      first,
                      last,
                      hovered ? std::optional(ImGui::GetMousePos()) : std::nullopt};
  painter.paint(min, max);
  if (rows.previous(rows.top) >= 0 || rows.offset > 0 ||
      !rows.placeOf(std::max<int64_t>(0, rows.previous(rows.rows().size()))))
    painter.paintOverview(barMin, barMax);
  std::tie(state->lastRow, state->widest) = std::pair(painter.lastRow, painter.widest);
  if (selectedLine && events.current && selectedLine <= state->text().lineCount())
    state->selectionY = rows.placeOf(rows.rows().rowOf(selectedLine));
  if (painter.pointed.line && events.current)
    takePointer(painter, events);
}

void CodeView::takePointer(const CodePainter &painter, Events &events) {
  CodeRows &rows = state->rows;
  const CodePainter::Pointed &pointed = painter.pointed;
  bool removed = pointed.side == DiffSide::Before;
  events.hovered = pointed.token;
  events.hoveredText = (removed ? *rows.document->before : state->text()).line(pointed.line);
  events.hoveredLine = removed ? 0 : pointed.line;
  if (pointed.overNote)
    tooltip(notes->at(pointed.line).tip);
  else if (auto mark = marks.find(events.hoveredLine); mark != marks.end() && pointed.overNumber)
    tooltip(mark->second.message);
  if (pointed.sourceLine) {
    ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    tooltip(formatText("From line {0} of the source", pointed.sourceLine));
    events.clickedSourceLine = ImGui::IsItemClicked() ? pointed.sourceLine : 0;
  }
  if (pointed.chip && !removed && ImGui::IsItemClicked()) {
    if (selectedLine != pointed.line)
      rows.openChips.clear();
    rows.openChips.insert(pointed.chip->span.begin());
    rows.openLine = pointed.line;
  }
  if (pointed.overFold && ImGui::IsItemClicked())
    rows.setFolded(pointed.line, !rows.folded(pointed.line));
  else if (!pointed.overFold)
    takeClicks(removed ? rows.document->texts().counterpart(pointed.side, pointed.line)
                       : pointed.line,
               removed ? std::nullopt : pointed.token, events);
  if (pointed.chip)
    chips->explain(*pointed.chip);
}

void CodeView::takeClicks(uint32_t line, std::optional<Token> token, Events &events) {
  bool isName = token && token->kind >= TokenKind::Value && token->kind <= TokenKind::Type &&
                !llvm::isAlnum(token->text.front());
  const ImGuiIO &io = ImGui::GetIO();
  bool right = ImGui::IsMouseClicked(ImGuiMouseButton_Right), left = ImGui::IsItemClicked();
  bool dragging = ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left);
  auto [first, last] = std::minmax({state->rangeStart, state->rangeEnd});
  if (left || right)
    activate();
  if ((left && io.KeyShift && first) || (dragging && line != selectedLine)) {
    uint32_t start = state->rangeStart;
    choose(line);
    state->rangeStart = start ? start : line;
  } else if (left || (right && (first == last || line < first || line > last))) {
    choose(line, isName ? token->text : "");
    if (left && isName && (io.KeyCtrl || ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)))
      goToDefinition();
  }
  events.contextMenu = ImGui::IsMouseReleased(ImGuiMouseButton_Right);
}

CodeView::Events CodeView::draw(const char *id, const Text &text, const Text &before) {
  Events events;
  state->lastFrame = ImGui::GetFrameCount();
  const Document *shown = document();
  events.current = shown && shown->after == text && shown->before == before;
  std::shared_ptr<const Document> wanted = events.current ? state->rows.document
                                           : text         ? documentFor(before, text)
                                                          : nullptr;
  events.current = wanted != nullptr;
  if (wanted || shown)
    adopt(wanted ? wanted : state->rows.document);

  ImGui::BeginChild(id, {0, 0}, false,
                    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                        ImGuiWindowFlags_NoNavInputs);
  if (document() && state->searching)
    drawSearch();
  if (document())
    drawRows(id, events);
  if (text && !events.current)
    paintSpinner(ImGui::GetWindowPos() + ImVec2(ImGui::GetWindowWidth() - px(28), px(14)));
  ImGui::EndChild();
  events.selected = std::exchange(state->chosenByUser, false);
  return events;
}

} // namespace tilescope::gui
