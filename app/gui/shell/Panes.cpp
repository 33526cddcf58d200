#include "app/gui/shell/Panes.h"

#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/shell/Commands.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/widgets/Icons.h"
#include "core/protocol/StoredJson.h"
#include "core/session/queries/Keeping.h"

#include <cmath>

namespace tilescope::gui {
namespace {

std::vector<const Pane *> visiblePanes(App &app) {
  std::vector<const Pane *> panes;
  for (const Pane &pane : allPanes())
    if (!pane.visible || pane.visible(app))
      panes.push_back(&pane);
  return panes;
}

/// A pane is never in both places, so the two change places.
void choosePane(App &app, Part part, const std::string &id) {
  auto &arrangement = app.state<Arrangement>();
  bool isFirst = part != Part::SecondPane;
  std::string &own = isFirst ? app.pane : arrangement.second;
  std::string &other = isFirst ? arrangement.second : app.pane;
  if (other == id)
    other = own;
  own = id;
  arrangement.first = app.pane;
}

float tabWidth(llvm::StringRef title) { return std::round(textWidth(title) + px(16)); }

/// Takes the tabs that have no room out of `tabs`, from the right. `front` stays.
std::vector<const Pane *> takeOverflow(std::vector<const Pane *> &tabs, const Pane *front,
                                       float room) {
  float needed = 0;
  for (const Pane *pane : tabs)
    needed += tabWidth(pane->title);
  if (needed > room)
    needed += iconWidth();
  std::vector<const Pane *> hidden;
  for (size_t index = tabs.size(); index-- > 0 && needed > room;)
    if (tabs[index] != front) {
      needed -= tabWidth(tabs[index]->title);
      hidden.insert(hidden.begin(), tabs[index]);
      tabs.erase(tabs.begin() + index);
    }
  return hidden;
}

std::string probeName(Part part, llvm::StringRef name) {
  return (part == Part::SecondPane ? "second " : "") + name.str();
}

void drawTab(App &app, Part part, const Pane &pane, bool inFront) {
  ImVec2 size(tabWidth(pane.title), ImGui::GetFrameHeight());
  if (blankButton(probeName(part, pane.title), size, 0, theme().hovered))
    app.later([&app, part, id = pane.id] { choosePane(app, part, id); });
  probe(probeName(part, "tab " + pane.id), pane.title);
  tooltip(pane.help);
  ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
  paintText(min + ImVec2(px(8), (size.y - fontSize(Font::Text)) / 2), pane.title,
            inFront ? theme().text : theme().muted);
  if (inFront)
    ImGui::GetWindowDrawList()->AddRectFilled({min.x + px(6), max.y + px(3)},
                                              {max.x - px(6), max.y + px(5)}, theme().accent);
  ImGui::SameLine(0, 0);
}

void drawOverflow(App &app, Part part, llvm::ArrayRef<const Pane *> hidden) {
  if (!iconMenu(probeName(part, "more tabs"), Icon::More, "More tabs"))
    return;
  for (const Pane *pane : hidden) {
    if (menuEntry(pane->title, false))
      app.later([&app, part, id = pane->id] { choosePane(app, part, id); });
    probe(probeName(part, "tab " + pane->id), pane->title);
    ImGui::SameLine(px(100));
    label(llvm::StringRef(pane->help).rtrim('.'), theme().faint, Font::Small);
  }
  ImGui::EndPopup();
}

void drawSplitButton(App &app, Part part) {
  if (part == Part::SecondPane) {
    if (iconButton("close second pane", Icon::Close, "Close this pane"))
      app.execute("view.onePane");
  } else if (iconMenu("arrange panes", Icon::Split, "Show two tabs at once")) {
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(10, 9));
    for (const char *id : {"view.sideBySide", "view.stacked", "view.onePane"})
      drawMenuItem(app, *findCommand(id));
    ImGui::PopStyleVar();
    ImGui::EndPopup();
  }
}

/// Without the timeline in sight, the strip says which step is selected.
std::string stepInStrip(App &app, Part part) {
  const auto &arrangement = app.state<Arrangement>();
  if (!arrangement.filling || (arrangement.bothFill && part == Part::SecondPane))
    return "";
  const StepRef &step = app.selection().step;
  const std::vector<Step> &steps = app.run()->trace().steps;
  return formatText("Step {0}  {1}", step.text(),
                    step.index < steps.size() ? steps[step.index].name.substr(0, 32) : "");
}

void drawTabs(App &app, Part part, const Pane &front) {
  ImVec2 corner = ImGui::GetWindowPos();
  float buttonsAt = ImGui::GetWindowWidth() - 2 * iconWidth() - px(5);
  std::vector<const Pane *> tabs = visiblePanes(app);
  std::string step = stepInStrip(app, part);
  float stepAt = buttonsAt - (step.empty() ? 0 : textWidth(step, Font::Small) + px(12));
  std::vector<const Pane *> hidden = takeOverflow(tabs, &front, stepAt - px(8));
  ImGui::SetCursorPos(px(6, 5));
  for (const Pane *pane : tabs)
    drawTab(app, part, *pane, pane == &front);
  if (!hidden.empty())
    drawOverflow(app, part, hidden);
  if (!step.empty()) {
    paintText(corner + ImVec2(stepAt, px(11)), step, theme().muted, Font::Small);
    probe("step in strip", step);
  }
  ImGui::SetCursorPos({buttonsAt, px(5)});
  drawSplitButton(app, part);
  ImGui::SetCursorPos({buttonsAt + iconWidth(), px(5)});
  drawFillButton(app, part);
  float line = corner.y + ImGui::GetFrameHeight() + px(10);
  ImGui::GetWindowDrawList()->AddLine({corner.x, line}, {corner.x + ImGui::GetWindowWidth(), line},
                                      theme().border);
  ImGui::SetCursorScreenPos({corner.x, std::round(line + px(1))});
}

Part paneInUse(App &app) {
  bool inSecond = app.state<Keyboard>().part == Part::SecondPane && shownPanes(app)[1];
  return inSecond ? Part::SecondPane : Part::Pane;
}

/// The pane that is `by` tabs on from that of `part`, passing over the other place's.
const Pane *neighbour(App &app, Part part, int by) {
  auto [own, other] = shownPanes(app);
  if (part == Part::SecondPane)
    std::swap(own, other);
  std::vector<const Pane *> panes = visiblePanes(app);
  llvm::erase(panes, other);
  size_t at = llvm::find(panes, own) - panes.begin();
  return panes[(at + panes.size() + by) % panes.size()];
}

void turnPane(App &app, int by) {
  choosePane(app, paneInUse(app), neighbour(app, paneInUse(app), by)->id);
}

void split(App &app, bool stacked) {
  const Pane *second = shownPanes(app)[1];
  if (second && app.state<Arrangement>().stacked == stacked)
    return app.execute("view.onePane");
  showSecond(app, (second ? second : neighbour(app, Part::Pane, 1))->id, stacked);
}

void closeSecond(App &app) {
  auto &arrangement = app.state<Arrangement>();
  arrangement.second.clear();
  if (arrangement.filling == Part::SecondPane)
    arrangement.filling.reset();
}

void toggleFilling(App &app, Part part, bool both) {
  auto &arrangement = app.state<Arrangement>();
  bool leaves = arrangement.filling && (!both || arrangement.bothFill);
  arrangement.filling = leaves ? std::nullopt : std::optional(part);
  arrangement.bothFill = both;
}

/// The timeline gains nothing from room, and its keys go on working while a pane has the window.
void fillWithPartInUse(App &app) {
  Part part = app.state<Keyboard>().part;
  toggleFilling(app, part == Part::Timeline ? Part::Pane : part, false);
}

struct SavedPanes {
  std::string first, second;
  bool stacked = false;
  double share = 0.5;
  TILESCOPE_FIELDS(first, second, stacked, share)
};

llvm::json::Value savePanes(App &app) {
  const auto &arrangement = app.state<Arrangement>();
  return toJson(SavedPanes{app.pane, arrangement.second, arrangement.stacked, arrangement.share});
}

void restorePanes(App &app, const llvm::json::Value &json) {
  auto saved = fromStored<SavedPanes>(json);
  app.pane = saved.first;
  app.state<Arrangement>() = {.second = saved.second == saved.first ? "" : saved.second,
                              .stacked = saved.stacked,
                              .share = saved.share,
                              .first = saved.first};
}

Registered<Kept>
    kept({.key = panesKey, .save = savePanes, .restore = restorePanes, .perRun = false});

template <bool Stacked>
bool hasTwo(App &app) {
  return shownPanes(app)[1] && app.state<Arrangement>().stacked == Stacked;
}

Commands commands{{.id = "view.nextPane",
                   .menu = "View",
                   .title = "Next tab",
                   .shortcuts = "Ctrl+Tab",
                   .run = [](App &app) { turnPane(app, 1); },
                   .order = 200},
                  {.id = "view.previousPane",
                   .menu = "View",
                   .title = "Previous tab",
                   .shortcuts = "Ctrl+Shift+Tab",
                   .run = [](App &app) { turnPane(app, -1); },
                   .order = 201},
                  {.id = "view.fill",
                   .menu = "View",
                   .title = "Fill the window with this pane",
                   .shortcuts = "F4",
                   .run = fillWithPartInUse,
                   .checked = [](App &app) { return app.state<Arrangement>().filling.has_value(); },
                   .order = 300},
                  {.id = "view.fillBoth",
                   .menu = "View",
                   .title = "Fill the window with both tabs",
                   .shortcuts = "Shift+F4",
                   .run = [](App &app) { toggleFilling(app, Part::Pane, true); },
                   .enabled = [](App &app) { return app.run() && shownPanes(app)[1]; },
                   .order = 301},
                  {.id = "view.sideBySide",
                   .menu = "View",
                   .title = "Two tabs side by side",
                   .shortcuts = "Ctrl+\\",
                   .run = [](App &app) { split(app, false); },
                   .checked = hasTwo<false>,
                   .order = 310},
                  {.id = "view.stacked",
                   .menu = "View",
                   .title = "Two tabs, one above the other",
                   .shortcuts = "Ctrl+Shift+\\",
                   .run = [](App &app) { split(app, true); },
                   .checked = hasTwo<true>,
                   .order = 311},
                  {.id = "view.onePane",
                   .menu = "View",
                   .title = "One tab",
                   .run = closeSecond,
                   .checked = [](App &app) { return !shownPanes(app)[1]; },
                   .order = 312}};

} // namespace

