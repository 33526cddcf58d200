#pragma once

#include "app/gui/Theme.h"
#include "core/text/Chips.h"
#include "viz/Thumbnail.h"

#include <map>

namespace tilescope {
class Run;
}

namespace tilescope::gui {

/// The chips of a code view: where they are, and how they look.
class CodeChips : public ChipFinder {
public:
  CodeChips();

  /// Call it each frame, before the view is drawn. The run's workers read the layouts.
  void use(Run &next) { run = &next; }

  static int columnsFor(const Chip &chip);
  /// UI tests know it as `name`, unless that is empty.
  void paint(const Chip &chip, ImVec2 min, ImVec2 max, bool hovered, llvm::StringRef name);
  /// A tooltip with all of its text.
  void explain(const Chip &chip);

private:
  /// Null while it is being read, and where there is none.
  const viz::Thumbnail *thumbnailOf(llvm::StringRef layout, const Indices &shape);

  Run *run = nullptr;
  std::map<std::pair<std::string, Indices>, std::optional<viz::Thumbnail>> thumbnails;
};

} // namespace tilescope::gui
