#pragma once

#include "app/gui/widgets/CodeRows.h"
#include "app/gui/widgets/CodeView.h"
#include "core/text/TextStructure.h"

namespace tilescope::gui {

/// The changed tokens of lines that have been on screen.
using TokenCache = std::map<std::pair<DiffSide, uint32_t>, std::vector<llvm::StringRef>>;

ImU32 tokenColor(TokenKind kind, Language language);

/// Paints one frame of a `CodeView`, and finds what is under the mouse.
struct CodePainter {
  struct Pointed {
    DiffSide side = DiffSide::After;
    /// 0 where the mouse is over no line.
    uint32_t line = 0;
    std::optional<Token> token;
    bool overFold = false, overNumber = false, overNote = false;
    std::optional<Chip> chip;
    /// The line of the user's file whose number is under the mouse.
    uint32_t sourceLine = 0;
  };

  /// The room that line numbers take, and the width of a character.
  static float gutterWidth(const Document &document);
  static float advance();

  void paint(ImVec2 min, ImVec2 max);
  /// The scroll bar's track, with the places of changes and marks.
  void paintOverview(ImVec2 min, ImVec2 max) const;

  const char *id;
  const CodeView &view;
  const CodeRows &rows;
  TokenCache &changedTokens;
  /// Those of the selected name.
  const Mentions &mentions;
  llvm::StringRef query;
  uint32_t firstSelected = 0, lastSelected = 0;
  std::optional<ImVec2> mouse;

  Pointed pointed;
  int64_t lastRow = 0;
  /// The columns of the longest line in sight.
  int widest = 0;
  /// What the margin said for the line above.
  uint32_t lastSourceLine = 0;
  const float step = advance();

private:
  struct Cell;
  void paintCell(const Cell &cell);
  void paintGutter(const Cell &cell);
  void paintNote(const Cell &cell);
  void paintMargin(const Cell &cell);
  void paintHighlights(const Cell &cell, const LineLayout &layout);
  void paintCode(const Cell &cell);
  ImVec2 cornerOf(const Cell &cell, const LineLayout::Piece &piece) const;
  void light(const Cell &cell, const LineLayout &layout, llvm::StringRef part, ImU32 color) const;
};

} // namespace tilescope::gui
