#pragma once

#include "core/session/InputFiles.h"
#include "core/session/OpenOptions.h"

#include "llvm/Support/Error.h"

#include <functional>

namespace tilescope {
struct LessonPage;
}

namespace tilescope::gui {

struct WindowOptions {
  /// An empty path opens the start page.
  OpenOptions input;
  uint64_t seed = 0;
  /// What to select, as the flags of the same names take it; empty or 0 for nothing.
  std::string step, view, value, lesson;
  uint32_t line = 0, page = 1;
  /// Overrides of the settings.
  std::string theme;
  uint32_t width = 0, height = 0;
  double scale = 0;
  /// If present, it gets the window as a PNG once all work is done, and the window closes. Settings
  /// are then neither read nor saved.
  std::function<llvm::Error(llvm::StringRef png, InputFiles inputs)> screenshot;
  /// Ids of commands to run, each once the one before has had its effect.
  std::vector<std::string> commands;
};

/// Whether the window has the tab and the commands that a page names. It opens no window.
llvm::Error checkWindowNames(const LessonPage &page);

/// Returns when the window has been closed.
llvm::Error runWindow(const WindowOptions &options);

} // namespace tilescope::gui
