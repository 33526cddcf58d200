#pragma once

#include "core/text/DiffRows.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tilescope::gui {

/// What the window remembers. Lengths are before scaling.
struct Settings {
  double width = 1520, height = 900;
  double timelineWidth = 290;
  /// 0 until the user drags it: Problems then fits its rows.
  double problemsHeight = 0;
  /// The tabs' share of what the timeline leaves, and that share beside a diff in two columns.
  double paneShare = 0.48, paneShareWhenSplit = 0.3;
  /// That share while two tabs stand side by side.
  double paneShareWhenPaired = 0.68;
  double zoom = 1;
  bool dark = true, wrap = true;
  /// Whether the IR has the names of the user's file, and folds long attributes.
  bool names = true, chips = true;
  DiffMode diffMode = DiffMode::Inline;
  std::string pane = "layout";
  /// Absolute paths, the latest first.
  std::vector<std::string> recent;

  bool operator==(const Settings &) const = default;
};

/// From `tilescope/settings.json` in the user's configuration folder. What is missing there, or out
/// of range, has its default.
Settings loadSettings();
llvm::Error saveSettings(const Settings &settings);

} // namespace tilescope::gui
