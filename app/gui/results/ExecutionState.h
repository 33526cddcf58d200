#pragma once

#include "app/gui/App.h"
#include "core/numerics/CheckReport.h"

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
  std::optional<CheckRequest> check;
  std::optional<InspectRequest> inspection;
  std::optional<SweepRequest> sweep;

  /// The check so far, and how many answers it was made from.
  std::optional<CheckReport> report;
  std::pair<size_t, bool> reportedUpTo;
};

/// What the Run menu, the Results pane and the timeline's verdicts share.
struct ExecutionState {
  /// These are kept when the same file is reloaded or given another pipeline.
  struct Choices {
    ExecutionSettings settings;
    ToleranceChoice tolerance;
    bool sweepLengths = false;
    TILESCOPE_FIELDS(settings, tolerance, sweepLengths)
  };

  Choices &choices(App &app);
  Executing &executing(App &app);
  /// The choices, completed from the run's own options.
  ExecutionSettings settings(App &app);
  ExecuteRequest executeRequest(App &app);
  /// The check that the choices ask for. The pipeline must have ended.
  CheckRequest checkRequest(App &app);
  /// Null unless a check has found `step` wrong.
  const Verdict *wrongVerdict(App &app, uint32_t step);

  ResultsView view = ResultsView::Outputs;
  /// Grows whenever earlier answers are dropped, so that views let go of what they drew from them.
  uint64_t generation = 0;

private:
  std::map<std::string, Choices> choicesByPath;
  std::map<uint64_t, Executing> executingByRun;
};

/// Each brings up its view of the Results pane.
void startExecution(App &app);
void startCheck(App &app);
void startInspection(App &app);
void startSweep(App &app);

/// The check of the current run so far, or null where none was asked for.
const CheckReport *checkReport(App &app);

/// The views.
void drawOutputs(App &app);
void drawInputs(App &app);
void drawValue(App &app);
void drawSweep(App &app);

/// `text` with a capital first letter.
std::string capitalized(std::string text);

} // namespace tilescope::gui
