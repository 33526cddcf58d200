// The Outline pane: a function's ops by kind, each with its counts along the pipeline.
#include "app/gui/Extensions.h"
#include "app/gui/finding/Focus.h"
#include "app/gui/finding/LifetimeRow.h"
#include "app/gui/widgets/Background.h"
#include "app/gui/widgets/QuickPick.h"
#include "core/session/queries/Outline.h"
#include "core/text/Lexer.h"
#include "core/text/TextStructure.h"

namespace tilescope::gui {
namespace {

class OutlinePane {
public:
  void draw(App &app) {
    Run &run = *app.run();
    if (!run.feed().done()) {
      if (progressView({run.feed().activity()}) == ProgressChoice::Cancel)
        run.cancel();
      return;
    }
    follow(app);
    const std::vector<Lifetime> *inFocus = kindsInFocus(app);
    drawScope(app, inFocus != nullptr);
    const std::vector<Lifetime> *kinds = inFocus ? inFocus : countOps(run);
    if (!kinds)
      return spinner();
    if (kinds->empty())
      emptyState("No ops here", "No step has an op in it.");
    else
      drawKinds(app, *kinds, inFocus != nullptr);
    selectWanted(app);
  }

private:
  /// Takes the function that the selection is in, and at first the longest.
  void follow(App &app) {
    std::shared_ptr<const Snapshot> ir = app.run()->irAt(app.selection().step).ir;
    if (!ir)
      return;
    if (std::exchange(text, ir) != ir)
      functions = functionLines(*ir);
    if (std::exchange(runId, app.run()->id()) != app.run()->id()) {
      auto length = [&](uint32_t line) { return int64_t{regionEnd(*ir, line)} - line; };
      function = functions.empty()
                     ? ""
                     : functionNameOn(ir->line(std::ranges::max(functions, {}, length)));
      wholeModule = false;
    }
    uint32_t line = app.selection().line;
    auto after = llvm::upper_bound(functions, line);
    if (std::exchange(followedLine, line) != line && after != functions.begin() &&
        regionEnd(*ir, after[-1]) >= line)
      function = functionNameOn(ir->line(after[-1]));
  }

  std::string scope() const { return wholeModule ? "" : function; }

  void pickFunction(App &app) {
    std::vector<Picker::Item> items{{"The whole module"}};
    for (uint32_t line : functions)
      items.push_back({functionNameOn(text->line(line)).str()});
    quickPick(app, "Outline of", items, [this, items](size_t at) {
      wholeModule = at == 0;
      function = wholeModule ? function : items[at].title;
    });
  }

  void drawScope(App &app, bool focused) {
    std::string title = focused           ? "The ops in focus"
                        : scope().empty() ? "The whole module"
                                          : scope().substr(0, 28);
    if (button(title, Look::Normal, !focused))
      pickFunction(app);
    probe("outline of", title);
    tooltip(focused ? "Ctrl+K ends the focus" : "Choose a function");
    alignRight(buttonWidth("All steps") + buttonWidth("This step"));
    segmented({"All steps", "This step"}, onlyHere);
  }

  const std::vector<Lifetime> *countOps(Run &run) {
    return counted.get({scope(), tracedTexts(run.trace())}, [](auto &key, auto &cancelled) {
      return outlineOf(key.second, key.first, cancelled);
    });
  }

  void drawKinds(App &app, llvm::ArrayRef<Lifetime> all, bool focused) {
    uint32_t selected = app.selection().step.index;
    std::vector<const Lifetime *> kinds;
    for (const Lifetime &kind : all)
      if (!onlyHere || kind.countAt(selected))
        kinds.push_back(&kind);
    if (onlyHere)
      std::ranges::stable_sort(kinds, std::greater(),
                               [&](const Lifetime *kind) { return kind->countAt(selected); });
    llvm::StringRef selectedKind = text ? opNameOn(text->line(app.selection().line)) : "";
    drawLifetimeHeader(app, formatText("{0} kinds of op", kinds.size()));
    drawRows("kinds", kinds.size(), lifetimeRowHeight(), 0, [&](size_t index) {
      const Lifetime &kind = *kinds[index];
      std::optional<uint32_t> step =
          drawLifetimeRow(app, "kind " + kind.name, kind, theme().op, kind.name == selectedKind);
      if (step && focused) {
        selectNextInFocus(app, *step, kind.name);
      } else if (step) {
        wanted = {kind.name, app.selection().step == StepRef{*step} ? app.selection().line : 0};
        app.stepTo({*step});
      }
    });
  }

  /// Selects the op that a click asked for, once its step's text has come.
  void selectWanted(App &app) {
    std::shared_ptr<const Snapshot> ir = app.run()->irAt(app.selection().step).ir;
    if (!wanted || !ir)
      return;
    std::vector<uint32_t> lines;
    forEachOp(ir->text(), scope(), [&](llvm::StringRef name, uint32_t line) {
      if (name == wanted->name)
        lines.push_back(line);
    });
    auto next = llvm::upper_bound(lines, std::exchange(wanted, std::nullopt)->afterLine);
    if (!lines.empty())
      app.select(app.selection().step, next == lines.end() ? lines.front() : *next);
  }

  struct Wanted {
    std::string name;
    uint32_t afterLine = 0;
  };
  std::optional<Wanted> wanted;
  uint64_t runId = 0;
  std::shared_ptr<const Snapshot> text;
  std::vector<uint32_t> functions;
  std::string function;
  uint32_t followedLine = 0;
  bool wholeModule = false;
  int onlyHere = 0;
  Background<std::pair<std::string, StepTexts>, std::vector<Lifetime>> counted;
};

Registered<Pane> pane({.id = "outline",
                       .title = "Outline",
                       .order = 71,
                       .draw = [](App &app) { app.state<OutlinePane>().draw(app); },
                       .help = "A function's ops by kind, counted along the pipeline."});

Commands commands{{.id = "go.outline",
                   .menu = "Go",
                   .title = "Outline",
                   .shortcuts = "Ctrl+Shift+L",
                   .run = [](App &app) { app.pane = "outline"; },
                   .order = 411}};

} // namespace
} // namespace tilescope::gui
