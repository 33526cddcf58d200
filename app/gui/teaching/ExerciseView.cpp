// Takes the reader's answer to a page's exercise, and shows what was made of it.
#include "app/gui/pictures/PictureView.h"
#include "app/gui/shell/Files.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/teaching/Playing.h"
#include "app/gui/teaching/RichTextView.h"
#include "app/gui/widgets/Widgets.h"
#include "viz/lesson/PagePicture.h"

#include <cfloat>
#include <imgui_stdlib.h>

namespace tilescope::gui {
namespace {

/// Whether the picture on screen is the one that the page asks about.
bool showsPagesFigure(App &app, const Playing &lesson) {
  const std::optional<StagedPage> &staged = lesson.visit.staged;
  PictureView *view = PictureView::active();
  return view && staged && !staged->figures.empty() && app.pane == "layout" && app.run() &&
         app.run()->id() == lesson.visit.run && view->step == staged->figureStep &&
         view->title() == staged->figures.front().title;
}

void takeAnswer(App &app, Playing &lesson, const ClickTask &task, Answering &answering) {
  if (!showsPagesFigure(app, lesson))
    return;
  viz::Viewer &viewer = *PictureView::active()->viewer();
  const viz::View &view = viewer.view();
  std::optional<viz::Hit> clicked = PictureView::active()->takeClicked();
  if (!clicked || (answering.feedback && answering.feedback->right))
    return;
  answering.feedback =
      judgeClick(task, viewer.picture(), view, drawWhole(viewer.picture(), view), *clicked);
}

/// A field with a button. Returns whether its text was handed in.
bool answerField(llvm::StringRef hint, llvm::StringRef action, std::string &text, float widest) {
  float width = std::min(ImGui::GetContentRegionAvail().x, widest);
  bool entered = textField("answer", hint, text, width, ImGuiInputTextFlags_EnterReturnsTrue);
  sameLineIfFits(buttonWidth(action));
  return button(action) || entered;
}

void takeAnswer(App &, Playing &, const NumberTask &task, Answering &answering) {
  std::string before = answering.typed.value_or(""), &typed = answering.typed.emplace(before);
  if (answerField("A number", "Answer", typed, px(140)))
    answering.feedback = judgeNumber(task, typed);
  else if (typed != before)
    answering.feedback.reset();
}

void tryVersion(App &app, const GoalTask &task, const std::string &version) {
  app.unlessUnsaved([&app, task, version, turns = playing(app)->turns] {
    Playing *lesson = playing(app);
    if (!lesson || lesson->turns != turns)
      return;
    if (llvm::Error error = openNow(app, attemptOptions(task, *app.run(), version), false))
      return app.report(std::move(error));
    lesson->answers[lesson->position] = {version};
    lesson->visit.attempt = app.run()->id();
    lesson->visit.attemptShown = false;
  });
}

/// Returns whether the text was handed in.
bool drawIrEditor(Visit &visit, std::string &text, const Exercise &exercise) {
  if (!beginDialog("Your version of the IR", visit.editing, {1000, 640}))
    return false;
  drawRichText(exercise.question, fontSize(Font::Text));
  {
    WithFont code(Font::Code);
    if (ImGui::IsWindowAppearing())
      ImGui::SetKeyboardFocusHere();
    // Escape makes ImGui put the old text back, and here it only closes the dialog.
    std::string typed = text;
    if (ImGui::InputTextMultiline("##ir", &typed, {-FLT_MIN, -px(44)}) && ImGui::IsItemActive())
      text = std::move(typed);
  }
  probe("answer", text);
  bool handedIn = button("Try it", Look::Primary);
  ImGui::SameLine();
  if (button("Close") || handedIn)
    visit.editing = false;
  endDialog();
  return handedIn;
}

void followAttempt(App &app, Playing &lesson, Answering &answering) {
  Run &run = *app.run();
  if (run.id() != lesson.visit.attempt || answering.report)
    return;
  if (run.feed().done() && !std::exchange(lesson.visit.attemptShown, true)) {
    app.select({run.trace().lastGoodStep()}, 0);
    if (!startOf(lesson.page()).empty())
      startByHand(app);
  }
  answering.report = judgeGoals(run, lesson.page());
  if (answering.report) {
    answering.feedback = {answering.report->met(), answering.report->met() ? "Right." : "Not yet."};
    return;
  }
  spinner();
  ImGui::SameLine();
  label("Running your version", theme().muted);
}

void drawGoals(const GoalTask &task, const Answering &answering) {
  if (!answering.report) {
    for (const Goal &goal : task.goals)
      paragraph("•  " + describe(goal), theme().muted);
    return;
  }
  for (auto [index, row] : llvm::enumerate(answering.report->rows)) {
    std::string text = formatText("{0}  {1}{2}{3}", row.met ? "✓" : "✗", row.goal,
                                  row.found.empty() ? "" : ": ", row.found);
    paragraph(text, row.met ? theme().good : theme().bad);
    probe(formatText("goal {0}", index), text);
  }
}

void takeAnswer(App &app, Playing &lesson, const GoalTask &task, Answering &answering) {
  Run *run = app.run();
  if (!run || run->options().path != lesson.page().sample ||
      (!answering.typed && run->id() != lesson.visit.run))
    return;
  if (!answering.typed)
    answering.typed = startingPoint(task, *run);
  std::string before = *answering.typed;
  bool handedIn = false;
  if (task.subject == GoalTask::Pipeline) {
    handedIn = answerField("Passes, with commas between", "Try it", *answering.typed, px(900));
  } else {
    lesson.visit.editing |= button("Edit the IR…");
    handedIn = drawIrEditor(lesson.visit, *answering.typed, *lesson.page().exercise);
  }
  // A verdict stands only beside the text that earned it.
  if (*answering.typed != before) {
    answering.report.reset();
    answering.feedback.reset();
    lesson.visit.attempt = 0;
  }
  if (handedIn)
    tryVersion(app, task, *answering.typed);
  followAttempt(app, lesson, answering);
  drawGoals(task, answering);
}

} // namespace

void drawExercise(App &app, Playing &lesson, float textSize) {
  const Exercise &exercise = *lesson.page().exercise;
  Answering &answering = lesson.answers[lesson.position];
  ImGui::Dummy(px(0, 2));
  ImVec2 top = ImGui::GetCursorScreenPos();
  ImGui::Indent(px(12));
  drawRichText(exercise.question, textSize);
  probe("question", plainText(exercise.question));
  std::visit([&](const auto &task) { takeAnswer(app, lesson, task, answering); }, exercise.task);

  ImU32 color = theme().accent;
  if (const std::optional<Feedback> &feedback = answering.feedback) {
    color = feedback->right ? theme().good : theme().warning;
    drawLargeText(feedback->remark, textSize, color, feedback->right);
    probe("feedback", feedback->remark);
    if (const RichText &more = feedback->right ? exercise.because : exercise.hint; !more.empty())
      drawRichText(more, textSize);
  }
  ImGui::Unindent(px(12));
  ImGui::GetWindowDrawList()->AddRectFilled(top, {top.x + px(3), ImGui::GetItemRectMax().y}, color);
}

bool hidesHints(App &app) {
  Playing *lesson = playing(app);
  if (!lesson || !lesson->page().exercise ||
      !std::holds_alternative<ClickTask>(lesson->page().exercise->task))
    return false;
  const std::optional<Feedback> &feedback = lesson->answers[lesson->position].feedback;
  return !feedback || !feedback->right;
}

} // namespace tilescope::gui
