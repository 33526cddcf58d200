#include "core/session/queries/Follower.h"

#include "core/protocol/requests/LineageRequest.h"
#include "core/text/Lexer.h"
#include "core/text/TextStructure.h"

namespace tilescope {

static llvm::SmallVector<llvm::StringRef> valuesOn(llvm::StringRef line) {
  llvm::SmallVector<llvm::StringRef> values;
  for (const Token &token : lexLine(line.take_front(10000)))
    if (token.kind == TokenKind::Value)
      values.push_back(token.text);
  return values;
}

/// The same op has the value in the same position. Of another op, its result is meant.
static void carryValue(const Selection &from, llvm::StringRef fromLine, Selection &to,
                       llvm::StringRef toLine) {
  llvm::SmallVector<llvm::StringRef> was = valuesOn(fromLine), now = valuesOn(toLine);
  size_t position = llvm::find(was, from.value) - was.begin();
  bool sameOp = opNameOn(fromLine) == opNameOn(toLine) && was.size() == now.size();
  if (!sameOp || position == was.size())
    position = 0;
  to.value = from.value.empty() || now.empty() ? "" : now[position];
  to.element = sameOp ? from.element : std::vector<int64_t>();
}

void Follower::update(Run &run, Selection &selection, uint64_t choices) {
  bool chosen = std::exchange(lastChoices, choices) != choices ||
                std::tie(selection.line, selection.value, selection.element) !=
                    std::tie(last.line, last.value, last.element);
  bool newRun = std::exchange(lastRun, run.id()) != run.id();
  inherited |= newRun;
  if (chosen || selection.step != last.step) {
    displaced.reset();
    inherited = false;
  }
  if (chosen || newRun)
    sourceLine = 0;
  keepWithinRun(selection, run, newRun);
  if (inherited && run.feed().done())
    keepWithinSteps(selection, run);
  if (sourceLine)
    findSourceLine(run, selection);
  Place here{run.id(), selection, run.irAt(selection.step).ir};
  if (chosen) {
    selection.guessed = here.selection.guessed = false;
    anchor = shown = here;
    wantsDiff = wantsLineage = false;
  } else if (newRun || selection.step != last.step) {
    wantsDiff = wantsLineage = anchor.selection.line != 0;
    selection = {selection.step, selection.against};
  }
  if (here.text && !displaced) {
    if (!anchor.text && anchor.selection.step == selection.step)
      anchor.text = shown.text = here.text;
    follow(run, here, selection);
  }
  last = selection;
}

void Follower::selectSourceLine(Run &run, Selection &selection, uint32_t line,
                                const StepRef &step) {
  selection.step = step;
  sourceLine = line;
  findSourceLine(run, selection);
}

/// An op has its line from its location, which may lead out of the input.
static uint32_t opCitedAs(const SourceLinks &links, uint32_t line) {
  for (uint32_t file = links.files.size(); file-- > 0;)
    if (uint32_t printed = mainOpFrom(links, file, line))
      return printed;
  return 0;
}

void Follower::findSourceLine(Run &run, Selection &selection) {
  NamedStep input = names.at(run, {});
  if (!input.settled)
    return;
  uint32_t line = std::exchange(sourceLine, 0);
  if (!input.plain || !line)
    return;
  uint32_t printed =
      input.links->links.empty()
          ? printedLineOf(Snapshot(run.trace().program.source.bytes), line, *input.plain)
          : opCitedAs(*input.links, line);
  if (!printed)
    return;
  anchor = shown = {run.id(), {.line = printed}, input.plain};
  wantsDiff = wantsLineage = true;
  last = selection = {selection.step, selection.against};
}

/// A reload that breaks the file takes steps away. The one that mends it brings the user back.
void Follower::keepWithinRun(Selection &selection, const Run &run, bool newRun) {
  if (newRun && displaced)
    selection.step = *std::exchange(displaced, std::nullopt);
  size_t steps = std::max<size_t>(run.trace().steps.size(), 1);
  bool stepsKnown =
      run.feed().done() || (run.feed().ready() && run.trace().program.has(Capability::Passes));
  if (!stepsKnown)
    return;
  if (selection.against && selection.against->index >= steps)
    selection.against.reset();
  if (selection.step.index < steps)
    return;
  if (run.feed().refusal())
    displaced = selection.step;
  selection.step = {static_cast<uint32_t>(steps - 1)};
}

/// The last of the step's children up to `step`, or the step itself.
static StepRef nearestChild(llvm::ArrayRef<Child> children, const StepRef &step) {
  StepRef nearest{step.index};
  for (const Child &child : children)
    if (child.path <= step.children)
      nearest.children = child.path;
  return nearest.children == step.children ? step : nearest;
}

/// A step that is listed may no longer be reached, or may have fewer children.
void Follower::keepWithinSteps(Selection &selection, Run &run) {
  const Trace &trace = run.trace();
  if (selection.against && !selection.against->children.empty())
    selection.against.reset();
  if (trace.program.has(Capability::Passes) && selection.step.index < trace.steps.size() &&
      trace.steps[selection.step.index].status == StepStatus::Skipped) {
    displaced = selection.step;
    while (selection.step.index > 0 &&
           trace.steps[selection.step.index].status == StepStatus::Skipped)
      selection.step = {selection.step.index - 1};
  }
  if (!selection.step.children.empty()) {
    const auto &reply = run.ask(InsideRequest{selection.step.index});
    if (!reply.done())
      return;
    selection.step = nearestChild(reply.answer() ? llvm::ArrayRef(reply.answer()->children)
                                                 : llvm::ArrayRef<Child>(),
                                  selection.step);
  }
  inherited = false;
}

void Follower::follow(Run &run, Place &here, Selection &selection) {
  auto land = [&](const Place &from, uint32_t line) {
    selection.line = line;
    llvm::StringRef fromLine = from.text ? from.text->line(from.selection.line) : "";
    carryValue(from.selection, fromLine, selection, here.text->line(line));
    here.selection = selection;
    shown = here;
    wantsDiff = false;
  };
  bool sameRun = anchor.run == run.id();
  if ((wantsDiff || wantsLineage) && here.text == anchor.text) {
    land(anchor, anchor.selection.line);
    wantsLineage = false;
  }
  bool wholeSteps = selection.step.children.empty() && anchor.selection.step.children.empty();
  wantsLineage &= sameRun && wholeSteps;
  if (wantsLineage && run.feed().done())
    if (uint32_t line = lineByLineage(run, selection))
      land(anchor, line);
  if (wantsDiff && shown.text)
    if (uint32_t line = lineByDiff(here)) {
      land(Place(shown), line);
      if (!sameRun)
        anchor = shown;
    }
}

uint32_t Follower::lineByLineage(Run &run, Selection &selection) {
  uint32_t step = selection.step.index;
  const auto &reply = run.ask(LineageRequest{anchor.selection.step.index, anchor.selection.line,
                                             run.trace().lastGoodStep()});
  wantsLineage = !reply.done();
  const LineageRequest::Answer *steps = reply.answer();
  if (!steps || step >= steps->size())
    return 0;
  // Where the op is gone, the diff offers what stands in its place.
  const std::vector<Relative> &relatives = (*steps)[step];
  selection.guessed = relatives.empty() || relatives.front().guess;
  return relatives.empty() ? 0 : relatives.front().printedLine;
}

uint32_t Follower::lineByDiff(const Place &here) const {
  // The earlier step is always the first, so that this is the diff which is on screen.
  if (shown.selection.step <= here.selection.step)
    return counterpart(shown.text, here.text, DiffSide::Before, shown.selection.line);
  return counterpart(here.text, shown.text, DiffSide::After, shown.selection.line);
}

} // namespace tilescope