const std::vector<Pane> &allPanes() {
  std::vector<Pane> &panes = Registered<Pane>::all();
  if (!std::ranges::is_sorted(panes, {}, &Pane::order))
    std::ranges::sort(panes, {}, &Pane::order);
  return panes;
}

std::array<const Pane *, 2> shownPanes(App &app) {
  std::vector<const Pane *> panes = visiblePanes(app);
  auto named = [&](const std::string &id) {
    auto found = std::ranges::find(panes, id, &Pane::id);
    return found == panes.end() ? nullptr : *found;
  };
  const Pane *first = named(app.pane), *second = named(app.state<Arrangement>().second);
  if (!first)
    first = panes.front();
  return {first, second == first ? nullptr : second};
}

void settlePanes(App &app) {
  auto &arrangement = app.state<Arrangement>();
  if (app.pane != arrangement.first) {
    bool isSecond = app.pane == arrangement.second;
    if (isSecond)
      app.pane = arrangement.first;
    arrangement.first = app.pane;
    if (arrangement.filling == Part::Pane || arrangement.filling == Part::SecondPane)
      arrangement.filling = isSecond ? Part::SecondPane : Part::Pane;
    else
      arrangement.filling.reset();
  }
  if (arrangement.filling == Part::SecondPane && !shownPanes(app)[1])
    arrangement.filling.reset();
}

