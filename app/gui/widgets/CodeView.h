#pragma once

#include "app/gui/Theme.h"
#include "core/model/Snapshot.h"
#include "core/text/DiffRows.h"
#include "core/text/Lexer.h"

#include <map>
#include <memory>
#include <optional>

namespace tilescope::gui {

class CodeChips;
struct CodePainter;
struct Document;

/// The lines of each text that stay in sight, ascending.
struct LineFilter {
  std::vector<uint32_t> before, after;
};

/// A figure beside a line, such as its share of the time.
struct GutterNote {
  /// About five characters.
  std::string text;
  /// From 0 to 1: the length of the bar behind it.
  double share = 0;
  std::string tip;
};
using GutterNotes = std::map<uint32_t, GutterNote>;

/// A remark on a line.
struct LineMark {
  Tone tone = Tone::Bad;
  std::string message;
};

/// Read-only code, or a diff, with highlighting, folding, search and copy. A frame costs what is
/// visible. Keep one for as long as its scroll position should last.
class CodeView {
public:
  using Text = std::shared_ptr<const Snapshot>;

  /// What the mouse did in a frame. Lines are those of `text`.
  struct Events {
    /// `selectedLine` or `selectedName` was changed by the user.
    bool selected = false;
    bool contextMenu = false;
    /// False while an earlier text stays on screen because this one is still being read.
    bool current = false;
    /// The token under the mouse, and the line that holds it. A removed line has the number 0.
    std::optional<Token> hovered;
    llvm::StringRef hoveredText;
    uint32_t hoveredLine = 0;
    /// The line of the user's file whose number was clicked in the margin, or 0.
    uint32_t clickedSourceLine = 0;
  };

  explicit CodeView(Language language = Language::Mlir);
  ~CodeView();

  /// Fills the rest of the pane with `text` or, given `before`, with their diff. Pass the same
  /// pointers for as long as the texts are the same. UI tests know line 7 as "`id` line 7".
  Events draw(const char *id, const Text &text, const Text &before = nullptr);

  /// Scrolls `line` into view, once there is a text to show.
  void reveal(uint32_t line);
  void revealFirstChange();
  /// Selects `line`, and scrolls it to where the selection was on screen.
  void follow(uint32_t line);
  /// What is on screen: null while the first text is being read.
  const Document *document() const;

  /// What the commands of the Go and View menus do to the view that was last clicked.
  void openSearch();
  /// Returns whether it was open.
  bool closeSearch();
  void findNext(bool backwards);
  void moveSelection(int64_t lines, bool extend);
  void moveToChange(bool backwards);
  void moveToName(bool backwards);
  /// Selects the next or the previous name on the selected line.
  void moveAlongLine(bool backwards);
  void goToDefinition();
  void toggleFold();
  void foldFunctions(bool fold);
  /// Opens all chips of the selected line, or closes them.
  void toggleChips();
  std::string selectedText() const;
  /// The first and the last.
  std::pair<uint32_t, uint32_t> selectedLines() const;
  /// The selected name, else the selected line's own value.
  std::string nameInFocus() const;
  void selectAll();
  /// Selects as a click would.
  void choose(uint32_t line, llvm::StringRef name = {});
  int64_t linesPerPage() const;
  /// The view that was last clicked, if it is still on screen.
  static CodeView *active();
  void activate();

  Language language;
  DiffMode mode = DiffMode::Inline;
  bool wrap = true;
  uint32_t selectedLine = 0;
  /// A value, block, symbol or alias on the selected line. Its other mentions are lit.
  std::string selectedName;
  std::map<uint32_t, LineMark> marks;
  /// Lines that belong with the selected one, ascending.
  std::vector<uint32_t> related;
  /// Null for none. It is read during `draw`.
  const GutterNotes *notes = nullptr;
  /// Null to show all lines.
  std::shared_ptr<const LineFilter> filter;
  /// Folds long attributes and types. Null to leave them.
  CodeChips *chips = nullptr;
  /// Whether transform scripts start folded.
  bool foldsScripts = false;
  /// The line of the user's file that a line comes from, or 0. With it, there is a margin for them.
  std::function<uint32_t(uint32_t line)> sourceLineOf;
  /// The highest that it gives.
  uint32_t lastSourceLine = 0;

private:
  struct State;
  void adopt(std::shared_ptr<const Document> document);
  void drawSearch();
  void drawRows(const char *id, Events &events);
  void measure(ImVec2 room);
  void takePointer(const CodePainter &painter, Events &events);
  void takeClicks(uint32_t line, std::optional<Token> token, Events &events);

  std::unique_ptr<State> state;
};

} // namespace tilescope::gui
