#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/views/Catalog.h"
#include "app/gui/views/StepTree.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/Widgets.h"
#include "core/text/LoadFailure.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <cmath>

namespace tilescope::gui {
namespace {

std::string describeChild(const Child &child) {
  if (child.kind != ChildKind::Transform)
    return formatText("{0} {1}{2}{3}.{4}", child.kind == ChildKind::Fold ? "Folded" : "Matched",
                      child.op.text(), child.created.empty() ? "" : " and made ",
                      llvm::join(child.created, ", "),
                      child.undone ? " The conversion took this rewrite back." : "");
  std::string text =
      formatText("Line {0} of {1}{2}.", child.op.line,
                 child.op.file.empty() ? "the script" : llvm::sys::path::filename(child.op.file),
                 child.undone ? " failed" : "");
  for (const Handle &handle : child.handles) {
    std::string line = handle.text();
    line.front() = llvm::toUpper(line.front());
    text += "\n" + line;
  }
  return text;
}

std::string describeInput(const Trace &trace) {
  if (trace.choice.reason == readAsTextReason)
    return formatText("The file as it is written. MLIR {0} cannot load it, so it is read as text "
                      "and not run.",
                      trace.mlir);
  if (!trace.program.has(Capability::Rewrites))
    return "The IR before any pass. Down moves to the next step.";
  return trace.steps.size() > 1 ? "The IR before any pass. Down moves to the next step, Ctrl+Down "
                                  "to the next that changes it, and Right into a pass's rewrites."
                                : "The file as MLIR prints it. Choose a pipeline in the top bar to "
                                  "take it through passes.";
}

/// The first error of a step that broke, with its caret.
std::string faultOf(const Step &step) {
  auto error = std::ranges::find(step.diagnostics, Severity::Error, &Diagnostic::severity);
  if (!step.broke() || error == step.diagnostics.end())
    return {};
  Diagnostic brief = *error;
  brief.notes.clear();
  brief.message.resize(std::min<size_t>(brief.message.size(), 600));
  brief.position.file = llvm::sys::path::filename(brief.position.file).str();
  return brief.position.line ? render(brief) : brief.message;
}

/// The header's height in the last frame.
struct Header {
  float height = 0;
};

} // namespace

void drawStepHeader(App &app, Run &run) {
  const StepRef &ref = app.selection().step;
  const Trace &trace = run.trace();
  if (ref.index >= trace.steps.size())
    return;
  const Step &step = trace.steps[ref.index];
  const Child *child = ref.children.empty() ? nullptr : stepTree(app).childAt(ref);
  std::string about = child           ? describeChild(*child)
                      : ref.index > 0 ? describePass(app, step.name)
                                      : describeInput(trace);

  // Room for two lines of description keeps the code from jumping as the user steps.
  float &height = app.state<Header>().height;
  beginPadded("header",
              {0, std::clamp(height, px(68), std::max(px(68), ImGui::GetWindowHeight() * 0.4F))});
  label(ref.text(), theme().faint, Font::Strong);
  ImGui::SameLine();
  label(child ? child->name : step.name, 0, Font::Strong);
  probe("step title", child ? child->name : step.name);
  if (app.selection().guessed && app.selection().line) {
    ImGui::SameLine();
    label("The selection is a guess", theme().warning, Font::Small);
    probe("guess", "The selection is a guess");
    tooltip("Nothing links the op that you chose to this one but its place.");
  }
  if (ref.index > 0 && ref.index <= trace.program.passes.size()) {
    std::string aside = child ? "in " + step.name : trace.program.passes[ref.index - 1].options;
    ImGui::SameLine();
    float room = std::max(1.F, ImGui::GetContentRegionAvail().x);
    paintText(ImGui::GetCursorScreenPos() + px(0, 2), aside, theme().faint, Font::Small, room);
    ImGui::Dummy({room, fontSize(Font::Text)});
    tooltip(aside);
  }
  if (std::string fault = child ? "" : faultOf(step); !fault.empty()) {
    callout(fault, step.failedAsExpected() ? Tone::Neutral : Tone::Bad,
            llvm::StringRef(fault).contains('\n') ? Font::Code : Font::Text);
    probe("fault", fault);
  } else {
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(2));
    paragraph(about, theme().muted, Font::Small);
    probe("step description", about);
  }
  height = std::ceil(ImGui::GetCursorPosY() + px(5));
  ImGui::EndChild();
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(8));
}

} // namespace tilescope::gui
