#pragma once

#include "app/gui/pictures/PictureView.h"

namespace tilescope::gui {

/// One of several figures, with a list to choose another from.
class FigureChooser {
public:
  /// Shows the first, or else the one of the kind that the user chose last.
  void offer(const std::vector<Figure> &next);
  bool empty() const { return figures.empty(); }

  /// Draws `note`, then the title or the list, then the picture.
  std::optional<PictureView::Click> draw(App &app, const char *id, llvm::StringRef note = {});

  PictureView view;

private:
  std::vector<Figure> figures;
  size_t chosen = 0;
  std::string preferredKind;
};

} // namespace tilescope::gui
