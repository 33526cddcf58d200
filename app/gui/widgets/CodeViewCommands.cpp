#include "app/gui/widgets/CodeViewState.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace tilescope::gui {

/// The first of ascending `lines` past `from` in that direction, going round at the ends.
static uint32_t nextOf(llvm::ArrayRef<uint32_t> lines, uint32_t from, bool backwards) {
  if (backwards) {
    const uint32_t *at = llvm::lower_bound(lines, from);
    return at == lines.begin() ? lines.back() : at[-1];
  }
  const uint32_t *at = llvm::upper_bound(lines, from);
  return at == lines.end() ? lines.front() : *at;
}

const Mentions &CodeView::State::mentionsOf(uint32_t line, const std::string &name) {
  if (mentioned != std::pair(line, name)) {
    mentioned = {line, name};
    mentions = tilescope::mentionsOf(text(), line, name);
  }
  return mentions;
}

const std::vector<uint32_t> &CodeView::State::matchingLines() {
  if (matches)
    return *matches;
  matches.emplace();
  const char *all = text().text().data();
  for (const char *at = all; !query.empty() && (at = strcasestr(at, query.c_str()));) {
    matches->push_back(text().lineAt(at - all));
    at = std::max(at + 1, text().line(matches->back()).end());
  }
  return *matches;
}

void CodeView::reveal(uint32_t line) {
  state->goal = State::Goal::Reveal;
  state->goalLine = line;
}

void CodeView::revealFirstChange() { state->goal = State::Goal::FirstChange; }

void CodeView::follow(uint32_t line) {
  state->goal = State::Goal::Follow;
  state->goalLine = selectedLine = line;
}

void CodeView::choose(uint32_t line, llvm::StringRef name) {
  state->rangeStart = state->rangeEnd = selectedLine = line;
  selectedName = name.str();
  state->chosenByUser = true;
  reveal(line);
}

void CodeView::openSearch() {
  state->searching = state->focusSearch = true;
  if (!selectedName.empty() && state->query.empty()) {
    state->query = selectedName;
    state->matches.reset();
  }
}

bool CodeView::closeSearch() { return std::exchange(state->searching, false); }

void CodeView::findNext(bool backwards) {
  state->searching = true;
  if (!state->matchingLines().empty())
    choose(nextOf(state->matchingLines(), selectedLine, backwards));
}

int64_t CodeView::linesPerPage() const {
  return std::max<int64_t>(1, state->rows.viewHeight / state->rows.lineHeight / (wrap ? 2 : 1));
}

void CodeView::moveSelection(int64_t lines, bool extend) {
  const CodeRows &rows = state->rows;
  const int64_t count = state->text().lineCount();
  if (count == 0)
    return;
  bool onward = lines > 0, toEnd = std::abs(lines) >= count;
  uint32_t line = toEnd && onward ? count : 1;
  int64_t row = selectedLine && selectedLine <= count ? rows.rows().rowOf(selectedLine)
                                                      : rows.top - (onward ? 1 : -1);
  if (!toEnd && selectedLine)
    line = std::min<int64_t>(selectedLine, count);
  for (int64_t left = toEnd ? 0 : std::abs(lines); left > 0;) {
    row = onward ? rows.next(row) : rows.previous(row);
    if (row < 0 || row >= rows.rows().size())
      break;
    if (uint32_t reached = rows.rows().at(row).after) {
      line = reached;
      --left;
    }
  }
  uint32_t start = state->rangeStart;
  choose(line);
  if (extend && start)
    state->rangeStart = start;
}

void CodeView::moveToChange(bool backwards) {
  std::vector<uint32_t> starts;
  const CodeRows &rows = state->rows;
  for (auto [hunk, first] : llvm::zip(document()->diff.hunks, rows.rows().hunkRows())) {
    int64_t row = filter ? rows.next(first - 1) : first;
    if (row >= first + rows.rows().rowsIn(hunk))
      continue;
    uint32_t line = std::max(hunk.afterStart, rows.rows().at(row).after);
    starts.push_back(std::min(line, state->text().lineCount()));
  }
  if (!starts.empty())
    choose(nextOf(starts, selectedLine, backwards));
}

std::string CodeView::nameInFocus() const {
  return selectedName.empty() ? mainValueOn(state->text().line(selectedLine)).str() : selectedName;
}

void CodeView::moveToName(bool backwards) {
  std::string name = nameInFocus();
  const Mentions &mentions = state->mentionsOf(selectedLine, name);
  std::vector<uint32_t> lines = mentions.uses;
  if (mentions.definition)
    lines.insert(llvm::lower_bound(lines, mentions.definition), mentions.definition);
  if (!lines.empty())
    choose(nextOf(lines, selectedLine, backwards), name);
}

void CodeView::goToDefinition() {
  std::string name = nameInFocus();
  if (uint32_t line = state->mentionsOf(selectedLine, name).definition)
    choose(line, name);
}

void CodeView::moveAlongLine(bool backwards) {
  llvm::SmallVector<llvm::StringRef> names;
  for (const Token &token : lexLine(state->text().line(selectedLine).take_front(10000), language))
    if (llvm::StringRef("%^@#!").contains(token.text.front()) && token.text.size() > 1 &&
        !llvm::is_contained(names, token.text))
      names.push_back(token.text);
  if (names.empty())
    return;
  if (backwards)
    std::ranges::reverse(names);
  size_t next = llvm::find(names, selectedName) - names.begin() + 1;
  choose(selectedLine, names[next < names.size() ? next : 0]);
}

void CodeView::toggleFold() {
  const Snapshot &text = state->text();
  uint32_t line =
      opensRegion(text.line(selectedLine)) ? selectedLine : regionStart(text, selectedLine);
  if (!line)
    return;
  state->rows.setFolded(line, !state->rows.folded(line));
  choose(line);
}

void CodeView::foldFunctions(bool fold) {
  if (fold)
    state->rows.setFolded(document()->functions, true);
  else
    state->rows.unfoldAll();
}

void CodeView::toggleChips() {
  CodeRows &rows = state->rows;
  if (!rows.openChips.empty() || !selectedLine)
    return rows.openChips.clear();
  for (const Chip &chip : rows.layOut(DiffSide::After, selectedLine).chips)
    rows.openChips.insert(chip.span.begin());
}

void CodeView::selectAll() {
  choose(state->text().lineCount());
  state->rangeStart = 1;
  state->goal = State::Goal::None;
}

std::pair<uint32_t, uint32_t> CodeView::selectedLines() const {
  return std::minmax(state->rangeStart, state->rangeEnd);
}

std::string CodeView::selectedText() const {
  const Snapshot &text = state->text();
  auto [first, last] = selectedLines();
  if (first == 0 || last > text.lineCount())
    return {};
  return std::string(text.line(first).begin(), text.line(last).end()) + "\n";
}

} // namespace tilescope::gui
