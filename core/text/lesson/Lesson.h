// A lesson is a text file beside its samples. docs/lessons.md describes the format.
#pragma once

#include "core/model/CacheLevel.h"
#include "core/text/lesson/Exercise.h"

#include <map>

namespace tilescope {

/// The settings that hold from page to page until one changes them.
struct PageFrame {
  /// The parts of the window that stand beside the text.
  enum Show : uint8_t { All, Pane, Ir };

  /// A path that opens from the current folder.
  std::string sample;
  /// Empty to let the file choose.
  std::string pipeline;
  /// As `--step` and `--view` take them.
  std::string step = "input", pane = "layout";
  Show show = All;
  /// Whether the IR has the file's names, and marks what its step changed.
  bool names = true, diff = true;
  /// As `readCaches` takes them; none for this machine's.
  std::vector<std::string> caches;
  bool operator==(const PageFrame &) const = default;
};

/// One of the pipelines that a page times on the reader's machine.
struct Contender {
  std::string label, pipeline;
  bool operator==(const Contender &) const = default;
};

/// What a page says and all that it shows, whichever page came before.
struct LessonPage : PageFrame {
  std::string title;
  RichText text;

  /// Text on the line to select, and how many such lines to pass over.
  std::string select;
  uint32_t skip = 0;
  /// How many lines of the IR, from the selected one on, go under the pane.
  uint32_t quote = 0;
  /// The kind of the Layout pane's figure or a part of its title, or empty for the first.
  std::string figure;
  /// `NAME=VALUE` for the figure's controls.
  std::vector<std::string> controls;
  /// The names of those that the reader gets to see; absent for all.
  std::optional<std::vector<std::string>> offeredControls;
  std::vector<int64_t> element;
  double zoom = 1;
  /// The Traffic pane's frame, as the flags of `traffic` take it. With `turn` it shows Loops.
  std::optional<uint32_t> depth, turn;

  /// The ids of commands: one for a button, and one that the page is incomplete without.
  std::string offer, start;
  /// The first is the baseline.
  std::vector<Contender> race;
  std::optional<Exercise> exercise;

  /// The lesson's file, the line of the title, and that of each setting which this page has itself.
  std::string file;
  uint32_t line = 0;
  std::map<std::string, uint32_t, std::less<>> settingLines;

  /// Puts the place of a setting, or else of the page, before an error. Success stays success.
  llvm::Error blame(llvm::StringRef setting, llvm::Error error) const;
  bool operator==(const LessonPage &) const = default;
};

struct Lesson {
  std::string path, title, summary;
  /// The path of the lesson that follows, or empty.
  std::string next;
  /// At least one.
  std::vector<LessonPage> pages;
};

/// Errors begin with `path` and the line. It does not look at the samples.
llvm::Expected<Lesson> parseLesson(llvm::StringRef text, const std::string &path);
llvm::Expected<Lesson> readLesson(const std::string &path);

} // namespace tilescope
