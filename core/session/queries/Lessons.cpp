#include "core/session/queries/Lessons.h"

#include "core/base/Installation.h"
#include "core/numerics/Nests.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

namespace tilescope {

std::vector<std::string> bundledFiles(llvm::StringRef suffix) {
  std::vector<std::string> paths;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(dataPath("samples"), error), end;
       entry != end && !error; entry.increment(error))
    if (entry->path().ends_with(suffix))
      paths.push_back(entry->path());
  llvm::sort(paths);
  return paths;
}

std::string lessonName(llvm::StringRef path) {
  llvm::StringRef stem = llvm::sys::path::stem(path), name = stem.drop_while(llvm::isDigit);
  return (name.consume_front("_") && !name.empty() ? name : stem).str();
}

llvm::Expected<Lesson> findLesson(const std::string &name) {
  std::vector<std::string> known;
  for (const std::string &path : bundledFiles(".lesson"))
    if (known.emplace_back(lessonName(path)) == name)
      return readLesson(path);
  if (!name.ends_with(".lesson") && !llvm::sys::fs::exists(name))
    return makeError("there is no lesson '{0}'; the bundled ones are {1}", name,
                     llvm::join(known, ", "));
  return readLesson(name);
}

bool isBundled(const Lesson &lesson) {
  return llvm::any_of(bundledFiles(".lesson"), [&](const std::string &path) {
    return llvm::sys::fs::equivalent(path, lesson.path);
  });
}

OpenOptions optionsOf(const LessonPage &page, const OpenOptions &defaults) {
  return {.path = page.sample,
          .pipeline = page.pipeline.empty() ? std::nullopt : std::optional(page.pipeline),
          .target = defaults.target,
          .dialects = defaults.dialects,
          .timeoutSeconds = defaults.timeoutSeconds,
          .interactive = true};
}

std::string quotedIr(const LessonPage &page, const StagedPage &staged) {
  std::vector<llvm::StringRef> lines;
  size_t indent = llvm::StringRef::npos;
  for (uint32_t line = staged.selection.line;
       lines.size() < page.quote && line <= staged.ir->lineCount(); ++line)
    indent = std::min(indent, lines.emplace_back(staged.ir->line(line)).find_first_not_of(' '));
  for (llvm::StringRef &line : lines)
    line = line.substr(indent);
  return llvm::join(lines, "\n");
}

llvm::Expected<NestShot> shotOfPage(const LessonPage &page, const StepTraffic &traffic) {
  std::vector<Nest> nests = nestsOf(traffic);
  if (nests.empty())
    return page.blame("turn", makeError("step {0} has no loop to play", traffic.step.text()));
  const Nest &nest = nests.front();
  if (page.depth && (*page.depth < 1 || *page.depth > nest.size()))
    return page.blame("depth",
                      makeError("depth is from 1 to {0}, not {1}", nest.size(), *page.depth));
  NestShot shot =
      shotOf(traffic, nest, 0, page.depth ? std::optional(*page.depth - 1) : page.depth);
  if (int64_t turns = traffic.loops[shot.loop()].turns; *page.turn >= turns)
    return page.blame("turn", makeError("turn is from 0 to {0}, not {1}", turns - 1, *page.turn));
  return shot;
}

static llvm::Expected<StepRef> stepOf(const LessonPage &page, const Trace &trace) {
  llvm::Expected<StepRef> step = resolveStep(page.step, trace.program.passes);
  if (step || page.settingLines.contains("step") || !page.settingLines.contains("pipeline"))
    return step;
  // The step was an earlier page's, and went with its pipeline.
  llvm::consumeError(step.takeError());
  return StepRef{trace.lastGoodStep()};
}

/// 0 where there is none.
static uint32_t selectedLine(const LessonPage &page, const Snapshot &ir) {
  for (uint32_t line = 1, skipped = 0; line <= ir.lineCount(); ++line)
    if (ir.line(line).contains(page.select) && skipped++ == page.skip)
      return line;
  return 0;
}