void drawPane(App &app, Part part) {
  const Pane &front = *shownPanes(app)[part == Part::SecondPane];
  if (!isPresenting(app))
    drawTabs(app, part, front);
  probe(probeName(part, "pane"), front.id, ImGui::GetWindowPos(),
        ImGui::GetWindowPos() + ImGui::GetWindowSize());
  if (beginPadded(front.id.c_str(), {0, 0}))
    front.draw(app);
  ImGui::EndChild();
}

void showSecond(App &app, std::string id, bool stacked) {
  auto &arrangement = app.state<Arrangement>();
  arrangement.second = std::move(id);
  arrangement.stacked = stacked;
  arrangement.bothFill = arrangement.filling == Part::Pane;
  if (!arrangement.bothFill)
    arrangement.filling.reset();
}

void drawFillButton(App &app, Part part) {
  bool fills = app.state<Arrangement>().filling.has_value();
  if (iconButton(probeName(part, "fill"), fills ? Icon::Shrink : Icon::Fill,
                 fills ? "Bring the other parts back (F4)" : "Fill the window (F4)"))
    app.later([&app, part] { toggleFilling(app, part, false); });
}

std::vector<Command> paneCommands() {
  std::vector<Command> list;
  for (const Pane &pane : allPanes())
    list.push_back({.id = "tab." + pane.id,
                    .title = "Show the tab " + pane.title,
                    .run = [id = pane.id](App &app) { app.pane = id; },
                    .enabled = [visible = pane.visible](
                                   App &app) { return app.run() && (!visible || visible(app)); },
                    .order = 1000 + pane.order});
  return list;
}

} // namespace tilescope::gui
