// The Value view of the Results pane.
#include "app/gui/pictures/PictureView.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/numerics/Npy.h"
#include "viz/results/ResultsPicture.h"

namespace tilescope::gui {
namespace {

struct ValueView : PictureView {
  /// What the picture was made from.
  std::string key;
  /// Kept while another visit is being run, so that the slider stays under the pointer.
  uint64_t visits = 0, draggedTo = 0;
};

void drawVisitChooser(ValueView &view, InspectRequest &request) {
  uint64_t first = 0, last = view.visits - 1;
  if (button("←", Look::Normal, request.visit > first))
    --request.visit;
  ImGui::SameLine();
  if (button("→", Look::Normal, request.visit < last))
    ++request.visit;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  ImGui::SliderScalar("##visit", ImGuiDataType_U64, &view.draggedTo, &first, &last, "",
                      ImGuiSliderFlags_AlwaysClamp);
  probe("visit", std::to_string(request.visit));
  if (ImGui::IsItemDeactivatedAfterEdit())
    request.visit = view.draggedTo;
  else if (!ImGui::IsItemActive())
    view.draggedTo = request.visit;
}

} // namespace

void drawValue(App &app) {
  std::optional<InspectRequest> &request = app.state<ExecutionState>().executing(app).inspection;
  const Selection &selection = app.selection();
  std::string action =
      llvm::StringRef(selection.value).starts_with("%") ? "Inspect " + selection.value : "";
  if (!request) {
    if (emptyState("No value is being inspected",
                   "Select a vector, tensor or memref in the IR. Inspecting runs the step and "
                   "shows its contents at any loop iteration.",
                   action))
      app.execute("run.inspect");
    return;
  }

  auto &view = app.state<ValueView>();
  ImGui::AlignTextToFramePadding();
  label(formatText("{0} at step {1}", request->value, request->step.text()), 0, Font::Strong);
  if (!action.empty() && std::tie(selection.step, selection.value, selection.line) !=
                             std::tie(request->step, request->value, request->printedLine)) {
    alignRight(buttonWidth(action));
    if (button(action))
      app.execute("run.inspect");
  }
  if (view.visits > 1)
    drawVisitChooser(view, *request);
  const InspectRequest::Answer *answer = answerOrProgress(*app.run(), *request);
  if (!answer)
    return;
  if (std::exchange(view.visits, answer->visits) != answer->visits)
    redrawIn(0);
  if (!answer->problem.empty())
    callout("The run did not finish: " + answer->problem, Tone::Bad);
  std::string where = formatText("{0}; read after printed line {1} ({2})",
                                 capitalized(visitText(*request, *answer)), answer->printedLine,
                                 answer->backend.name);
  paragraph(where, theme().muted, Font::Small);
  probe("visited", where);
  if (!answer->contents)
    return;
  std::string stem = fileStem(request->value);
  if (link("Save .npy", Font::Small))
    saveFile(app, "Save " + request->value, stem + ".npy", npyBytes(*answer->contents));
  std::string key =
      encode(std::tuple(app.run()->id(), app.state<ExecutionState>().generation, *request));
  if (std::exchange(view.key, key) != key)
    view.show(
        viz::tensorPicture({request->value, *answer->contents}, viz::layoutsOf(answer->figures)),
        stem);
  view.draw(app, "value");
}

} // namespace tilescope::gui
