// The pictures of a lesson's page, and the clicks that answer its exercise.
#pragma once

#include "core/text/lesson/Lap.h"
#include "core/text/lesson/Lesson.h"
#include "viz/Viewer.h"

namespace tilescope::viz {

/// Gives a new viewer of the page's figure its controls, its lit element and its zoom. An error,
/// which has the place in the lesson's file, names what the picture lacks: one of those, or the
/// answer to the exercise.
llvm::Error setUpPage(Viewer &viewer, const LessonPage &page);

/// The cells of `scene`, as drawn from `view`, that answer `task`.
std::vector<Hit> answersTo(const ClickTask &task, Picture &picture, const View &view,
                           const Scene &scene);
Feedback judgeClick(const ClickTask &task, Picture &picture, const View &view, const Scene &scene,
                    const Hit &clicked);

/// A bar for each lap's speed, under `gainText`.
std::unique_ptr<Picture> racePicture(std::vector<Lap> laps);
/// How the last lap compares with the first: "Packed is 2.4× as fast as Not packed". Empty unless
/// both have a time.
std::string gainText(llvm::ArrayRef<Lap> laps);

} // namespace tilescope::viz
