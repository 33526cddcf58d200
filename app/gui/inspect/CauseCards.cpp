#include "app/gui/inspect/CauseCards.h"

#include "app/gui/widgets/Widgets.h"
#include "app/gui/widgets/Wrapping.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

struct CardState {
  std::string openHeadline;
  size_t listed = 6;
};

float padding() { return px(12); }
float roomInCard() { return std::max(px(40), ImGui::GetContentRegionAvail().x - padding()); }

void wrapped(llvm::StringRef text, ImU32 color, Font font = Font::Text) {
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + roomInCard());
  label(wrappedAtSpaces(text, font, roomInCard() - 1), color, font);
  ImGui::PopTextWrapPos();
}

std::string asSentence(std::string text) {
  // A name keeps its spelling.
  llvm::StringRef word = llvm::StringRef(text).split(' ').first;
  if (!word.empty() && llvm::all_of(word, llvm::isAlpha))
    text.front() = llvm::toUpper(text.front());
  return text + ".";
}

void rule() {
  ImVec2 at = ImGui::GetCursorScreenPos() + px(0, 2);
  ImGui::GetWindowDrawList()->AddLine(at, at + ImVec2(roomInCard(), 0), theme().border);
  ImGui::Dummy(px(0, 4));
}

void drawRequirement(const Requirement &each, size_t index) {
  label(each.met ? "✓" : "✗", each.met ? theme().good : theme().bad);
  ImGui::SameLine(0, 0);
  ImGui::SetCursorScreenPos({ImGui::GetItemRectMin().x + px(20), ImGui::GetItemRectMin().y});
  wrapped(each.actual, each.met ? theme().muted : 0);
  probe(formatText("requirement {0}", index), (each.met ? "met: " : "unmet: ") + each.actual);
  tooltip(each.met || each.fix.empty() ? asSentence(each.needed)
                                       : asSentence(each.needed) + " " + asSentence(each.fix));
}

void drawPlace(App &app, const PlacedOp &place, llvm::StringRef text) {
  if (!place.printedLine)
    label(text, theme().muted, Font::Small);
  else if (link(text, Font::Small))
    app.select({place.step}, place.printedLine);
}

void drawInvolved(App &app, const Involved &each, bool withExcerpt) {
  ImGui::PushID(&each);
  drawPlace(app, each.where, each.where.op.text());
  sameLineIfFits(textWidth(each.role, Font::Small) + padding());
  wrapped(each.role, theme().muted, Font::Small);
  if (withExcerpt && !each.excerpt.empty()) {
    paintText(ImGui::GetCursorScreenPos(), each.excerpt, theme().text, Font::Code, roomInCard());
    ImGui::Dummy({roomInCard(), fontSize(Font::Code)});
    tooltip(each.excerpt);
  }
  ImGui::PopID();
}

void drawDetails(App &app, const RootCause &cause) {
  if (!cause.fix.empty()) {
    label("Fix", theme().good, Font::Strong);
    ImGui::SameLine();
    wrapped(asSentence(cause.fix), 0);
    probe("why fix", cause.fix);
  }
  rule();
  for (auto [index, each] : llvm::enumerate(cause.checklist))
    drawRequirement(each, index);
  if (!cause.checklist.empty())
    rule();
  for (const Involved &each : cause.evidence)
    drawInvolved(app, each, cause.checklist.empty());
  if (cause.evidence.empty() && cause.subject.printedLine)
    drawPlace(app, cause.subject, "Show " + cause.subject.op.text());
}

void drawCard(App &app, const Trace &trace, const RootCause &cause, size_t index, bool open) {
  ImDrawList &list = *ImGui::GetWindowDrawList();
  ImVec2 corner = ImGui::GetCursorScreenPos();
  float width = ImGui::GetContentRegionAvail().x;
  list.ChannelsSplit(2);
  list.ChannelsSetCurrent(1);
  ImGui::PushID(static_cast<int>(index));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 5));
  ImGui::Dummy(px(0, 3));
  ImGui::Indent(padding());

  wrapped(cause.subject.op.text() + " " + cause.verdict, 0, Font::Strong);
  wrapped(asSentence(cause.reason), open ? 0 : theme().muted);
  if (open)
    drawDetails(app, cause);
  else if (link("Details", Font::Small))
    app.state<CardState>().openHeadline = cause.headline();
  std::string when = cause.step == app.selection().step.index
                         ? ""
                         : formatText("step {0} ({1})", cause.step, trace.steps[cause.step].name);
  if (cause.count > 1)
    when += formatText("{0}{1} such ops", when.empty() ? "" : ", ", cause.count);
  if (!when.empty()) {
    if (!open)
      sameLineIfFits(textWidth(when, Font::Small) + padding());
    label(when, theme().faint, Font::Small);
  }

  ImGui::Unindent(padding());
  ImGui::Dummy(px(0, 3));
  ImGui::PopStyleVar();
  ImGui::PopID();
  ImVec2 far(corner.x + width, ImGui::GetItemRectMax().y);
  ImU32 color = theme().color(cause.fatal ? Tone::Bad : Tone::Warning);
  list.ChannelsSetCurrent(0);
  list.AddRectFilled(corner, far, open ? faded(color, 0.08F) : faded(theme().raised, 0.6F), px(6));
  list.AddRect(corner, far, open ? faded(color, 0.4F) : theme().border, px(6));
  list.ChannelsMerge();
  probe(formatText("cause {0}", index), cause.headline(), corner, far);
  ImGui::Spacing();
}

} // namespace

void drawCauses(App &app, const Trace &trace, llvm::ArrayRef<const RootCause *> causes) {
  auto &state = app.state<CardState>();
  auto shown = causes.take_front(state.listed);
  const auto *open = llvm::find_if(
      shown, [&](const RootCause *cause) { return cause->headline() == state.openHeadline; });
  if (open == shown.end())
    open = shown.begin();
  for (auto [index, cause] : llvm::enumerate(shown))
    drawCard(app, trace, *cause, index, cause == *open);
  if (causes.size() > shown.size() &&
      link(formatText("{0} more causes", causes.size() - shown.size())))
    state.listed += 30;
}

} // namespace tilescope::gui
