// A lesson is a text file beside its sample. docs/lessons.md describes the format.
#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tilescope::gui {

/// What a page says, and what it puts on screen. Empty fields leave things as they are.
struct LessonPage {
  std::string title, text;
  /// An absolute path. These two carry on from page to page.
  std::string sample, pipeline;
  /// As `--step` takes it.
  std::string step;
  /// Text on the line to select, and how many such lines to pass over.
  std::string select;
  uint32_t skip = 0;
  std::vector<int64_t> element;
  std::string pane;
  /// The id of a command that the page offers as a button. A lesson runs nothing by itself.
  std::string offer;
};

struct Lesson {
  std::string title, summary;
  /// At least one.
  std::vector<LessonPage> pages;
};

llvm::Expected<Lesson> readLesson(const std::string &path);

/// The bundled files whose names end in `suffix`, sorted.
std::vector<std::string> bundledFiles(llvm::StringRef suffix);

} // namespace tilescope::gui
