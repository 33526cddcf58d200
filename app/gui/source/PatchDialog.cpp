#include "app/gui/source/PatchDialog.h"

#include "app/gui/Extensions.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/text/TextPatch.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope::gui {
namespace {

struct PatchDialog {
  bool open = false;
  uint64_t run = 0;
  /// What is being waited for, then what came of it.
  std::optional<PatchRequest> request;
  std::optional<FilePatch> patch;
  std::string problem, size;
  std::unique_ptr<CodeView> code;

  void show(llvm::Expected<FilePatch> made);
};

std::shared_ptr<const LineFilter> aroundChanges(const LineDiff &diff) {
  constexpr uint32_t context = 2;
  auto filter = std::make_shared<LineFilter>();
  for (const Hunk &hunk : diff.hunks) {
    llvm::append_range(filter->before, llvm::seq(hunk.beforeStart, hunk.beforeEnd()));
    uint32_t first = std::max(hunk.afterStart, context + 1) - context;
    if (!filter->after.empty())
      first = std::max(first, filter->after.back() + 1);
    for (uint32_t line = first; line < hunk.afterEnd() + context; ++line)
      filter->after.push_back(line);
  }
  return filter;
}

void PatchDialog::show(llvm::Expected<FilePatch> made) {
  request.reset();
  if (!made) {
    problem = llvm::toString(made.takeError());
    problem.front() = llvm::toUpper(problem.front());
    return;
  }
  patch = std::move(*made);
  LineDiff diff = exactDiff(*patch->before, *patch->after);
  size = formatText("+{0} −{1}", diff.added, diff.removed);
  code = std::make_unique<CodeView>();
  code->filter = aroundChanges(diff);
}

PatchDialog &start(App &app) {
  return app.state<PatchDialog>() = {.open = true, .run = app.run()->id()};
}

void write(App &app, const FilePatch &patch) {
  // The reload that follows may drop unsaved work, so that question comes first.
  app.unlessUnsaved(
      [&app, patch] {
        if (llvm::Error error = patch.write())
          return app.report(std::move(error));
        app.open(patch.reopen);
        app.notify(formatText("Wrote {0}", llvm::sys::path::filename(patch.path)));
      },
      {Leaving::Runs::None, "Reloading the patched file"});
}

void drawPatch(App &app, PatchDialog &dialog) {
  const FilePatch &patch = *dialog.patch;
  std::string name = llvm::sys::path::filename(patch.path).str();
  label(name, 0, Font::Strong);
  ImGui::SameLine();
  label(dialog.size, theme().muted);
  probe("patch size", dialog.size);
  paragraph(patch.summary + " Nothing has been written yet.", theme().muted);
  probe("patch summary", patch.summary);
  ImGui::BeginChild("changes", {0, -ImGui::GetFrameHeightWithSpacing() - px(4)}, true);
  dialog.code->draw("patch", patch.after, patch.before);
  ImGui::EndChild();

  if (button("Write to the file", Look::Primary) || keyPressed("Ctrl+Enter")) {
    write(app, patch);
    dialog.open = false;
  }
  tooltip("Ctrl+Enter");
  ImGui::SameLine();
  if (button("Copy the patch")) {
    copyToClipboard(patch.unified());
    app.notify("Copied the patch");
  }
  ImGui::SameLine();
  if (button("Save the patch…"))
    saveFile(app, "Save the patch", name + ".patch", patch.unified());
  alignRight(buttonWidth("Cancel"));
  dialog.open &= !button("Cancel", Look::Quiet);
}

void drawDialog(App &app) {
  auto &dialog = app.state<PatchDialog>();
  dialog.open &= app.run() && app.run()->id() == dialog.run;
  if (!beginDialog("Patch your file", dialog.open, {980, 460}))
    return;
  if (dialog.request)
    if (const auto *answer = answerOrProgress(*app.run(), *dialog.request))
      dialog.show(repairPatch(*app.run(), *answer));
  if (dialog.patch) {
    drawPatch(app, dialog);
  } else if (!dialog.problem.empty()) {
    dialog.open &= !emptyState("There is no patch", dialog.problem + ".", "Close");
    probe("patch problem", dialog.problem);
  }
  endDialog();
}

void offerChanges(App &app) {
  if (std::vector<std::string> repairs = leadingRepairs(*app.run()); !repairs.empty())
    return offerRepairPatch(app, std::move(repairs));
  start(app).show(pipelinePatch(*app.run()));
}

Registered<Overlay> overlay({drawDialog});

Commands commands{{.id = "source.patch",
                   .menu = "Pipeline",
                   .title = "Patch the file with this run's changes…",
                   .run = offerChanges,
                   .enabled = [](App &app) { return app.run() && hasOwnPipeline(*app.run()); },
                   .order = 113}};

} // namespace

void offerPatch(App &app, llvm::Expected<FilePatch> patch) { start(app).show(std::move(patch)); }

void offerRepairPatch(App &app, std::vector<std::string> repairs) {
  start(app).request = {std::move(repairs)};
}

} // namespace tilescope::gui
