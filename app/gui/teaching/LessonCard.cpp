// Draws a lesson's page: as a column beside one part of the window, or as a band above them all.
#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/teaching/Playing.h"
#include "app/gui/teaching/RichTextView.h"
#include "app/gui/widgets/Widgets.h"

#include <cmath>

namespace tilescope::gui {
namespace {

/// What the last frame found, to size the next by.
struct CardSizes {
  float bandHeight = 0;
  /// The column's text, which shrinks until the page fits, and the turn and room that it is for.
  float textSize = 0;
  std::tuple<int, const void *, float, float> fittedTo;
};

std::string placeText(const Playing &lesson) {
  return formatText("{0}  •  {1} of {2}", lesson.lesson.title, lesson.position + 1,
                    lesson.lesson.pages.size());
}

void drawOffers(App &app, const Playing &lesson) {
  const LessonPage &page = lesson.page();
  const Command *start = lesson.trusted ? nullptr : findCommand(startOf(page));
  if (start) {
    if (button(start->title, Look::Primary, isEnabled(app, *start)))
      startByHand(app);
    probe("lesson start", start->id);
  }
  if (const Command *offer = findCommand(page.offer)) {
    if (start)
      sameLineIfFits(buttonWidth(offer->title));
    if (button(offer->title, Look::Normal, isEnabled(app, *offer)))
      app.execute(offer->id);
    probe("lesson offer", offer->id);
  }
}

void drawBody(App &app, Playing &lesson, float textSize) {
  const LessonPage &page = lesson.page();
  const std::string &problem =
      lesson.fileProblem.empty() ? lesson.visit.problem : lesson.fileProblem;
  if (!problem.empty()) {
    callout("Error: " + problem, Tone::Bad);
    probe("lesson problem", problem);
  }
  drawRichText(page.text, textSize, px(1200));
  probe("lesson text", plainText(page.text));
  drawOffers(app, lesson);
  if (page.exercise)
    drawExercise(app, lesson, textSize);
}

/// Leave and Present from the cursor on, and Back and Next at the line's end.
void drawButtons(App &app, const Playing &lesson, bool together) {
  llvm::StringRef next = !lesson.onLastPage()       ? "Next"
                         : lesson.nextTitle.empty() ? "Finish"
                                                    : "Next lesson";
  float turning = buttonWidth("Back") + buttonWidth(next) + px(8);
  if (together)
    alignRight(turning + buttonWidth("Leave") + buttonWidth("Present") + px(16));
  if (!isPresenting(app)) {
    if (button("Leave", Look::Quiet))
      app.execute("lesson.leave");
    ImGui::SameLine();
  }
  if (button(isPresenting(app) ? "Stop presenting" : "Present", Look::Quiet))
    app.execute("lesson.present");
  tooltip("Ctrl+F5");
  alignRight(turning);
  if (button("Back", Look::Normal, lesson.position > 0))
    app.execute("lesson.back");
  ImGui::SameLine();
  if (button(next, Look::Primary))
    app.execute("lesson.next");
  tooltip(lesson.onLastPage() && !lesson.nextTitle.empty() ? lesson.nextTitle : "Ctrl+Right");
}

void paintCard(ImVec2 min, ImVec2 max) {
  ImGui::GetWindowDrawList()->AddRectFilled(min, max, faded(theme().accent, 0.11F), px(8));
  ImGui::SetCursorScreenPos(min);
}

/// Returns its height.
float drawBand(App &app, Playing &lesson, ImVec2 min, ImVec2 max) {
  float &needed = app.state<CardSizes>().bandHeight;
  ImVec2 size(max.x - min.x,
              std::round(std::min(std::max(needed, px(86)), (max.y - min.y) * 0.45F)));
  paintCard(min, min + size);
  ImGui::PushID(lesson.turns);
  beginPadded("lesson", size);
  ImGui::AlignTextToFramePadding();
  label(lesson.page().title, 0, Font::Strong);
  ImGui::SameLine(0, px(14));
  label(placeText(lesson), theme().accent);
  probe("lesson", placeText(lesson));
  drawButtons(app, lesson, /*together=*/true);
  drawBody(app, lesson, fontSize(Font::Text));
  needed = std::ceil(ImGui::GetCursorPosY() + px(5));
  ImGui::EndChild();
  ImGui::PopID();
  return size.y;
}

void drawProgress(const Playing &lesson) {
  ImVec2 at = ImGui::GetCursorScreenPos();
  float width = ImGui::GetContentRegionAvail().x, pitch = width / float(lesson.lesson.pages.size());
  for (size_t page = 0; page < lesson.lesson.pages.size(); ++page)
    ImGui::GetWindowDrawList()->AddRectFilled(
        at + ImVec2(pitch * float(page), 0), at + ImVec2(pitch * (float(page) + 0.92F), px(3)),
        faded(theme().accent, page <= lesson.position ? 1 : 0.22F));
  ImGui::Dummy({width, px(5)});
}

void drawColumn(App &app, Playing &lesson, ImVec2 min, ImVec2 max) {
  auto &sizes = app.state<CardSizes>();
  ImVec2 size = max - min;
  std::tuple key(lesson.turns, &lesson.page(), size.x, size.y);
  if (std::exchange(sizes.fittedTo, key) != sizes.fittedTo)
    sizes.textSize =
        std::round(isPresenting(app) ? px(25) : std::clamp(size.x / 19, px(16), px(28)));
  paintCard(min, max);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(16, 12));
  beginPadded("lesson", size, withoutScrolling);
  ImGui::PopStyleVar();
  label(placeText(lesson), theme().accent);
  probe("lesson", placeText(lesson));
  drawProgress(lesson);

