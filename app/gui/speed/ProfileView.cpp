// The Profile view of the Speed pane: the time, what it went on, and the hot loop.
#include "app/gui/pictures/PictureView.h"
#include "app/gui/speed/SpeedState.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "app/gui/widgets/Widgets.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/numerics/ProfileText.h"
#include "core/numerics/TileCountsText.h"
#include "core/session/queries/Verdicts.h"
#include "viz/lesson/ProfilePicture.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

/// The finding whose cure is shown, in the profile that it is of.
struct OpenFinding {
  std::weak_ptr<const StepProfile> profile;
  size_t index = 0;
};

/// What a lesson shows in place of the lists.
struct LessonProfile {
  std::weak_ptr<const StepProfile> profile;
  PictureView view;
  bool hasPicture = false;
};

/// Returns whether the profile has such a picture.
bool drawForLesson(App &app, const std::shared_ptr<const StepProfile> &shown) {
  auto &lesson = app.state<LessonProfile>();
  if (std::exchange(lesson.profile, shown).lock() != shown) {
    std::unique_ptr<viz::Picture> picture = viz::profilePicture(shown->answer);
    lesson.hasPicture = picture != nullptr;
    if (picture)
      lesson.view.show(std::move(picture), "profile");
  }
  if (lesson.hasPicture)
    lesson.view.draw(app, "profile");
  return lesson.hasPicture;
}

void sectionTitle(llvm::StringRef title) {
  ImGui::Dummy({0, px(2)});
  label(title, 0, Font::Strong);
}

void drawSpeed(const ProfileRequest::Answer &answer) {
  const Profile &profile = answer.profile;
  if (!profile.seconds) {
    callout(capitalized(speedText(answer)) + ".", Tone::Neutral);
    probe("time", speedText(answer));
    return;
  }
  ImVec2 at = ImGui::GetCursorScreenPos();
  float width = ImGui::GetContentRegionAvail().x, height = fontSize(Font::Title);
  ImGui::Dummy({width, height});
  probe("time", speedText(answer));
  tooltip(formatText("The best call of @{0}, compiled for {1}. The shares are of {2} samples.",
                     answer.entry, profile.code.machine, profile.samples));
  float left = paintText(at, durationText(*profile.seconds), theme().text, Font::Title) + px(16);
  if (answer.gflops() <= 0)
    return;
  std::string rate = threeDigits(answer.gflops()) + " GFLOP/s";
  if (answer.peakGflops <= 0) {
    paintText(at + ImVec2(left, (height - fontSize(Font::Text)) / 2), rate, theme().muted);
    return;
  }
  double ofPeak = answer.gflops() / answer.peakGflops;
  paintText(at + ImVec2(left, 0),
            formatText("{0}, {1} of the peak of {2}", rate, percentText(ofPeak),
                       threeDigits(answer.peakGflops)),
            theme().muted, Font::Small, width - left);
  ImVec2 start = at + ImVec2(left, height - px(8)), room(width - left, px(6));
  ImDrawList &list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(start, start + room, theme().raised, px(3));
  list.AddRectFilled(start,
                     start + ImVec2(std::clamp<float>(ofPeak * room.x, px(3), room.x), room.y),
                     theme().accent, px(3));
}

/// A share with a bar behind it, a title, and the line. The printed line tells apart the many ops
/// that stem from one line of the file. Returns whether it was clicked.
bool shareRow(llvm::StringRef name, double share, llvm::StringRef title, const OpPlace &place,
              ImU32 color, bool selected, bool showsPrintedLine) {
  float height = fontSize(Font::Text) + px(6), column = px(46);
  bool clicked = listRow(name, selected, height);
  probe(name, formatText("{0} {1} {2}", percentText(share), title, linesText(place)));
  ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
  ImGui::GetWindowDrawList()->AddRectFilled(
      min, {min.x + std::max<float>(share * (max.x - min.x), px(3)), max.y}, faded(color, 0.2F),
      px(4));
  std::string figure = percentText(share);
  std::string line =
      place.line && !showsPrintedLine ? formatText("line {0}", place.line) : linesText(place);
  float lineWidth = textWidth(line, Font::Small) + px(6);
  paintText(min + ImVec2(column - px(8) - textWidth(figure, Font::Strong), px(3)), figure, color,
            Font::Strong);
  paintText(min + ImVec2(column, px(3)), title, theme().text, Font::Text,
            max.x - min.x - column - lineWidth - px(6));
  paintText({max.x - lineWidth, (min.y + max.y - fontSize(Font::Small)) / 2}, line, theme().muted,
            Font::Small);
  tooltip(formatText("{0}\n{1}, {2}", title, place.op, linesText(place)));
  return clicked;
}

void drawFindings(App &app, const std::shared_ptr<const StepProfile> &shown) {
  const Profile &profile = shown->answer.profile;
  auto &open = app.state<OpenFinding>();
  const SpeedFinding *first = profile.firstToMend();
  if (open.profile.lock() != shown)
    open = {shown, first ? size_t(first - profile.findings.data()) : 0};
  // Any other headline only repeats the first row.
  if (!first || llvm::any_of(profile.findings, std::mem_fn(&SpeedFinding::movesData)))
    paragraph(profile.headline(), first ? theme().text : theme().muted);
  probe("summary", profile.headline());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 3));
  for (auto [index, finding] : llvm::enumerate(profile.findings)) {
    if (shareRow(formatText("finding {0}", index), finding.share, finding.title, finding.place,
                 theme().warning, false, finding.movesData())) {
      open.index = index;
      goTo(app, finding.place);
    }
    if (index != open.index)
      continue;
    ImGui::Indent(px(10));
    paragraph(finding.message, theme().muted, Font::Small);
    callout(finding.cure, Tone::Good, Font::Small);
    probe("cure", finding.cure);
    ImGui::Unindent(px(10));
    ImGui::Dummy({0, px(2)});
  }
  ImGui::PopStyleVar();
}

