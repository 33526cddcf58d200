// What the two halves of `CodeView` share: CodeView.cpp draws, and CodeViewCommands.cpp moves.
#pragma once

#include "app/gui/widgets/CodePainter.h"

namespace tilescope::gui {

struct CodeView::State {
  /// Where to scroll once the wanted text is on screen.
  enum class Goal : uint8_t { None, Reveal, Follow, FirstChange };

  void scrollToGoal();
  const Mentions &mentionsOf(uint32_t line, const std::string &name);
  const Snapshot &text() const { return *rows.document->after; }

  CodeRows rows;
  TokenCache changedTokens;
  Goal goal = Goal::None;
  uint32_t goalLine = 0;
  /// Where the selected line last was on screen.
  std::optional<float> selectionY;
  /// The other end of a selection of several lines, and the line that it was made with.
  uint32_t rangeStart = 0, rangeEnd = 0;
  bool chosenByUser = false;
  int lastFrame = -1, widest = 0;
  int64_t lastRow = 0;

  bool searching = false, focusSearch = false;
  std::string query;
  /// The lines that hold `query`, where they have been found.
  std::optional<std::vector<uint32_t>> matches;
  const std::vector<uint32_t> &matchingLines();

  std::pair<uint32_t, std::string> mentioned;
  Mentions mentions;
};

} // namespace tilescope::gui
