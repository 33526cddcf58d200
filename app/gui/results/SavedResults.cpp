#include "app/gui/results/SavedResults.h"

#include "app/gui/Extensions.h"
#include "app/gui/desk/Consent.h"
#include "app/gui/results/ExecutionState.h"
#include "app/gui/widgets/Widgets.h"
#include "core/session/queries/Keeping.h"
#include "core/session/queries/SavedInputs.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

struct KeptCheck {
  /// Null where there is none.
  llvm::json::Value json = nullptr;
  /// For a check that was started in this window.
  std::optional<Provenance> provenance;
  bool wasDone = false;
  /// For one that was not: how it stands with these inputs.
  std::optional<llvm::json::Value> recalledWith;
  std::optional<RecalledCheck> recalled;
  int recalledInFrame = -1;
};

struct KeptChecks {
  std::map<uint64_t, KeptCheck> byRun;
};

KeptCheck &keptCheck(App &app) { return app.state<KeptChecks>().byRun[app.run()->id()]; }

/// Notes what a check starts on, and what it ends with.
void watchCheck(App &app) {
  if (!app.run())
    return;
  auto &state = app.state<ExecutionState>();
  KeptCheck &kept = keptCheck(app);
  const CheckReport *report = checkReport(app);
  if (!report) {
    if (kept.provenance)
      kept = {};
    return;
  }
  const Reply<CheckRequest::Answer> &reply = app.run()->ask(*state.executing(app).check);
  if (!kept.provenance || (kept.wasDone && !reply.done()))
    kept = {.provenance = provenanceOf(*app.run(), state.settings(app))};
  if (reply.done() && !std::exchange(kept.wasDone, true))
    kept.json = saveCheck(*report, reply, app.run()->trace(), *kept.provenance);
}

void restoreCheck(App &app, const llvm::json::Value &json) {
  if (!keptCheck(app).provenance)
    keptCheck(app) = {.json = json};
}

void restoreInputs(App &app, const llvm::json::Value &json) {
  RunSettings settings = readInputs(json);
  std::vector<std::string> libraries = std::exchange(settings.execution.sharedLibraries, {});
  const std::string &askedEntry = app.run()->options().entry;
  if (!askedEntry.empty() && !settings.execution.entry.empty() &&
      askedEntry != settings.execution.entry)
    return;
  if (llvm::Error error =
          llvm::joinErrors(unpackData(app.run()->trace(), settings), settings.settle()))
    return app.report(makeError("the inputs are not restored: {0}", toString(std::move(error))));
  if (app.seed)
    settings.execution.seed = app.seed;
  app.state<ExecutionState>().settings(app) = std::move(settings);
  for (const std::string &library : libraries)
    askToRestore(app, "The library " + library, [&app, library] {
      app.state<ExecutionState>().settings(app).execution.sharedLibraries.push_back(library);
    });
}

Registered<Overlay> overlay({watchCheck});

Registered<Kept>
    inputs({.key = inputsKey,
            .save = [](App &app) { return saveInputs(app.state<ExecutionState>().settings(app)); },
            .restore = restoreInputs,
            .perRun = false,
            .order = 10}),
    check({.key = checkKey,
           .save = [](App &app) { return keptCheck(app).json; },
           .restore = restoreCheck});

} // namespace

const RecalledCheck *recalledCheck(App &app) {
  auto &state = app.state<ExecutionState>();
  KeptCheck &kept = keptCheck(app);
  if (kept.provenance || kept.json.getAsNull() || state.executing(app).check)
    return nullptr;
  if (std::exchange(kept.recalledInFrame, ImGui::GetFrameCount()) != ImGui::GetFrameCount()) {
    llvm::json::Value now = saveInputs(state.settings(app));
    if (std::exchange(kept.recalledWith, now) != now)
      kept.recalled =
          recallCheck(kept.json, app.run()->trace(), provenanceOf(*app.run(), state.settings(app)));
  }
  return kept.recalled ? &*kept.recalled : nullptr;
}

bool isKnownWrong(App &app, const StepRef &step) {
  return isFoundWrong(app.state<ExecutionState>().lastReport(*app.run()), step) ||
         wasFoundWrong(recalledCheck(app), step);
}

void drawRecalledCheck(App &app) {
  const RecalledCheck *recalled = recalledCheck(app);
  if (!recalled)
    return;
  std::string text = llvm::join(recalled->conclusion.lines, "\n");
  callout(llvm::StringRef(text).take_front(8000), recalled->conclusion.tone);
  probe("saved check", text);
  probe("saved check is green", recalled->conclusion.tone == Tone::Good ? "yes" : "no");
  if (!recalled->conclusion.evidence.empty())
    paragraph(recalled->conclusion.evidence, theme().muted, Font::Small);
  if (link("Check again", Font::Small))
    app.execute("run.check");
}

} // namespace tilescope::gui
