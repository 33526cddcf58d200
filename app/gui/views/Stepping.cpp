// The commands that move between steps.
#include "app/gui/views/StepTree.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/QuickPick.h"

namespace tilescope::gui {
namespace {

/// Moves up to `count` rows, not counting unchanged steps if `changesOnly`.
void stepBy(App &app, int count, bool changesOnly = false) {
  StepTree &tree = stepTree(app);
  auto size = static_cast<int64_t>(tree.rows().size());
  int direction = count < 0 ? -1 : 1;
  for (int64_t at = tree.rowOf(app.selection().step) + direction; count && at >= 0 && at < size;
       at += direction) {
    const StepTree::Row &row = tree.rows()[at];
    const Step &step = app.run()->trace().steps[row.step];
    if (row.isNote || (changesOnly && row.step > 0 && !step.changed && !step.broke()))
      continue;
    app.stepTo(row.ref());
    count -= direction;
  }
}

void stepToEnd(App &app) {
  const std::vector<Step> &steps = app.run()->trace().steps;
  for (size_t index = steps.size(); index-- > 0;)
    if (steps[index].status != StepStatus::Skipped)
      return app.stepTo({static_cast<uint32_t>(index)});
}

/// The step whose first child is to be selected when its children have come.
struct Entering {
  std::optional<StepRef> step;
};

void stepInto(App &app) {
  StepTree &tree = stepTree(app);
  if (tree.rows().empty())
    return;
  const StepTree::Row &row = tree.rows()[tree.rowOf(app.selection().step)];
  if (!tree.canOpen(app.run()->trace(), row))
    return;
  tree.setOpen(row.ref(), true);
  app.state<Entering>().step = row.ref();
}

void finishEntering(App &app) {
  std::optional<StepRef> &entering = app.state<Entering>().step;
  if (!entering || !app.run())
    return;
  StepTree &tree = stepTree(app);
  if (entering == app.selection().step && tree.isLoading(entering->index))
    return;
  size_t next = tree.rowOf(*entering) + 1;
  if (entering == app.selection().step && next < tree.rows().size() && tree.rows()[next].child)
    app.stepTo(tree.rows()[next].ref());
  entering.reset();
}

void stepOut(App &app) {
  StepTree &tree = stepTree(app);
  StepRef step{app.selection().step.index, app.selection().step.children};
  if (!tree.isOpen(step) && !step.children.empty())
    step.children.pop_back();
  app.stepTo(step);
  tree.setOpen(step, false);
}

void pickStep(App &app, const char *title, std::function<void(StepRef)> picked) {
  std::vector<Picker::Item> items;
  for (auto [index, step] : llvm::enumerate(app.run()->trace().steps))
    items.push_back({formatText("{0}  {1}", index, step.name), "",
                     step.status != StepStatus::Ok ? statusName(step.status).str()
                     : index && !step.changed      ? "unchanged"
                                                   : formatText("{0} ops", step.ops)});
  quickPick(app, title, std::move(items),
            [picked = std::move(picked)](size_t at) { picked({static_cast<uint32_t>(at)}); });
}

/// The last run that was seen, and what had been selected by its first frame.
struct Arrival {
  uint64_t run = 0, selects = 0;
  /// Where the user was put, which is not a move of theirs.
  StepRef step;
  bool pending = false;
};

/// Takes a user who has not moved to the first step with IR, and in the end to the step that broke.
void arrive(App &app) {
  Run *run = app.run();
  auto &arrival = app.state<Arrival>();
  if (run && run->id() > arrival.run)
    arrival = {run->id(), app.selectCount(), {}, true};
  arrival.pending &=
      app.selection() == Selection{arrival.step} && app.selectCount() == arrival.selects;
  if (!run || !arrival.pending)
    return;
  arrival.pending = !run->feed().done();
  const std::vector<Step> &steps = run->trace().steps;
  auto wanted = arrival.pending ? steps.end() : std::ranges::find_if(steps, &Step::broke);
  if (wanted == steps.end())
    wanted = llvm::find_if(steps, [](const Step &step) { return step.ir != nullptr; });
  if (wanted != steps.end())
    app.stepTo(arrival.step = {static_cast<uint32_t>(wanted - steps.begin())});
}

Registered<Overlay> entering({finishEntering}), arriving({arrive});

Commands commands{{.id = "go.next",
                   .menu = "Go",
                   .title = "Next step",
                   .shortcuts = "F10 ] timeline:Down",
                   .run = [](App &app) { stepBy(app, 1); },
                   .order = 100},
                  {.id = "go.previous",
                   .menu = "Go",
                   .title = "Previous step",
                   .shortcuts = "Shift+F10 [ timeline:Up",
                   .run = [](App &app) { stepBy(app, -1); },
                   .order = 101},
                  {.id = "go.nextChanged",
                   .menu = "Go",
                   .title = "Next step that changes the IR",
                   .shortcuts = "Ctrl+Down",
                   .run = [](App &app) { stepBy(app, 1, true); },
                   .order = 110},
                  {.id = "go.previousChanged",
                   .menu = "Go",
                   .title = "Previous step that changes the IR",
                   .shortcuts = "Ctrl+Up",
                   .run = [](App &app) { stepBy(app, -1, true); },
                   .order = 111},
                  {.id = "go.forward",
                   .menu = "Go",
                   .title = "Twenty steps on",
                   .shortcuts = "timeline:PageDown",
                   .run = [](App &app) { stepBy(app, 20); },
                   .order = 115},
                  {.id = "go.back",
                   .menu = "Go",
                   .title = "Twenty steps back",
                   .shortcuts = "timeline:PageUp",
                   .run = [](App &app) { stepBy(app, -20); },
                   .order = 116},
                  {.id = "go.first",
                   .menu = "Go",
                   .title = "Input",
                   .shortcuts = "timeline:Home",
                   .run = [](App &app) { app.stepTo({}); },
                   .order = 120},
                  {.id = "go.last",
                   .menu = "Go",
                   .title = "Last step",
                   .shortcuts = "timeline:End",
                   .run = stepToEnd,
                   .order = 121},
                  {.id = "go.step",
                   .menu = "Go",
                   .title = "Go to step…",
                   .shortcuts = "Ctrl+G",
                   .run =
                       [](App &app) {
                         pickStep(app, "Go to step",
                                  [&app](StepRef step) { app.stepTo(std::move(step)); });
                       },
                   .order = 122},
                  {.id = "go.into",
                   .menu = "Go",
                   .title = "Step into the pass",
                   .shortcuts = "F11 timeline:Right",
                   .run = stepInto,
                   .order = 200},
                  {.id = "go.out",
                   .menu = "Go",
                   .title = "Step out",
                   .shortcuts = "Shift+F11 timeline:Left",
                   .run = stepOut,
                   .order = 201},
                  {.id = "view.against",
                   .menu = "View",
                   .title = "Compare with step…",
                   .shortcuts = "Ctrl+D",
                   .run =
                       [](App &app) {
                         pickStep(app, "Compare with",
                                  [&app](const StepRef &step) { app.selection().against = step; });
                       },
                   .order = 110},
                  {.id = "view.againstPrevious",
                   .menu = "View",
                   .title = "Compare with the step before",
                   .shortcuts = "Ctrl+Shift+D",
                   .run = [](App &app) { app.selection().against.reset(); },
                   .enabled = [](App &app) { return app.run() && app.selection().against; },
                   .order = 111}};

} // namespace
} // namespace tilescope::gui
