// What stands beside the text of a lesson's page in a browser, in place of the window's panes.
#pragma once

#include "core/model/Mark.h"
#include "core/model/Snapshot.h"
#include "core/protocol/requests/ProfileRequest.h"
#include "core/text/lesson/Lesson.h"
#include "viz/Viewer.h"

namespace tilescope::viz {

struct PictureExhibit {
  Viewer viewer;
  /// Whether it is the one in which the page's exercise is clicked.
  bool isAsked = false;
  /// With it, the only controls to show.
  std::optional<std::vector<std::string>> offered;
};

struct CodeExhibit {
  std::string title;
  std::shared_ptr<const Snapshot> text;
  /// With it, only the changes are shown.
  std::shared_ptr<const Snapshot> before;
  /// The selected one, or 0.
  uint32_t line = 0;
};

struct NoteExhibit {
  Tone tone = Tone::Neutral;
  std::string text;
};

struct StepsExhibit {
  struct Row {
    std::string name;
    std::optional<Mark> mark;
  };
  std::vector<Row> rows;
  size_t current = 0;
};

using Exhibit =
    std::variant<PictureExhibit, CodeExhibit, NoteExhibit, StepsExhibit, ProfileRequest::Answer>;
using Exhibits = std::vector<Exhibit>;

struct PageExhibits {
  Exhibits shown;
  /// A button, and what it brings up. The label is empty where there is none.
  std::string offerLabel;
  Exhibits offered;
  /// For an exercise with goals: what the reader starts from, and the lesson's solution with what
  /// came of it.
  Exhibits start, solution;
};

/// A lesson with all that its web page shows.
struct ExhibitedLesson {
  Lesson lesson;
  /// As `--lesson` takes it.
  std::string name;
  /// One for each page.
  std::vector<PageExhibits> pages;
};

} // namespace tilescope::viz
