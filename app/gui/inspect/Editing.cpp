// Edits a step's IR, or the options of the pass after it, and goes on from there as a new run.
#include "app/gui/Extensions.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/Original.h"

#include "llvm/ADT/StringExtras.h"

#include <imgui_stdlib.h>

namespace tilescope::gui {
namespace {

/// ImGui lays out all of a text box on every frame.
constexpr size_t editableBytes = 4 << 20;

struct Editor {
  bool open = false;
  /// What is being edited. It stays when the dialog closes.
  StepRef step;
  std::string original, text;
  /// How to go on, but for the text.
  OpenOptions next;
  /// The edited texts that runs were given and no file holds, each with the step that it was.
  std::map<std::string, std::string> unsavedTexts;

  bool hasDraft() const { return text != original; }
};

void startEditing(App &app) {
  auto &editor = app.state<Editor>();
  Run &run = *app.run();
  editor.open = true;
  if (editor.hasDraft())
    return;
  const StepRef &step = app.selection().step;
  std::shared_ptr<const Snapshot> ir = run.irAt(step).ir;
  if (!ir || ir->text().size() > editableBytes) {
    editor.open = false;
    return app.notify(
        ir ? formatText("This step is over {0} MiB. Save it, edit the file and open that.",
                        editableBytes >> 20)
           : "This step has no IR to edit.");
  }
  editor.step = step;
  editor.text = editor.original = ir->text();
  // A pass that is edited in its middle runs again on what it has left.
  const Trace &trace = run.trace();
  editor.next = currentOptions(run);
  if (run.feed().ready())
    editor.next.pipeline = pipelineText(
        llvm::ArrayRef(trace.program.passes).drop_front(step.index - !step.children.empty()));
  editor.next.runLine = editor.next.chunk = std::nullopt;
  editor.next.against = originalOf(trace);
  editor.next.dialects = trace.program.dialects;
}

void goOn(App &app, Editor &editor) {
  OpenOptions options = editor.next;
  options.text = editor.text;
  editor.open = false;
  app.openBeside(options);
  app.later([&app, &editor, runs = app.session.allRuns().size()] {
    if (app.session.allRuns().size() == runs)
      return;
    if (editor.hasDraft())
      editor.unsavedTexts[editor.text] = editor.step.text();
    editor.original = editor.text = "";
    app.select({}, 0);
    app.pane = "compare";
  });
}

void drawEditor(App &app) {
  auto &editor = app.state<Editor>();
  if (!beginDialog("Edit the IR", editor.open, {1000, 640}))
    return;
  paragraph(formatText("Step {0}. The passes after it run on your version, as a new run. Check "
                       "holds it to the original input. Your file is not changed.",
                       editor.step.text()),
            theme().muted);
  {
    WithFont code(Font::Code);
    if (ImGui::IsWindowAppearing())
      ImGui::SetKeyboardFocusHere();
    // Escape makes ImGui put the old text back, and here it only closes the dialog.
    std::string typed = editor.text;
    if (ImGui::InputTextMultiline("##ir", &typed, {-FLT_MIN, -px(44)},
                                  ImGuiInputTextFlags_AllowTabInput) &&
        ImGui::IsItemActive())
      editor.text = std::move(typed);
  }
  probe("editor", llvm::StringRef(editor.text).take_front(4000));
  if (button("Continue from here", Look::Primary))
    goOn(app, editor);
  ImGui::SameLine();
  if (button("Save as…"))
    saveFile(app, "Save the edited IR", "edited.mlir", editor.text, [&editor, saved = editor.text] {
      editor.original = saved;
      editor.open = editor.hasDraft();
    });
  ImGui::SameLine();
  if (button("Discard edits", Look::Quiet, editor.hasDraft())) {
    editor.text = editor.original;
    editor.open = false;
  }
  endDialog();
}

struct OptionsEditor {
  bool open = false, focus = false;
  uint32_t step = 0;
  std::string options, original;
};

bool onAPass(App &app) {
  return app.run() && app.run()->trace().program.has(Capability::Passes) &&
         app.selection().step.index > 0 &&
         app.selection().step.index <= app.run()->trace().program.passes.size();
}

void startEditingOptions(App &app) {
  uint32_t step = app.selection().step.index;
  const std::string &options = app.run()->trace().program.passes[step - 1].options;
  app.state<OptionsEditor>() = {true, true, step, options, options};
}

void drawOptionsEditor(App &app) {
  auto &editor = app.state<OptionsEditor>();
  editor.open &= app.run() && editor.step <= app.run()->trace().program.passes.size();
  if (!beginDialog("Try other options", editor.open, {640, 0}))
    return;
  std::vector<PassSpec> passes = app.run()->trace().program.passes;
  PassSpec &pass = passes[editor.step - 1];
  paragraph(formatText("The options of step {0}, {1}. The present run stays, to compare with.",
                       editor.step, pass.name),
            theme().muted);
  if (std::exchange(editor.focus, false))
    ImGui::SetKeyboardFocusHere();
  bool entered = textField("options", "name=value name=value", editor.options, 0,
                           ImGuiInputTextFlags_EnterReturnsTrue);
  if (button("Run with these", Look::Primary) || entered) {
    pass.options = editor.options;
    app.openBeside(app.withPipeline(pipelineText(passes)));
    app.pane = "compare";
    editor.open = false;
  }
  endDialog();
}

std::string unsavedDraft(App &app, const Leaving &) {
  const auto &editor = app.state<Editor>();
  return editor.hasDraft() ? "your edits to step " + editor.step.text() : "";
}

void discardDraft(App &app) {
  auto &editor = app.state<Editor>();
  editor.text = editor.original;
  editor.open = false;
}

/// An edited text is lost with the last run that has it.
std::string unsavedRuns(App &app, const Leaving &leaving) {
  std::vector<std::string> steps;
  for (const auto &[text, step] : app.state<Editor>().unsavedTexts) {
    bool goes = false, stays = false;
    for (const std::unique_ptr<Run> &run : app.session.allRuns()) {
      if (run->options().text != text)
        continue;
      bool ends = leaving.runs == Leaving::Runs::All ||
                  (leaving.runs == Leaving::Runs::Current && run.get() == app.run());
      goes |= ends;
      stays |= !ends;
    }
    if (goes && !stays)
      steps.push_back(formatText("the edited step {0} that only a run holds", step));
  }
  return llvm::join(steps, " and ");
}

std::string unsavedOptions(App &app, const Leaving &) {
  const auto &editor = app.state<OptionsEditor>();
  return editor.open && editor.options != editor.original ? "the options that you typed" : "";
}

void saveStep(App &app) {
  Run &run = *app.run();
  const StepRef &step = app.selection().step;
  std::shared_ptr<const Snapshot> ir = run.irAt(step).ir;
  if (!ir)
    return app.notify("This step has no IR to save.");
  saveFile(app, "Save this step's IR", formatText("step-{0}.mlir", step.text()), ir->text().str(),
           [&app, input = run.options().text, isInput = step.index == 0] {
             if (isInput && input)
               app.state<Editor>().unsavedTexts.erase(*input);
           });
}

Registered<Overlay> editorOverlay({drawEditor}), optionsOverlay({drawOptionsEditor});
Registered<Guard> draftGuard({unsavedDraft, discardDraft}), runsGuard({unsavedRuns}),
    optionsGuard({unsavedOptions, [](App &app) { app.state<OptionsEditor>() = {}; }});

Commands commands{{.id = "pipeline.editIr",
                   .menu = "Pipeline",
                   .title = "Edit this step's IR…",
                   .shortcuts = "Ctrl+E",
                   .run = startEditing,
                   .order = 110,
                   .inContextMenu = true},
                  {.id = "pipeline.editOptions",
                   .menu = "Pipeline",
                   .title = "Try other options for this pass…",
                   .run = startEditingOptions,
                   .enabled = onAPass,
                   .order = 111},
                  {.id = "file.saveStep",
                   .menu = "File",
                   .title = "Save this step's IR…",
                   .run = saveStep,
                   .order = 300}};

} // namespace
} // namespace tilescope::gui
