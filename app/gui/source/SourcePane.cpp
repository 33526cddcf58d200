// The Source pane: the user's files as they are written, linked both ways with the selected op.
#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/source/Editor.h"
#include "app/gui/source/Source.h"
#include "app/gui/source/SourceCursor.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/LinkedText.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/Patches.h"

namespace tilescope::gui {
namespace {

using File = SourceShelf::File;

struct SourcePane {
  SourceCursor cursor;
  CodeView code;
  uint64_t moves = 0;
  int lastFrame = -2;
};

SourceCursor &cursorOf(App &app) {
  SourceCursor &cursor = app.state<SourcePane>().cursor;
  cursor.update(app);
  return cursor;
}

void openEditor(App &app) {
  SourceCursor::Place place = cursorOf(app).place;
  if (place.file->path.empty())
    return app.notify("This IR is not in a file of its own. Save the step, and open that.");
  llvm::Expected<std::string> editor = openInEditor(place.file->path, place.line);
  if (!editor)
    return app.report(editor.takeError());
  app.notify(formatText("Opened {0} in {1}", place.file->title(), *editor));
}

void drawFileChoice(App &app, SourceCursor &cursor, float room) {
  std::vector<const File *> files = cursor.files(app);
  const File &shown = *cursor.place.file;
  if (files.size() <= 1) {
    ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetStyle().FramePadding.y);
    ImGui::Dummy(
        {paintText(at, shown.title(), theme().text, Font::Strong, room), ImGui::GetFrameHeight()});
    probe("source file", shown.title());
  } else if (dropDown("source file", shown.title(), room)) {
    for (auto [index, file] : llvm::enumerate(files)) {
      ImGui::PushID(static_cast<int>(index));
      if (menuEntry(file->title(), file == &shown))
        cursor.turnTo(app, *file);
      ImGui::PopID();
    }
    ImGui::EndPopup();
  }
}

void selectNextOp(App &app, llvm::ArrayRef<uint32_t> ops, bool backwards) {
  size_t at = llvm::lower_bound(ops, app.selection().line) - ops.begin();
  bool isThere = at < ops.size() && ops[at] == app.selection().line;
  app.select(app.selection().step,
             ops[(backwards ? at + ops.size() - 1 : at + isThere) % ops.size()]);
}

std::string statusOf(App &app, const SourceCursor &cursor) {
  std::string step = app.selection().step.text();
  uint32_t line = cursor.place.line;
  if (cursor.running == cursor.place)
    return formatText("Step {0} runs the transform op on line {1}.", step, line);
  if (!line)
    return app.selection().line && cursor.ops ? "The selected op has no place in this file."
                                              : "Click a line to see what has become of it.";
  if (!cursor.ops)
    return formatText("Line {0}", line);
  size_t count = cursor.ops->size();
  if (count == 0)
    return formatText("No op of step {0} comes from line {1}.", step, line);
  return formatText("Line {0} is {1} {2} at step {3}.", line, count, count == 1 ? "op" : "ops",
                    step);
}

void drawHeader(App &app, SourceCursor &cursor) {
  constexpr llvm::StringLiteral edit = "Open in editor";
  constexpr llvm::StringLiteral patch = "Patch the file…";
  bool mayPatch = hasOwnPipeline(*app.run());
  float buttons = buttonWidth(edit) + (mayPatch ? buttonWidth(patch) + px(4) : 0);
  drawFileChoice(app, cursor, ImGui::GetContentRegionAvail().x - buttons - px(10));
  alignRight(buttons);
  if (mayPatch) {
    if (button(patch))
      app.execute("source.patch");
    tooltip("Shows this run's repairs or pipeline as a change to your file");
    ImGui::SameLine(0, px(4));
  }
  if (button(edit, Look::Normal, !cursor.place.file->path.empty()))
    app.execute("source.edit");
  tooltip("At the selected line (Ctrl+J). Saving there reloads it here.");

  std::string status = statusOf(app, cursor);
  label(status, theme().muted, Font::Small);
  probe("source status", status);
  if (!cursor.ops || cursor.ops->size() < 2)
    return;
  for (llvm::StringRef way : {"Previous", "Next"}) {
    ImGui::SameLine();
    if (link(way, Font::Small))
      selectNextOp(app, *cursor.ops, way == "Previous");
  }
}

void markLines(App &app, const SourceCursor &cursor, CodeView &code) {
  code.marks.clear();
  if (cursor.running.file == cursor.place.file)
    code.marks[cursor.running.line] = {Tone::Warning, "This transform op is running."};
  NamedStep named = app.state<NameCache>().at(*app.run(), app.selection().step);
  if (!named.links)
    return;
  for (const Problem &problem : app.state<Problems>().rows)
    if (problem.step == app.selection().step && problem.severity <= Severity::Warning)
      for (const SourceLink &link : named.links->on(problem.printedLine))
        if (named.links->files[link.file] == cursor.place.file->name)
          code.marks.try_emplace(link.line, toneOf(problem.severity), problem.message);
}

const GutterNotes *notesFor(App &app, const File &file) {
  for (const Annotator &annotator : Registered<Annotator>::all())
    if (const GutterNotes *notes =
            annotator.ofSource ? annotator.ofSource(app, file.name) : nullptr)
      return notes;
  return nullptr;
}

void drawSource(App &app) {
  auto &pane = app.state<SourcePane>();
  SourceCursor &cursor = cursorOf(app);
  pane.lastFrame = ImGui::GetFrameCount();
  if (!cursor.place.file->text) {
    emptyState("No source to show",
               "The input is bytecode or a log, and its locations lead to no file that exists "
               "here. Print it with --mlir-print-debuginfo to get them.");
    return;
  }
  drawHeader(app, cursor);

  const File &file = *cursor.place.file;
  CodeView &code = pane.code;
  // A key may have chosen a line since the last frame.
  if (std::exchange(pane.moves, cursor.moves) != cursor.moves) {
    code.selectedLine = cursor.place.line;
    code.selectedName.clear();
    code.reveal(std::max(cursor.place.line, 1U));
  }
  code.language = file.language;
  code.related = cursor.relatedLines(app);
  code.notes = notesFor(app, file);
  markLines(app, cursor, code);
  ImGui::SetCursorPosX(0);
  if (code.draw("source", file.text).selected) {
    cursor.choose(app, {&file, code.selectedLine});
    pane.moves = cursor.moves;
  }
}

Registered<Pane> pane({.id = "source",
                       .title = "Source",
                       .order = 25,
                       .draw = drawSource,
                       .help = "Your file as you wrote it, linked with the selected op."});

void followLink(App &app) {
  std::optional<ClickedLine> link = takeClickedLine();
  if (!link || !app.run())
    return;
  StepRef step = link->step.value_or(app.selection().step);
  if (link->printed)
    return app.select(step, link->line);
  if (step != app.selection().step)
    app.select(step, 0);
  showSourceLine(app, link->line, link->file);
}

Registered<Overlay> links({followLink});

void stepAmongOps(App &app, bool backwards) {
  if (const SourceCursor &cursor = cursorOf(app); cursor.ops && !cursor.ops->empty())
    selectNextOp(app, *cursor.ops, backwards);
}

Commands commands{{.id = "source.show",
                   .menu = "Go",
                   .title = "Show in the source",
                   .shortcuts = "Ctrl+U",
                   .run = [](App &app) { app.pane = "source"; },
                   .order = 420,
                   .inContextMenu = true},
                  {.id = "source.nextOp",
                   .menu = "Go",
                   .title = "Next op from this source line",
                   .shortcuts = "S",
                   .run = [](App &app) { stepAmongOps(app, false); },
                   .order = 421},
                  {.id = "source.previousOp",
                   .title = "Previous op from this source line",
                   .shortcuts = "Shift+S",
                   .run = [](App &app) { stepAmongOps(app, true); },
                   .order = 422},
                  {.id = "source.edit",
                   .menu = "File",
                   .title = "Open in your editor",
                   .shortcuts = "Ctrl+J",
                   .run = openEditor,
                   .order = 130,
                   .inContextMenu = true}};

} // namespace

void showSourceLine(App &app, uint32_t line, llvm::StringRef name) {
  SourceCursor &cursor = cursorOf(app);
  const File &file = cursor.fileCalled(app, name, line);
  cursor.choose(app, {&file, line});
  if (file.text)
    app.pane = "source";
  else
    app.notify(formatText("{0} cannot be read here", file.title()));
}

std::vector<uint32_t> linesFromChosenSource(App &app) {
  bool inSight = app.state<SourcePane>().lastFrame >= ImGui::GetFrameCount() - 1;
  return inSight ? cursorOf(app).ops.value_or(std::vector<uint32_t>()) : std::vector<uint32_t>();
}

} // namespace tilescope::gui
