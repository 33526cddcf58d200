#include "app/gui/shell/Following.h"

#include "app/gui/widgets/Document.h"
#include "core/protocol/requests/LineageRequest.h"
#include "core/text/Lexer.h"
#include "core/text/TextStructure.h"

namespace tilescope::gui {
namespace {

/// A selection, with the text that its line is in.
struct Place {
  uint64_t run = 0;
  Selection selection;
  Document::Text text;

  llvm::StringRef line() const { return text ? text->line(selection.line) : ""; }
};

llvm::SmallVector<llvm::StringRef> valuesOn(llvm::StringRef line) {
  llvm::SmallVector<llvm::StringRef> values;
  for (const Token &token : lexLine(line.take_front(10000)))
    if (token.kind == TokenKind::Value)
      values.push_back(token.text);
  return values;
}

class Follower {
public:
  void update(App &app, Run &run) {
    Selection &selection = app.selection();
    bool chosen = std::exchange(selects, app.selectCount()) != app.selectCount() ||
                  std::tie(selection.line, selection.value, selection.element) !=
                      std::tie(last.line, last.value, last.element);
    bool newRun = std::exchange(lastRun, run.id()) != run.id();
    if (chosen || selection.step != last.step)
      displaced.reset();
    keepWithinRun(selection, run, newRun);
    Place here{run.id(), selection, run.irAt(selection.step).ir};
    if (chosen) {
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

  /// Follows from a place that is not on screen.
  void startFrom(Place place, Selection &selection) {
    anchor = shown = std::move(place);
    wantsDiff = wantsLineage = true;
    last = selection = {selection.step, selection.against};
  }

private:
  /// A reload that breaks the file takes steps away. The one that mends it brings the user back.
  void keepWithinRun(Selection &selection, const Run &run, bool newRun) {
    if (newRun && displaced)
      selection.step = *std::exchange(displaced, std::nullopt);
    size_t steps = std::max<size_t>(run.trace().steps.size(), 1);
    if (!run.feed().done() && !(run.feed().ready() && run.trace().program.has(Capability::Passes)))
      return;
    if (selection.against && selection.against->index >= steps)
      selection.against.reset();
    if (selection.step.index < steps)
      return;
    if (run.feed().refusal())
      displaced = selection.step;
    selection.step = {static_cast<uint32_t>(steps - 1)};
  }

  void follow(Run &run, Place &here, Selection &selection) {
    auto land = [&](const Place &from, uint32_t line) {
      selection.line = line;
      carryValue(from, here.text->line(line), selection);
      here.selection = selection;
      shown = here;
      wantsDiff = false;
    };
    bool sameRun = anchor.run == run.id();
    if ((wantsDiff || wantsLineage) && here.text == anchor.text) {
      land(anchor, anchor.selection.line);
      wantsLineage = false;
    }
    wantsLineage &= sameRun && run.trace().program.has(Capability::Lineage) &&
                    selection.step.children.empty() && anchor.selection.step.children.empty();
    if (wantsLineage && run.feed().done())
      if (uint32_t line = lineByLineage(run, selection.step.index))
        land(anchor, line);
    if (wantsDiff && shown.text)
      if (uint32_t line = lineByDiff(here)) {
        land(Place(shown), line);
        if (!sameRun)
          anchor = shown;
      }
  }

  /// 0 where the answer has not come, or names no op.
  uint32_t lineByLineage(Run &run, uint32_t step) {
    const auto &reply = run.ask(LineageRequest{anchor.selection.step.index, anchor.selection.line,
                                               run.trace().lastGoodStep()});
    wantsLineage = !reply.done();
    const LineageRequest::Answer *steps = reply.answer();
    return steps && step < steps->size() && !(*steps)[step].empty()
               ? (*steps)[step].front().printedLine
               : 0;
  }

  uint32_t lineByDiff(const Place &here) const {
    // This is the diff that the IR view has, in either direction.
    bool onward = shown.selection.step <= here.selection.step;
    std::shared_ptr<const Document> document =
        onward ? documentFor(shown.text, here.text) : documentFor(here.text, shown.text);
    return document ? document->texts().counterpart(onward ? DiffSide::Before : DiffSide::After,
                                                    shown.selection.line)
                    : 0;
  }

  /// The same op has the value in the same position. Of another op, its result is meant.
  static void carryValue(const Place &from, llvm::StringRef line, Selection &to) {
    llvm::SmallVector<llvm::StringRef> was = valuesOn(from.line()), now = valuesOn(line);
    size_t position = llvm::find(was, from.selection.value) - was.begin();
    bool sameOp = opNameOn(from.line()) == opNameOn(line) && was.size() == now.size();
    to.value = from.selection.value.empty() || now.empty() ? ""
               : sameOp && position < now.size()           ? now[position]
                                                           : now.front();
    to.element = sameOp ? from.selection.element : std::vector<int64_t>();
  }

  /// What the user chose, and where that was last seen.
  Place anchor, shown;
  Selection last;
  uint64_t lastRun = 0, selects = 0;
  bool wantsDiff = false, wantsLineage = false;
  std::optional<StepRef> displaced;
};

} // namespace

void followSelection(App &app, Run &run) { app.state<Follower>().update(app, run); }

void selectSourceLine(App &app, Run &run, uint32_t line, const StepRef &step) {
  app.stepTo(step);
  Document::Text input = run.irAt({}).ir;
  if (uint32_t printed =
          input ? printedLineOf(Snapshot(run.trace().program.source.bytes), line, *input) : 0)
    app.state<Follower>().startFrom({run.id(), {.line = printed}, input}, app.selection());
}

std::optional<StepRef> comparedStep(const Selection &selection) {
  if (selection.against)
    return selection.against == selection.step ? std::nullopt : selection.against;
  return selection.step == StepRef{} ? std::nullopt : std::optional(selection.step.before());
}

} // namespace tilescope::gui
