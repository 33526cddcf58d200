#include "app/cli/course/PaneExhibits.h"

#include "core/numerics/TrafficText.h"
#include "core/session/queries/Complaints.h"
#include "core/session/queries/Findings.h"
#include "core/session/queries/Race.h"
#include "core/session/queries/Reductions.h"
#include "core/session/queries/Timings.h"
#include "core/session/queries/TrafficQueries.h"
#include "core/session/queries/Verdicts.h"
#include "viz/course/FilmPicture.h"
#include "viz/lesson/PagePicture.h"
#include "viz/lesson/ProfilePicture.h"
#include "viz/results/ResultsPicture.h"
#include "viz/results/SpeedPictures.h"
#include "viz/traffic/TrafficPicture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope {

using viz::CodeExhibit, viz::Exhibits, viz::NoteExhibit;

static viz::PictureExhibit exhibitOf(std::unique_ptr<viz::Picture> picture) {
  return {viz::Viewer(std::move(picture))};
}

static CheckReport awaitCheck(Run &run) {
  return {run.await(checkRequest(run, {})).answers, run.trace(), /*complete=*/true};
}

viz::StepsExhibit PaneExhibits::steps() const {
  const Trace &trace = run.trace();
  std::optional<CheckReport> check;
  if (page.start == "run.check" && whyUnrun.empty())
    check = awaitCheck(run);
  viz::StepsExhibit exhibit{.current = staged.selection.step.index};
  for (auto [index, step] : llvm::enumerate(trace.steps)) {
    std::optional<Mark> mark = check ? verdictMark(*check, trace, index) : std::nullopt;
    if (step.broke())
      mark = {statusName(step.status).str(), Tone::Bad};
    exhibit.rows.push_back({step.name, mark});
  }
  return exhibit;
}

CodeExhibit PaneExhibits::ir() const {
  const auto &[step, line] = std::tie(staged.selection.step, staged.selection.line);
  CodeExhibit code{"Step " + stepTitle(run.trace(), step), staged.ir, nullptr, line};
  // The changes alone might not hold the selected line.
  if (page.diff && !line && step.children.empty() && step.index > 0) {
    NameCache names;
    NamedStep before;
    run.waitUntil([&] { return (before = names.at(run, {step.index - 1})).settled; });
    code.before = page.names ? before.text : before.plain;
  }
  return code;
}

llvm::Expected<Exhibits> PaneExhibits::figure() const {
  if (staged.figures.empty())
    return Exhibits{NoteExhibit{Tone::Neutral, "This step has no picture."}};
  llvm::Expected<std::unique_ptr<viz::Picture>> picture = viz::makePicture(staged.figures.front());
  if (!picture)
    return page.blame("figure", picture.takeError());
  viz::Viewer viewer(std::move(*picture));
  if (llvm::Error error = viz::setUpPage(viewer, page))
    return error;
  return Exhibits{viz::PictureExhibit{std::move(viewer), /*isAsked=*/true, page.offeredControls}};
}

llvm::Expected<Exhibits> PaneExhibits::film(const TrafficRequest &request,
                                            const StepTraffic &own) const {
  constexpr int64_t mostTurns = 128;
  LessonPage played = page;
  int64_t turn = played.turn.emplace(page.turn.value_or(0));
  llvm::Expected<NestShot> shot = shotOfPage(played, own);
  if (!shot)
    return shot.takeError();
  int64_t first = turn / mostTurns * mostTurns;
  int64_t count = std::min(mostTurns, own.loops[shot->loop()].turns - first);
  auto frames = run.answerTo(FilmRequest{request, *shot, first, 1, count});
  if (!frames)
    return page.blame("turn", frames.takeError());
  if (int64_t(frames->size()) != count)
    return page.blame("turn", makeError("the step does not make the same turns each time"));

  auto totalOf = [&](const StepTraffic &traffic) {
    return viz::NestMoment::Total{stepTitle(run.trace(), traffic.step), traffic.levels[0].misses};
  };
  viz::NestMoment moment{own.loops, *shot, (*frames)[turn - first], totalOf(own)};
  if (own.step != StepRef())
    if (const StepTraffic *input = run.await(trafficRequest(run, {}, {}, request.caches)).answer())
      moment.baseline = totalOf(*input);
  return Exhibits{exhibitOf(viz::filmPicture(std::move(moment), std::move(*frames)))};
}

llvm::Expected<Exhibits> PaneExhibits::traffic() const {
  llvm::Expected<std::vector<CacheLevel>> caches = readCaches(page.caches);
  if (!caches)
    return page.blame("cache", caches.takeError());
  const StepRef &selected = staged.selection.step;
  TrafficRequest request = trafficRequest(run, {}, selected, *caches);
  llvm::Expected<StepTraffic> own = run.answerTo(request);
  if (!own)
    return page.blame("pane", own.takeError());
  if (page.turn || page.start == "run.nest")
    return film(request, *own);

  std::map<StepRef, StepTraffic> measured{{selected, *own}};
  for (const StepRef &step : stepsWorthMeasuring(run.trace()))
    if (const StepTraffic *other = run.await(trafficRequest(run, {}, step, *caches)).answer())
      measured.emplace(step, *other);
  viz::TrafficChart chart;
  for (const StepRef &step : stepsWorthCharting(measured, selected, chart.level)) {
    chart.chosen = step == selected ? chart.steps.size() : chart.chosen;
    chart.steps.push_back({stepTitle(run.trace(), step), measured[step]});
  }
  Exhibits exhibits{exhibitOf(viz::trafficPicture(std::move(chart)))};
  for (const std::string &caveat : caveatsOf(*own, selected))
    exhibits.emplace_back(NoteExhibit{Tone::Neutral, capitalized(caveat) + "."});
  return exhibits;
}

