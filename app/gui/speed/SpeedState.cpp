// The commands that time a step, and the shares that they put beside its lines.
#include "app/gui/speed/SpeedState.h"

#include "app/gui/results/ExecutionState.h"
#include "app/gui/results/SavedResults.h"
#include "app/gui/source/Source.h"
#include "app/gui/widgets/Widgets.h"
#include "core/protocol/StoredJson.h"

namespace tilescope::gui {
namespace {

/// A line with less of the time gets no figure.
constexpr double leastShare = 0.005;

const RunSettings &settingsOf(App &app) { return app.state<ExecutionState>().settings(app); }

/// A profile is made anew from its answer once its step is known to be wrong.
std::string keyOf(App &app, const ProfileRequest &request) {
  return encode(std::pair(request, isKnownWrong(app, request.step)));
}

void addNote(GutterNotes &notes, uint32_t line, double share, llvm::StringRef what) {
  if (line && share >= leastShare)
    notes[line] = {percentText(share), share,
                   formatText("{0} of the time is {1}", percentText(share), what)};
}

StepProfile withNotes(const ProfileRequest::Answer &answer) {
  StepProfile made{answer};
  const Profile &profile = answer.profile;
  for (const OpShare &op : profile.ops) {
    bool holdsOthers = op.totalShare > op.share;
    addNote(made.ofIr, op.place.printedLine, op.totalShare,
            formatText(holdsOthers ? "in this {0}, with all that it runs" : "in this {0}",
                       op.place.op));
  }
  // A loop of branches holds no ops, so its share goes beside the branch that ends it.
  for (const LoopFacts &loop : profile.code.loops)
    if (llvm::StringRef(loop.place.op).ends_with("br"))
      addNote(made.ofIr, loop.place.printedLine, loop.share, "in the loop that this branch ends");
  for (auto [line, share] : profile.lineShares())
    addNote(made.ofSource, line, share, "in what this step has made of the line");
  for (auto [index, share] : llvm::enumerate(profile.code.shares))
    addNote(made.ofCode, index + 1, share, "at this instruction");
  return made;
}

Timings &timingsOf(App &app) {
  std::optional<Timings> &timings = app.state<SpeedState>().timed(app).timings;
  if (!timings)
    timings = Timings::of(*app.run());
  return *timings;
}

Timed &bringUp(App &app, SpeedView view) {
  auto &state = app.state<SpeedState>();
  app.pane = "speed";
  state.view = view;
  ++state.generation;
  return state.timed(app);
}

void selectCause(App &app, const Profile &profile) {
  if (const SpeedFinding *first = profile.firstToMend())
    goTo(app, first->place);
  else if (const LoopFacts *loop = profile.hotLoop())
    goTo(app, loop->place);
}

void startProfile(App &app) {
  Timed &timed = bringUp(app, SpeedView::Profile);
  // The input runs as plain loops, and the user has come for the speed of the pipeline.
  if (!timed.profiling && app.selection().step == StepRef())
    app.stepTo({app.run()->trace().lastGoodStep()});
  timed.profiling = true;
  timed.revealsCause = true;
  ProfileRequest request = selectedProfileRequest(app);
  timed.profiles.erase(keyOf(app, request));
  app.run()->forget(request);
}

void startLadder(App &app) {
  bool roofline = app.state<SpeedState>().view == SpeedView::Roofline;
  Timed &timed = bringUp(app, roofline ? SpeedView::Roofline : SpeedView::Ladder);
  if (timed.ladder)
    app.run()->forget(*timed.ladder);
  timed.ladder.reset();
  timed.ladderWanted = true;
}

Commands commands{{.id = "run.profile",
                   .menu = "Run",
                   .title = "Profile",
                   .shortcuts = "F9",
                   .run = startProfile,
                   .order = 122},
                  {.id = "run.ladder",
                   .menu = "Run",
                   .title = "Time every step",
                   .shortcuts = "Shift+F9",
                   .run = startLadder,
                   .order = 124}};

const GutterNotes *notesOf(App &app, GutterNotes StepProfile::*notes) {
  std::shared_ptr<const StepProfile> profile = knownProfile(app);
  return profile && !((*profile).*notes).empty() ? &((*profile).*notes) : nullptr;
}

Registered<Annotator> shares({.ofIr = [](App &app) { return notesOf(app, &StepProfile::ofIr); },
                              .ofSource =
                                  [](App &app, llvm::StringRef file) {
                                    bool isInput = file.empty() ||
                                                   file == app.run()->trace().program.source.name;
                                    return isInput ? notesOf(app, &StepProfile::ofSource) : nullptr;
                                  }});

llvm::json::Value saveTimings(App &app) {
  Timings kept = timingsOf(app);
  for (Timings::Entry &entry : kept.entries)
    entry.lines.clear();
  return kept.entries.empty() ? llvm::json::Value(nullptr) : toJson(kept);
}

/// `Timings::of` reads what the trace keeps.
Registered<Kept> kept({.key = timingsKey,
                       .save = saveTimings,
                       .restore = [](App &app, const llvm::json::Value &) {
                         Timed &timed = app.state<SpeedState>().timed(app);
                         timed.timings.reset();
                         timed.versionsKey.clear();
                       }});

} // namespace

Timed &SpeedState::timed(App &app) {
  std::erase_if(byRun, [&](const auto &entry) {
    return llvm::none_of(app.session.allRuns(),
                         [&](const auto &run) { return run->id() == entry.first; });
  });
  return byRun[app.run()->id()];
}

void goTo(App &app, const OpPlace &place) {
  if (place.printedLine)
    app.select(app.selection().step, place.printedLine);
}

ProfileRequest selectedProfileRequest(App &app) {
  return profileRequest(*app.run(), settingsOf(app), app.selection().step);
}

std::shared_ptr<const StepProfile> knownProfile(App &app) {
  const auto &profiles = app.state<SpeedState>().timed(app).profiles;
  if (profiles.empty())
    return nullptr;
  auto found = profiles.find(keyOf(app, selectedProfileRequest(app)));
  return found == profiles.end() ? nullptr : found->second;
}

std::shared_ptr<const StepProfile> profileOrProgress(App &app) {
  if (std::shared_ptr<const StepProfile> known = knownProfile(app))
    return known;
  Run &run = *app.run();
  ProfileRequest request = selectedProfileRequest(app);
  const ProfileRequest::Answer *measured = answerOrProgress(run, request);
  if (!measured)
    return nullptr;
  ProfileRequest::Answer answer =
      isKnownWrong(app, request.step) ? withoutSpeed(*measured) : *measured;
  Timed &timed = app.state<SpeedState>().timed(app);
  if (!answer.emulated && run.feed().done() &&
      request.step == StepRef{uint32_t(run.trace().program.passes.size())}) {
    // Another window, or the command line, may have timed a version meanwhile.
    Timings timings = Timings::of(run);
    if (!timings.entries.empty())
      timed.timings = std::move(timings);
    timingsOf(app).add(run, provenanceOf(run, settingsOf(app)), answer);
    timed.versionsKey.clear();
  }
  if (std::exchange(timed.revealsCause, false) && !app.selection().line)
    selectCause(app, answer.profile);
  constexpr size_t profilesKept = 64;
  if (timed.profiles.size() == profilesKept)
    timed.profiles.clear();
  // The lines were drawn before this pane.
  redrawIn(0);
  return timed.profiles[keyOf(app, request)] = std::make_shared<StepProfile>(withNotes(answer));
}

llvm::ArrayRef<Timing> timedVersions(App &app) {
  Timed &timed = app.state<SpeedState>().timed(app);
  bool done = app.run()->feed().done();
  bool wrong = done && isKnownWrong(app, {app.run()->trace().lastGoodStep()});
  std::string key =
      encode(std::tuple(settingsOf(app).execution, settingsOf(app).tolerance, done, wrong));
  if (std::exchange(timed.versionsKey, key) == key)
    return timed.versions;
  if (wrong)
    timingsOf(app).withdraw(*app.run());
  timed.versions = timingsOf(app).comparableWith(provenanceOf(*app.run(), settingsOf(app)));
  return timed.versions;
}

} // namespace tilescope::gui