llvm::Expected<bool> PageStager::findFigures(Run &run, const LessonPage &page, StagedPage &staged) {
  const Selection &place = staged.selection;
  if (page.figure.empty()) {
    FigureFinder::Search found = finder.nearest(run, place);
    if (found.obstacle)
      return found.obstacle->done();
    staged.figures = found.figures ? *found.figures : std::vector<Figure>();
    staged.figureStep = found.asked.step;
    return true;
  }
  std::set<std::string> others;
  for (uint32_t line : {place.line, 0U}) {
    const Reply<std::vector<Figure>> &reply = run.ask(
        FigureRequest{.step = place.step, .printedLine = line, .withLoops = page.figure == "loop"});
    if (!reply.done())
      return false;
    if (!reply.answer())
      return llvm::createStringError(reply.problem());
    staged.figures = *reply.answer();
    staged.figureStep = place.step;
    auto own = std::ranges::find(staged.figures, page.figure, &Figure::kind);
    if (own == staged.figures.end())
      own = llvm::find_if(staged.figures, [&](const Figure &figure) {
        return llvm::StringRef(figure.title).contains(page.figure);
      });
    if (own != staged.figures.end()) {
      std::rotate(staged.figures.begin(), own, own + 1);
      return true;
    }
    for (const Figure &figure : staged.figures)
      others.insert(figure.kind);
  }
  return makeError("step {0} has no figure '{1}'; it has {2}", place.step.text(), page.figure,
                   others.empty() ? "none" : llvm::join(others, ", "));
}

llvm::Expected<std::optional<StagedPage>> PageStager::ask(Run &run, const LessonPage &page) {
  if (!run.feed().done())
    return std::nullopt;
  // A sample that does not load may be the page's subject.
  if (std::optional<std::string> refusal = run.feed().refusal(); refusal && page.step != "input")
    return page.blame("pipeline", llvm::createStringError(*refusal));
  StagedPage staged;
  Selection &selection = staged.selection;
  if (llvm::Error error = stepOf(page, run.trace()).moveInto(selection.step))
    return page.blame("step", std::move(error));
  Run::Printed printed = run.irAt(selection.step);
  if (!printed.progress.done())
    return std::nullopt;
  if (!printed.ir) {
    // So may a pass that breaks.
    const std::vector<Step> &steps = run.trace().steps;
    if (page.select.empty() && selection.step.index < steps.size() &&
        steps[selection.step.index].broke())
      return staged;
    return page.blame("step", makeError("step {0} has no IR", selection.step.text()));
  }
  NamedStep named = names.at(run, selection.step);
  if (!named.settled)
    return std::nullopt;
  staged.ir = page.names ? named.text : printed.ir;

  if (!page.select.empty()) {
    selection.line = selectedLine(page, *printed.ir);
    if (!selection.line)
      selection.line = selectedLine(page, *named.text);
    if (!selection.line)
      return page.blame("select",
                        makeError("no {0}line of step {1} holds '{2}'", page.skip ? "further " : "",
                                  selection.step.text(), page.select));
  }
  selection.element = page.element;
  if (page.pane != "layout" || page.show == PageFrame::Ir || !page.race.empty())
    return staged;
  llvm::Expected<bool> settled = findFigures(run, page, staged);
  if (!settled)
    return page.blame("figure", settled.takeError());
  if (!*settled)
    return std::nullopt;
  for (const char *setting : {"set", "controls", "zoom", "click"})
    if (staged.figures.empty() && page.settingLines.contains(setting))
      return page.blame(setting, makeError("'{0}' needs a figure, and there is none", setting));
  return staged;
}

llvm::Expected<StagedPage> PageStager::await(Run &run, const LessonPage &page) {
  std::optional<StagedPage> staged;
  std::string problem;
  run.waitUntil([&] {
    problem = llvm::toString(ask(run, page).moveInto(staged));
    return staged || !problem.empty();
  });
  if (!staged)
    return llvm::createStringError(problem);
  return std::move(*staged);
}

} // namespace tilescope
