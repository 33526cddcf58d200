#pragma once

#include "app/gui/App.h"

namespace tilescope::gui {

struct FileRequest {
  std::string title;
  /// For saving: the name to propose. The user is asked before a file is replaced.
  std::optional<std::string> saveAs;
  /// Whether a folder is an answer too.
  bool folders = false;
  /// Called between frames, unless the user cancels. An error is shown to the user.
  std::function<llvm::Error(const std::string &path)> chosen;
};

void chooseFile(App &app, FileRequest request);

/// Asks where to save `bytes`, writes them whole or not at all, and then calls `saved`.
void saveFile(App &app, std::string title, std::string name, std::string bytes,
              std::function<void()> saved = {});

} // namespace tilescope::gui
