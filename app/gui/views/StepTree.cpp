#include "app/gui/views/StepTree.h"

namespace tilescope::gui {

void StepTree::load(Run &run, uint32_t step) {
  Inside &inside = insides[step];
  if (inside.loaded)
    return;
  InsideRequest request{step};
  const Reply<InsideRequest::Answer> &reply = run.ask(request);
  inside.note = "Replaying the pass…";
  if (!reply.done())
    return;
  if (const InsideRequest::Answer *answer = reply.answer())
    inside = {answer->children, answer->cutShort};
  else
    inside.note = reply.problem();
  if (inside.children.empty() && inside.note.empty())
    inside.note = "No pattern fired in this pass";
  inside.loaded = stale = true;
}

void StepTree::update(Run &run, const StepRef &selected) {
  if (runId != run.id())
    *this = {};
  runId = run.id();
  size_t steps = run.trace().steps.size();
  stale |= std::exchange(stepCount, steps) != steps;
  if (std::exchange(lastSelected, selected) != selected)
    for (StepRef above{selected.index, selected.children}; !above.children.empty();) {
      above.children.pop_back();
      setOpen(above, true);
    }
  for (const StepRef &step : open)
    if (step.children.empty() && step.index < steps)
      load(run, step.index);
  if (std::exchange(stale, false))
    rebuild(steps);
}

void StepTree::rebuild(size_t steps) {
  visible.clear();
  for (uint32_t step = 0; step < steps; ++step) {
    visible.push_back({step});
    if (!isOpen({step}))
      continue;
    const Inside &inside = insides[step];
    size_t depthShown = 1;
    for (const Child &child : inside.children)
      if (child.path.size() <= depthShown) {
        visible.push_back({step, &child});
        depthShown =
            child.path.size() + (hasChildren(visible.back()) && isOpen({step, child.path}));
      }
    if (!inside.note.empty())
      visible.push_back({step, nullptr, true});
  }
}

size_t StepTree::rowOf(const StepRef &step) const {
  auto after = llvm::partition_point(visible, [&](const Row &row) {
    if (row.step != step.index)
      return row.step < step.index;
    return !row.isNote && (!row.child || row.child->path <= step.children);
  });
  return std::max<ptrdiff_t>(after - visible.begin(), 1) - 1;
}

const Child *StepTree::childAt(const StepRef &step) const {
  const Child *child = visible.empty() ? nullptr : visible[rowOf(step)].child;
  return child && child->path == step.children ? child : nullptr;
}

bool StepTree::isLoading(uint32_t step) const {
  return isOpen({step}) && (!insides.contains(step) || !insides.at(step).loaded);
}

bool StepTree::hasChildren(const Row &row) const {
  return row.child != &insides.at(row.step).children.back() &&
         row.child[1].path.size() > row.child->path.size();
}

bool StepTree::canOpen(const Trace &trace, const Row &row) const {
  if (row.child)
    return hasChildren(row);
  const Step &step = trace.steps[row.step];
  return !row.isNote && row.step > 0 && trace.program.has(Capability::Rewrites) &&
         (step.changed || step.broke() || (step.status == StepStatus::Ok && !step.ir));
}

void StepTree::setOpen(const StepRef &step, bool value) {
  stale |= value ? open.insert(step).second : open.erase(step);
}

StepTree &stepTree(App &app) {
  auto &tree = app.state<StepTree>();
  tree.update(*app.run(), app.selection().step);
  return tree;
}

} // namespace tilescope::gui
