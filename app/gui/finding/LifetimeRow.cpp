#include "app/gui/finding/LifetimeRow.h"

#include "app/gui/widgets/Picker.h"
#include "core/session/queries/Search.h"

#include <cmath>

namespace tilescope::gui {
namespace {

/// From the left: the name, the count in the selected step, the bars, and the first and last step.
struct Columns {
  Columns(float left, float right, size_t steps)
      : name(left + px(8)), end(right - px(8)), barsEnd(end - px(52)),
        bars(barsEnd - std::min((right - left) * 0.33F, px(24) * steps)), countEnd(bars - px(10)),
        perStep((barsEnd - bars) / std::max<size_t>(steps, 1)) {}

  float at(uint32_t step) const { return bars + step * perStep; }

  float name, end, barsEnd, bars, countEnd, perStep;
};

void paintRight(ImVec2 end, llvm::StringRef text, ImU32 color) {
  paintText({end.x - textWidth(text, Font::Small), end.y - fontSize(Font::Small) / 2}, text, color,
            Font::Small);
}

void paintBars(const Columns &columns, const Lifetime &lifetime, uint32_t selected, float top,
               float bottom) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  float width = std::max(columns.perStep - (columns.perStep > px(3) ? 1 : 0), 1.F);
  list.AddRectFilled({columns.at(selected), top}, {columns.at(selected) + width, bottom},
                     faded(theme().text, 0.09F));
  float base = bottom - px(4), tallest = base - top - px(4);
  list.AddRectFilled({columns.bars, base}, {columns.barsEnd, base + 1}, theme().border);
  uint32_t most = std::ranges::max(lifetime.counts, {}, &Lifetime::Count::count).count;
  float reached = 0;
  for (auto [step, count] : lifetime.counts) {
    float x = columns.at(step);
    if (x < reached && step != selected)
      continue;
    reached = x + 1;
    float height = std::max(px(2), tallest * count / most);
    list.AddRectFilled({x, base - height}, {x + width, base},
                       faded(theme().accent, step == selected ? 1 : 0.55F));
  }
}

uint32_t nearestStepWith(const Lifetime &lifetime, uint32_t step) {
  auto distance = [&](Lifetime::Count each) { return std::abs(int64_t{each.step} - step); };
  return std::ranges::min(lifetime.counts, {}, distance).step;
}

} // namespace

float lifetimeRowHeight() { return std::round(px(24)); }

void drawLifetimeHeader(App &app, llvm::StringRef title) {
  size_t steps = app.run()->trace().steps.size();
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, fontSize(Font::Small)});
  ImVec2 min = ImGui::GetItemRectMin();
  float middle = min.y + fontSize(Font::Small) / 2;
  Columns columns(min.x, ImGui::GetItemRectMax().x - ImGui::GetStyle().ScrollbarSize, steps);
  paintText({columns.name, min.y}, title, theme().faint, Font::Small);
  paintRight({columns.countEnd, middle}, "here", theme().faint);
  if (columns.barsEnd - columns.bars > px(70)) {
    paintText({columns.bars, min.y}, "step 0", theme().faint, Font::Small);
    paintRight({columns.barsEnd, middle}, std::to_string(steps - 1), theme().faint);
  }
  paintRight({columns.end, middle}, "lives", theme().faint);
}

std::optional<uint32_t> drawLifetimeRow(App &app, const std::string &id, const Lifetime &lifetime,
                                        ImU32 color, bool chosen) {
  const Trace &trace = app.run()->trace();
  uint32_t selected = app.selection().step.index, here = lifetime.countAt(selected);
  bool pressed = listRow(id, chosen, lifetimeRowHeight());
  ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
  Columns columns(min.x, max.x, trace.steps.size());
  float middle = (min.y + max.y) / 2;
  std::string count = here ? std::to_string(here) : "";
  std::string life = lifetime.firstStep() == lifetime.lastStep()
                         ? std::to_string(lifetime.firstStep())
                         : formatText("{0}–{1}", lifetime.firstStep(), lifetime.lastStep());
  paintText({columns.name, middle - fontSize(Font::Code) / 2}, lifetime.name,
            here ? color : faded(color, 0.55F), Font::Code,
            columns.countEnd - columns.name - textWidth(count, Font::Small) - px(8));
  paintRight({columns.countEnd, middle}, count, theme().text);
  paintBars(columns, lifetime, selected, min.y, max.y);
  paintRight({columns.end, middle}, life, theme().muted);
  probe(id, formatText("{0} here, in steps {1}", here, life));
  probe(id + " bars", "", {columns.bars, min.y}, {columns.barsEnd, max.y});

  float pointer = ImGui::GetMousePos().x;
  bool onBars = ImGui::IsItemHovered() && pointer >= columns.bars && pointer < columns.barsEnd;
  uint32_t step =
      onBars ? std::min<size_t>((pointer - columns.bars) / columns.perStep, trace.steps.size() - 1)
             : selected;
  if (onBars)
    tooltip(
        formatText("Step {0} ({1}) has {2}", step, trace.steps[step].name, lifetime.countAt(step)));
  else if (ImGui::IsItemHovered())
    tooltip(lifetime.name.substr(0, 300) + "\n" + describeLifetime(lifetime, trace));
  return pressed ? std::optional(nearestStepWith(lifetime, step)) : std::nullopt;
}

void drawRows(const char *id, size_t count, float rowHeight, float height,
              llvm::function_ref<void(size_t)> drawRow, std::optional<size_t> reveal) {
  ImGui::PushStyleColor(ImGuiCol_ScrollbarBg, 0);
  bool scrolls = count * rowHeight > (height > 0 ? height : ImGui::GetContentRegionAvail().y);
  // Rows are as wide with a scroll bar as without, so that they stay below their titles.
  ImGui::BeginChild(id, {scrolls ? 0 : -ImGui::GetStyle().ScrollbarSize, height}, false,
                    ImGuiWindowFlags_NoNav);
  ImGui::PopStyleColor();
  if (reveal)
    scrollToRow(*reveal, rowHeight);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  ImGuiListClipper clipper;
  clipper.Begin(count, rowHeight);
  while (clipper.Step())
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index)
      drawRow(index);
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

} // namespace tilescope::gui