/// Boxes in a row, each a figure over its noun.
void drawCounts(const LoopFacts &loop) {
  std::array<LoopCount, 6> counts = countsOf(loop);
  ImVec2 at = ImGui::GetCursorScreenPos();
  float width = ImGui::GetContentRegionAvail().x, gap = px(4);
  ImVec2 box((width + gap) / counts.size() - gap,
             fontSize(Font::Heading) + fontSize(Font::Small) + px(10));
  ImGui::Dummy({width, box.y});
  std::string all;
  for (auto [count, noun] : counts) {
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + box, theme().raised, px(6));
    bool spills = count && llvm::StringRef(noun).starts_with("spill");
    std::string figure = std::to_string(count);
    paintText(at + ImVec2((box.x - textWidth(figure, Font::Heading)) / 2, px(4)), figure,
              spills  ? theme().warning
              : count ? theme().text
                      : theme().faint,
              Font::Heading);
    paintText(at + ImVec2(std::max(0.F, box.x - textWidth(noun, Font::Small)) / 2,
                          px(5) + fontSize(Font::Heading)),
              noun, theme().muted, Font::Small, box.x);
    at.x += box.x + gap;
    all += formatText("{0} {1}; ", count, noun);
  }
  probe("loop counts", all);
}

void drawHotLoop(App &app, const Profile &profile) {
  const LoopFacts *loop = profile.hotLoop();
  if (!loop)
    return;
  sectionTitle(profile.samples ? "The hot loop" : "The loop that multiplies most");
  ImGui::SameLine();
  label(profile.samples ? percentText(loop->share) + " of the time; each iteration has" : "",
        theme().muted, Font::Small);
  alignRight(textWidth("Its code", Font::Small));
  if (link("Its code", Font::Small)) {
    goTo(app, loop->place);
    app.pane = "assembly";
  }
  drawCounts(*loop);
  std::string remarks = llvm::join(remarksOn(*loop, profile.code.machine), " ");
  paragraph(remarks, theme().muted, Font::Small);
  probe("loop remarks", remarks);
}

void drawOps(App &app, llvm::ArrayRef<OpShare> ops) {
  constexpr size_t mostOps = 8;
  constexpr double leastShare = 0.01;
  sectionTitle("Ops");
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 3));
  for (auto [index, op] : llvm::enumerate(ops.take_front(mostOps)))
    if (op.share >= leastShare &&
        shareRow(formatText("op {0}", index), op.share, op.place.op, op.place, theme().accent,
                 op.place.printedLine == app.selection().line, true))
      goTo(app, op.place);
  ImGui::PopStyleVar();
}

void drawTileCounts(App &app) {
  ProfileRequest request = selectedProfileRequest(app);
  const auto &reply = app.run()->ask(TileCountsRequest{request.step, request.settings});
  if (!reply.done())
    return spinner();
  if (!reply.answer() || !reply.answer()->counts.any())
    return;
  sectionTitle("Counts from the emulator");
  for (const CountLine &line : describe(*reply.answer())) {
    label(line.title);
    alignRight(textWidth(line.count, Font::Strong));
    label(line.count, 0, Font::Strong);
    probe(line.title, line.count);
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() - px(5));
    paragraph(line.detail, theme().muted, Font::Small);
  }
}

} // namespace

void drawProfile(App &app) {
  constexpr size_t fewVersions = 3;
  if (!app.state<SpeedState>().timed(app).profiling) {
    if (llvm::ArrayRef<Timing> versions = timedVersions(app); !versions.empty()) {
      sectionTitle("Timed before");
      drawVersionBars(versions.take_back(fewVersions), /*detailed=*/false);
    }
    if (emptyState("Where does the time go?",
                   "A profile runs the step and samples it. Each op gets its share, and the usual "
                   "causes of slowness are named with their cures.",
                   "Profile it"))
      app.execute("run.profile");
    return;
  }
  if (knownProfile(app)) {
    alignRight(buttonWidth("Again"));
    if (button("Again", Look::Quiet))
      app.execute("run.profile");
  }
  std::shared_ptr<const StepProfile> shown = profileOrProgress(app);
  if (!shown || (isPlaying(app) && drawForLesson(app, shown)))
    return;
  const Profile &profile = shown->answer.profile;
  drawSpeed(shown->answer);
  if (std::string caveat = plainLoopsText(profile); !caveat.empty()) {
    paragraph(caveat, theme().muted, Font::Small);
    probe("plain loops", caveat);
  }
  if (profile.samples)
    drawFindings(app, shown);
  if (shown->answer.emulated)
    drawTileCounts(app);
  drawHotLoop(app, profile);
  // A lesson's page does not depend on which pages came before.
  if (llvm::ArrayRef<Timing> versions = timedVersions(app);
      versions.size() > 1 && !isPlaying(app)) {
    sectionTitle("Versions, after the last step");
    drawVersionBars(versions.take_back(fewVersions), /*detailed=*/false);
  }
  if (profile.samples)
    drawOps(app, profile.ops);
  for (const std::string &note : shown->answer.notes)
    paragraph(capitalized(note) + ".", theme().muted, Font::Small);
}

} // namespace tilescope::gui
