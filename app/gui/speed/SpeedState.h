#pragma once

#include "app/gui/App.h"
#include "app/gui/widgets/CodeView.h"
#include "core/session/queries/Timings.h"

namespace tilescope::gui {

/// The views of the Speed pane, in the order of its switch.
enum class SpeedView { Profile, Ladder, Roofline, Versions };

/// The profile of one step, with its shares by line of the step and of the user's file.
struct StepProfile {
  ProfileRequest::Answer answer;
  GutterNotes ofIr, ofSource, ofCode;
};

/// What the user has asked to time in one run. Nothing runs before they ask.
struct Timed {
  /// Whether the selected step is profiled whenever the Speed pane shows it.
  bool profiling = false;
  /// Whether the next profile selects where its time goes, if no op is selected.
  bool revealsCause = false;
  bool ladderWanted = false;
  std::optional<LadderRequest> ladder;
  /// By encoded request.
  std::map<std::string, std::shared_ptr<const StepProfile>> profiles;
  std::optional<Timings> timings;
  /// Those of them that compare with the present settings, and those settings, encoded.
  std::vector<Timing> versions;
  std::string versionsKey;
};

struct SpeedState {
  Timed &timed(App &app);

  SpeedView view = SpeedView::Profile;
  /// Grows whenever earlier answers are dropped.
  uint64_t generation = 0;

private:
  std::map<uint64_t, Timed> byRun;
};

/// Selects an op of the selected step.
void goTo(App &app, const OpPlace &place);
ProfileRequest selectedProfileRequest(App &app);
/// The profile of the selected step where one has been made, or null. It starts nothing.
std::shared_ptr<const StepProfile> knownProfile(App &app);
/// The same, but it has the profile made and shows the progress of that.
std::shared_ptr<const StepProfile> profileOrProgress(App &app);
/// The timed versions of the current file, the latest last.
llvm::ArrayRef<Timing> timedVersions(App &app);

/// The views.
void drawProfile(App &app);
void drawLadder(App &app);
void drawVersions(App &app);
/// A bar for each version, with `detailed` also what changed and what holds it back.
void drawVersionBars(llvm::ArrayRef<Timing> versions, bool detailed);

} // namespace tilescope::gui
