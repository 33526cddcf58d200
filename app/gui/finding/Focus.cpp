#include "app/gui/finding/Focus.h"

#include "app/gui/Extensions.h"
#include "app/gui/widgets/Banner.h"
#include "app/gui/widgets/CodeView.h"
#include "core/protocol/StoredJson.h"
#include "core/session/queries/Focus.h"
#include "core/session/queries/Place.h"

#include <set>

namespace tilescope::gui {
namespace {

struct Focus {
  Place place;
  LineageRequest request;
  /// The lines that stay, and the two steps that they are of.
  std::shared_ptr<const LineFilter> lines;
  std::pair<uint32_t, uint32_t> linesOf;
  std::optional<std::vector<Lifetime>> kinds;
};

struct Focuses {
  std::map<uint64_t, Focus> byRun;
};

Focus *currentFocus(App &app) {
  std::map<uint64_t, Focus> &all = app.state<Focuses>().byRun;
  auto found = app.run() ? all.find(app.run()->id()) : all.end();
  return found == all.end() ? nullptr : &found->second;
}

void startFocus(App &app, uint32_t step, uint32_t line) {
  Run &run = *app.run();
  if (std::shared_ptr<const Snapshot> ir = run.irAt({step}).ir)
    app.state<Focuses>().byRun[run.id()] = {placeOf(run, {.step = {step}, .line = line}),
                                            focusRequest(run, step, *ir, line)};
}

void toggleFocus(App &app) {
  Run &run = *app.run();
  const Selection &selection = app.selection();
  if (currentFocus(app))
    app.state<Focuses>().byRun.erase(run.id());
  else if (!selection.line || !selection.step.children.empty())
    app.notify("Select an op of a whole step first");
  else
    startFocus(app, selection.step.index, selection.line);
}

/// The lines that stay for the selection, or null where lineage does not reach its steps.
std::shared_ptr<const LineFilter> linesFor(App &app, Focus &focus,
                                           const LineageRequest::Answer &lineage) {
  const StepRef &after = app.selection().step;
  StepRef before = app.selection().comparedStep().value_or(after);
  for (const StepRef &step : {before, after})
    if (!step.children.empty() || step.index >= lineage.size())
      return nullptr;
  auto linesAt = [&](uint32_t step) {
    return linesInFocus(*app.run()->trace().steps[step].ir, lineage[step]);
  };
  if (std::pair of(before.index, after.index);
      std::exchange(focus.linesOf, of) != of || !focus.lines)
    focus.lines = std::make_shared<LineFilter>(LineFilter{linesAt(of.first), linesAt(of.second)});
  return focus.lines;
}

/// The kinds of op that fit on the line. Each selects its next op.
void drawKinds(App &app, uint32_t step, const std::vector<Relative> &relatives) {
  if (relatives.empty())
    return label("Nothing of it is in this step.", theme().muted, Font::Small);
  for (auto [index, group] : llvm::enumerate(groupByName(relatives))) {
    std::string text = group.text();
    if (index > 0)
      ImGui::SameLine(0, px(12));
    if (index > 0 && ImGui::GetContentRegionAvail().x < textWidth(text, Font::Small) + px(16)) {
      if (link("…", Font::Small))
        app.execute("go.outline");
      return tooltip("Outline lists them all");
    }
    if (link(text, Font::Small))
      selectNextInFocus(app, step, group.first.op.name);
    probe("focus " + group.first.op.name, text);
  }
}

void drawBar(App &app, const Focus &focus, const Reply<LineageRequest::Answer> &reply, bool hides) {
  const LineageRequest::Answer *lineage = reply.answer();
  std::string title = "Focus";
  if (lineage && !(*lineage)[focus.request.step].empty())
    title += " on " + (*lineage)[focus.request.step].front().op.text();
  beginBanner("focus bar", 2, Tone::Accent);
  if (bannerTitle(title, "Show all", "Ctrl+K"))
    app.execute("view.focus");
  probe("focus", title);
  uint32_t step = app.selection().step.index;
  if (hides)
    drawKinds(app, step, (*lineage)[step]);
  else if (!reply.done())
    label("Following it through the passes…", theme().muted, Font::Small);
  else
    label(lineage ? "All is shown: ops are followed through whole, valid steps." : reply.problem(),
          theme().muted, Font::Small);
  endBanner();
}

llvm::json::Value saveFocus(App &app) {
  const Focus *focus = currentFocus(app);
  return focus ? toJson(focus->place) : nullptr;
}

void restoreFocus(App &app, const llvm::json::Value &json) {
  const Trace &trace = app.run()->trace();
  auto place = fromStored<Place>(json);
  std::optional<StepRef> step = locateStep(place, trace);
  if (step && trace.steps[step->index].ir)
    if (uint32_t line = locateLine(place, *trace.steps[step->index].ir))
      startFocus(app, step->index, line);
}

Registered<Kept> kept({.key = "focus", .save = saveFocus, .restore = restoreFocus});

Commands commands{{.id = "view.focus",
                   .menu = "View",
                   .title = "Focus on this op",
                   .shortcuts = "Ctrl+K",
                   .run = toggleFocus,
                   .enabled = [](App &app) { return app.run() && app.run()->feed().done(); },
                   .checked = [](App &app) { return currentFocus(app) != nullptr; },
                   .order = 130,
                   .inContextMenu = true}};

} // namespace

const std::vector<Lifetime> *kindsInFocus(App &app) {
  Focus *focus = currentFocus(app);
  const LineageRequest::Answer *lineage = focus ? app.run()->ask(focus->request).answer() : nullptr;
  if (!lineage)
    return nullptr;
  if (!focus->kinds)
    focus->kinds = outlineOf(*lineage);
  return &*focus->kinds;
}

void drawFocus(App &app, CodeView &code) {
  Focus *focus = currentFocus(app);
  code.filter = nullptr;
  if (!focus)
    return;
  const Reply<LineageRequest::Answer> &reply = app.run()->ask(focus->request);
  std::shared_ptr<const LineFilter> lines =
      reply.answer() ? linesFor(app, *focus, *reply.answer()) : nullptr;
  drawBar(app, *focus, reply, lines != nullptr);
  code.filter = lines;
}

void selectNextInFocus(App &app, uint32_t step, llvm::StringRef name) {
  const LineageRequest::Answer *lineage = app.run()->ask(currentFocus(app)->request).answer();
  std::set<uint32_t> lines;
  for (const Relative &relative : (*lineage)[step])
    if (relative.op.name == name)
      lines.insert(relative.printedLine);
  auto next = lines.upper_bound(app.selection().step == StepRef{step} ? app.selection().line : 0);
  if (!lines.empty())
    app.select({step}, next == lines.end() ? *lines.begin() : *next);
}

} // namespace tilescope::gui