  ImGui::PushID(lesson.turns);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  beginPadded("page", {0, -ImGui::GetFrameHeightWithSpacing()});
  ImGui::PopStyleVar();
  drawLargeText(lesson.page().title, std::round(sizes.textSize * 1.3F), theme().text, true);
  drawBody(app, lesson, sizes.textSize);
  bool fits = ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y <= ImGui::GetWindowHeight();
  if (!fits && sizes.textSize > fontSize(Font::Text)) {
    --sizes.textSize;
    markUnsettled();
    redrawIn(0);
  }
  probe("lesson fits", fits ? "yes" : "no");
  ImGui::EndChild();
  ImGui::PopID();
  drawButtons(app, lesson, /*together=*/false);
  ImGui::EndChild();
}

/// Returns the height that it takes at the bottom, with its gap.
float drawQuote(App &app, const Playing &lesson, ImVec2 min, ImVec2 max) {
  const std::optional<StagedPage> &staged = lesson.visit.staged;
  if (!lesson.page().quote || !staged || app.state<Arrangement>().filling != Part::Pane ||
      !app.run() || app.run()->id() != lesson.visit.run)
    return 0;
  std::string code = quotedIr(lesson.page(), *staged);
  float width = max.x - min.x;
  float size = std::round(std::clamp(width / 52, fontSize(Font::Code), px(22)));
  float height =
      std::min(paintCodeBlock(code, "mlir", size, width, std::nullopt), (max.y - min.y) / 2);
  ImGui::SetCursorScreenPos({min.x, max.y - height});
  ImGui::BeginChild("quote", {width, height}, false, withoutScrolling);
  paintCodeBlock(code, "mlir", size, width, ImGui::GetCursorScreenPos());
  ImGui::EndChild();
  probe("lesson quote", code);
  return height + gap();
}

} // namespace

void drawLesson(App &app, ImVec2 &min, ImVec2 &max) {
  Playing *lesson = playing(app);
  if (!lesson)
    return;
  followPage(app);
  // A command that brings up a tab also brings the other parts back.
  std::optional<Part> &filling = app.state<Arrangement>().filling;
  if (isPresenting(app) && !filling)
    filling = Part::Pane;
  if (!filling) {
    min.y += drawBand(app, *lesson, min, max) + gap();
    return;
  }
  float width = std::round((max.x - min.x) * (isPresenting(app) ? 0.36F : 0.32F));
  drawColumn(app, *lesson, min, {min.x + width, max.y});
  min.x += width + gap();
  max.y -= drawQuote(app, *lesson, min, max);
}

} // namespace tilescope::gui
