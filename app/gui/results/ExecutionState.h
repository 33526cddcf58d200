#pragma once

#include "app/gui/App.h"
#include "core/session/queries/Findings.h"
#include "core/session/queries/Verdicts.h"

namespace tilescope::gui {

/// The views of the Results pane, in the order of its switch.
enum class ResultsView { Outputs, Inputs, Value, Sweep };

/// What the user has asked to execute in one run. Nothing executes before they ask, and a file that
/// is opened or reloaded starts afresh.
struct Executing {
  /// Whether the selected step is run whenever the Results pane shows it.
  bool running = false;
  /// Whether a check is to start once the pipeline has ended.
  bool checkWanted = false;
  /// Whether it has had to wait for that.
  bool checkWaited = false;
  /// Whether the user has gone back from the data of a finding to the usual inputs.
  bool usualInputs = false;
  std::optional<CheckRequest> check;
  std::optional<InspectRequest> inspection;

  /// The check so far, and how many answers it was made from.
  std::optional<CheckReport> report;
  std::pair<size_t, bool> reportedUpTo;
};

/// What the Run menu, the Results pane and the timeline's verdicts share.
struct ExecutionState {
  /// These are kept when the same file is reloaded or given another pipeline.
  RunSettings &settings(App &app);
  Executing &executing(App &app);
  /// The data of a finding that the selected step can be run on, or null.
  const FailingData *failingData(App &app);
  /// The check of any open run as it was last seen, or null.
  const CheckReport *lastReport(const Run &run) const;
  /// What the Outputs view shows for the selected step.
  ExecuteRequest outputsRequest(App &app);

  ResultsView view = ResultsView::Outputs;
  /// Grows whenever earlier answers are dropped, so that views let go of what they drew from them.
  uint64_t generation = 0;

private:
  std::map<std::string, RunSettings> settingsByPath;
  std::map<uint64_t, Executing> executingByRun;
};

/// Each brings up its view of the Results pane.
void startExecution(App &app);
void startCheck(App &app);
void startInspection(App &app);
void startSweep(App &app);

/// The check of the current run so far, or null where none was asked for.
const CheckReport *checkReport(App &app);

/// Where the input is a kernel that Tilescope never runs, fills the pane with the reason and
/// returns true.
bool drawNotRunnable(App &app);
/// The progress of the check, or what it found. Returns whether it is still under way.
bool drawCheck(App &app);
/// Says whether the data of a finding is in use, and offers the other.
void drawDataChoice(App &app);

/// The views.
void drawOutputs(App &app);
void drawInputs(App &app);
void drawValue(App &app);
void drawSweep(App &app);

} // namespace tilescope::gui
