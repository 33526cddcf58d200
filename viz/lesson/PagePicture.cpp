#include "viz/lesson/PagePicture.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {
namespace {

/// A page is zoomed in this room, so that it shows the same cells in every front.
constexpr Size usualRoom{880, 560};
/// Nobody can aim at one cell among more.
constexpr int64_t mostCellsToClick = 1 << 16;

/// In the order in which they are drawn. A strip of one row does not count.
std::vector<const HitArea *> gridsOf(const Scene &scene) {
  std::vector<const HitArea *> grids;
  for (const HitArea &area : scene.areas())
    if (area.cells && area.cells->rows > 1)
      grids.push_back(&area);
  return grids;
}

std::string subjectOf(Picture &picture, const View &view, const Hit &hit) {
  return llvm::StringRef(picture.explain(hit, view).text).split('\n').first.str();
}

/// Spaces do not count, and `lane 1` does not begin `lane 12`.
bool beginsWith(llvm::StringRef subject, llvm::StringRef element) {
  for (char wanted : element) {
    subject = subject.ltrim(' ');
    if (wanted != ' ' && !subject.consume_front({&wanted, 1}))
      return false;
  }
  return !element.empty() &&
         (subject.empty() || !llvm::isAlnum(element.back()) || !llvm::isAlnum(subject.front()));
}

bool isInGrid(const ClickTask &task, const Scene &scene, const Hit &hit) {
  std::vector<const HitArea *> grids = gridsOf(scene);
  return !task.grid || (task.grid <= grids.size() && grids[task.grid - 1]->hit.part == hit.part);
}

llvm::Error lightElement(Viewer &viewer, const Indices &element) {
  std::optional<Layout> layout = viewer.picture().layout(viewer.view());
  if (layout && !layout->contains(element))
    return makeError("{0} is not an element of shape {1}", indicesText(element),
                     shapeText(layout->shape()));
  viewer.pin(viewer.picture().hitOf(element, viewer.view()));
  if (!viewer.view().pinned)
    return makeError("the picture has no element {0}", indicesText(element));
  return llvm::Error::success();
}

} // namespace

llvm::Error setUpPage(Viewer &viewer, const LessonPage &page) {
  View wanted = viewer.view();
  for (const std::string &control : page.controls)
    if (llvm::Error error = applySetting(viewer.picture(), control, wanted))
      return page.blame("set", std::move(error));
  for (const std::string &name : page.offeredControls.value_or(std::vector<std::string>()))
    if (llvm::Error error = controlNamed(viewer.picture(), name).takeError())
      return page.blame("controls", std::move(error));
  for (const auto &[name, value] : wanted.settings)
    viewer.set(name, value);
  if (!page.element.empty())
    if (llvm::Error error = lightElement(viewer, page.element))
      return page.blame("element", std::move(error));
  if (page.zoom > 1) {
    viewer.frame(usualRoom);
    viewer.zoomBy(page.zoom);
  }
  const ClickTask *task = page.exercise ? std::get_if<ClickTask>(&page.exercise->task) : nullptr;
  if (task && answersTo(*task, viewer.picture(), viewer.view(),
                        drawWhole(viewer.picture(), viewer.view(), usualRoom))
                  .empty())
    return page.blame("click", makeError("no tooltip in {0} begins with '{1}'",
                                         task->grid ? formatText("grid {0}", task->grid)
                                                    : std::string("the picture"),
                                         task->element));
  return llvm::Error::success();
}

std::vector<Hit> answersTo(const ClickTask &task, Picture &picture, const View &view,
                           const Scene &scene) {
  std::vector<Hit> answers;
  auto consider = [&](Hit hit) {
    if (beginsWith(subjectOf(picture, view, hit), task.element))
      answers.push_back(std::move(hit));
  };
  for (const HitArea &area : scene.areas()) {
    if (!isInGrid(task, scene, area.hit))
      continue;
    if (!area.cells)
      consider(area.hit);
    else if (double(area.cells->rows) * double(area.cells->columns) <= mostCellsToClick)
      for (int64_t row = 0; row < area.cells->rows; ++row)
        for (int64_t column = 0; column < area.cells->columns; ++column)
          consider({area.hit.part, {row, column}});
  }
  return answers;
}

Feedback judgeClick(const ClickTask &task, Picture &picture, const View &view, const Scene &scene,
                    const Hit &clicked) {
  std::string subject = subjectOf(picture, view, clicked);
  if (!beginsWith(subject, task.element))
    return {false, subject.empty() ? "Not there." : formatText("That is {0}.", subject)};
  if (!isInGrid(task, scene, clicked))
    return {false, "That is the element, but in another grid."};
  return {true, "Right."};
}

} // namespace tilescope::viz
