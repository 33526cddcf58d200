// Finds lessons, and what a page of one shows. viz/lesson/PagePicture.h sets its figure up.
#pragma once

#include "core/model/NestFrame.h"
#include "core/session/queries/FigureFinder.h"
#include "core/session/queries/Names.h"
#include "core/text/lesson/Lesson.h"

namespace tilescope {

/// The bundled files whose names end in `suffix`, sorted. For lessons that is the course's order.
std::vector<std::string> bundledFiles(llvm::StringRef suffix);
/// `pack` for `samples/03_pack.lesson`.
std::string lessonName(llvm::StringRef path);
/// Reads a `.lesson` file, or the bundled lesson of that name.
llvm::Expected<Lesson> findLesson(const std::string &name);
bool isBundled(const Lesson &lesson);

/// `defaults` with the page's sample and pipeline.
OpenOptions optionsOf(const LessonPage &page, const OpenOptions &defaults = {});

struct StagedPage {
  Selection selection;
  /// The step's IR, with the names that the page asks for.
  std::shared_ptr<const Snapshot> ir;
  /// On a page that shows the Layout pane: what that offers, the page's own first, and their step.
  std::vector<Figure> figures;
  StepRef figureStep;
};

/// The lines that the page quotes, without the indentation that they share.
std::string quotedIr(const LessonPage &page, const StagedPage &staged);

/// What a page with a `turn` plays, of the first nest in its step's traffic.
llvm::Expected<NestShot> shotOfPage(const LessonPage &page, const StepTraffic &traffic);

/// Looks up what a page names in a run that was opened with `optionsOf` it. An error has the place
/// in the lesson's file.
class PageStager {
public:
  /// Gives nothing until the workers have answered, so ask again after each poll.
  llvm::Expected<std::optional<StagedPage>> ask(Run &run, const LessonPage &page);
  llvm::Expected<StagedPage> await(Run &run, const LessonPage &page);

private:
  /// Returns whether they are settled.
  llvm::Expected<bool> findFigures(Run &run, const LessonPage &page, StagedPage &staged);

  FigureFinder finder;
  NameCache names;
};

} // namespace tilescope