llvm::Expected<Exhibits> PaneExhibits::results() const {
  Exhibits exhibits;
  ExecuteRequest request = executeRequest(run, {}, staged.selection.step, {.compare = true});
  if (page.start == "run.check") {
    CheckReport check = awaitCheck(run);
    Conclusion conclusion = conclusionOf(check, run.await(checkRequest(run, {})), run.trace());
    exhibits.emplace_back(NoteExhibit{conclusion.tone, conclusion.lines.front()});
    request.step = check.firstFinding() ? StepRef{*check.firstFinding()} : request.step;
    if (const FailingData *failing = failingDataFor(run, {}, &check, request.step.index))
      useData(request, *failing);
  }
  llvm::Expected<ExecuteRequest::Answer> answer = run.answerTo(request);
  if (!answer)
    return page.blame("pane", answer.takeError());
  if (!answer->execution.finished())
    exhibits.emplace_back(NoteExhibit{Tone::Warning, capitalized(answer->execution.problem)});
  else if (!answer->execution.outputs.empty())
    exhibits.emplace_back(exhibitOf(viz::outputPicture(*answer, viz::mostTellingOutput(*answer))));
  return exhibits;
}

llvm::Expected<Exhibits> PaneExhibits::speed() const {
  if (page.start == "run.ladder") {
    const auto &reply = run.await(ladderRequest(run, {}));
    if (llvm::Error error = reply.error())
      return page.blame("start", std::move(error));
    return Exhibits{exhibitOf(viz::ladderPicture(Ladder(reply.answers), staged.selection.step)),
                    NoteExhibit{Tone::Neutral, "Measured on the machine that wrote this page."}};
  }
  auto profile = run.answerTo(profileRequest(run, {}, staged.selection.step));
  if (!profile)
    return page.blame("pane", profile.takeError());
  if (std::unique_ptr<viz::Picture> picture = viz::profilePicture(*profile))
    return Exhibits{exhibitOf(std::move(picture))};
  return Exhibits{std::move(*profile)};
}

Exhibits PaneExhibits::race() const {
  Race race(page, run.options());
  race.finish();
  return {exhibitOf(viz::racePicture(race.laps().vec()))};
}

llvm::Expected<Exhibits> PaneExhibits::pane() const {
  bool runsCode = !page.race.empty() || page.pane == "traffic" || page.pane == "results" ||
                  page.pane == "speed";
  if (runsCode && !whyUnrun.empty())
    return Exhibits{NoteExhibit{Tone::Warning, whyUnrun}};
  if (!page.race.empty())
    return race();
  if (page.pane == "layout")
    return figure();
  if (page.pane == "traffic")
    return traffic();
  if (page.pane == "results")
    return results();
  if (page.pane == "speed")
    return speed();
  if (auto source = sourceText(run); source && page.pane == "source")
    return Exhibits{CodeExhibit{llvm::sys::path::filename(page.sample).str(), source}};
  Exhibits exhibits{NoteExhibit{
      Tone::Neutral,
      formatText("Tilescope shows its tab “{0}” here. A browser has only the IR.", page.pane)}};
  if (staged.ir && page.show == PageFrame::Pane)
    exhibits.emplace_back(ir());
  return exhibits;
}

llvm::Expected<Exhibits> PaneExhibits::all() const {
  Exhibits exhibits;
  if (page.show == PageFrame::All)
    exhibits.emplace_back(steps());
  if (page.show != PageFrame::Ir || !page.race.empty()) {
    llvm::Expected<Exhibits> own = pane();
    if (!own)
      return own.takeError();
    llvm::append_range(exhibits, *own);
  }
  if (page.quote)
    exhibits.emplace_back(CodeExhibit{"", std::make_shared<Snapshot>(quotedIr(page, staged))});
  if (page.show != PageFrame::Pane && staged.ir)
    exhibits.emplace_back(ir());
  if (size_t step = staged.selection.step.index; !staged.ir)
    for (const Diagnostic &diagnostic : run.trace().steps[step].diagnostics)
      exhibits.emplace_back(NoteExhibit{toneOf(diagnostic.gravity()), diagnostic.message});
  return exhibits;
}

llvm::Expected<Exhibits> PaneExhibits::reduction() const {
  if (!whyUnrun.empty())
    return Exhibits{NoteExhibit{Tone::Warning, whyUnrun}};
  CheckReport check = awaitCheck(run);
  std::optional<Complaint> complaint = check.firstFinding()
                                           ? complaintOf(check, *check.firstFinding())
                                           : complaintOfBreak(run.trace(), nullptr);
  if (!complaint)
    return page.blame("offer", makeError("there is no finding to reduce"));
  llvm::Expected<ReduceRequest> request = reduceRequest(run, {}, *complaint, &check);
  llvm::Expected<Reduction> reduced = request ? run.answerTo(*request) : request.takeError();
  if (!reduced)
    return page.blame("offer", reduced.takeError());
  return Exhibits{NoteExhibit{Tone::Neutral, formatText("{0}. {1}.", describeProgress(*reduced),
                                                        capitalized(reduced->summary))},
                  CodeExhibit{"small.mlir", std::make_shared<Snapshot>(reduced->test)}};
}

} // namespace tilescope
