#include "app/gui/traffic/NestPlayer.h"

#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/widgets/Widgets.h"
#include "core/numerics/TileCountsText.h"

namespace tilescope::gui {

constexpr double secondsPerTurn = 1.0 / 8, shortestPlaySeconds = 6;

bool NestPlayer::isShowing() const {
  return hasFrame && ImGui::GetFrameCount() - lastDrawnFrame <= 1;
}

void NestPlayer::play(bool on) {
  playing = on;
  nextTurnAt = 0;
  if (on && hasFrame && turn == turns() - 1)
    showShot(shot, 0);
}

void NestPlayer::showShot(NestShot next, int64_t nextTurn) {
  shot = std::move(next);
  turn = std::clamp<int64_t>(nextTurn, 0, turns() - 1);
  skimming = isCurrent = false;
  redrawIn(0);
}

void NestPlayer::stepLoop(int64_t depth, int64_t by) {
  if (!hasFrame || depth < 0 || depth >= int64_t(shot.nest.size()))
    return;
  playing &= by == 0;
  int64_t from = depth == shot.depth ? turn : turnAtDepth(moment->frame, moment->shot, depth);
  showShot(shotOf(measured, shot.nest, shot.level, depth), from + by);
}

void NestPlayer::load(const Survey &survey, const StepTraffic &traffic, uint32_t level) {
  request = survey.requestFor(traffic.step);
  std::string next = encode(std::pair(survey.generation(), traffic.step));
  if (std::exchange(key, next) != next) {
    measured = traffic;
    nests = nestsOf(traffic);
    moment->loops = traffic.loops;
    hasFrame = false;
    if (!nests.empty())
      showShot(shotOf(traffic, nests.front(), level), 0);
  }
  if (std::exchange(shot.level, level) != level)
    isCurrent = false;
}

void NestPlayer::showTurn(const Survey &survey, const StepTraffic &traffic, NestShot next,
                          int64_t nextTurn) {
  load(survey, traffic, next.level);
  showShot(std::move(next), nextTurn);
}

void NestPlayer::chooseNest() {
  constexpr size_t mostOffered = 24;
  if (nests.size() < 2)
    return;
  ImGui::SameLine();
  size_t number = llvm::find(nests, shot.nest) - nests.begin() + 1;
  if (!dropDown("which nest", formatText("Nest {0} of {1}", number, nests.size())))
    return;
  for (const Nest &nest : llvm::ArrayRef(nests).take_front(mostOffered)) {
    ImGui::PushID(&nest);
    if (menuEntry(describe(nest, measured), nest == shot.nest)) {
      hasFrame = false;
      showShot(shotOf(measured, nest, shot.level), 0);
    }
    ImGui::PopID();
  }
  ImGui::EndPopup();
}

bool NestPlayer::takeFrame(Run &run, const Reels &reels) {
  if (isCurrent)
    return true;
  const NestFrame *frame = reels.find(run, turn, skimming).frame;
  if (!frame)
    return false;
  moment->shot = shot;
  moment->frame = *frame;
  if (!std::exchange(hasFrame, true))
    view.show(viz::nestPicture(moment), "nest");
  view.viewer()->set("turn", turn);
  return isCurrent = true;
}

void NestPlayer::advance(const Reels &reels) {
  int64_t stride = wholeRun ? reels.skimStride() : 1, frames = (turns() - 1) / stride + 1;
  double pause = std::clamp(shortestPlaySeconds / double(frames), secondsPerTurn, 0.8);
  if (nextTurnAt == 0)
    nextTurnAt = ImGui::GetTime() + pause;
  if (ImGui::GetTime() < nextTurnAt)
    return redrawIn(nextTurnAt - ImGui::GetTime());
  int64_t next = (turn / stride + 1) * stride;
  playing = next < turns() - 1;
  showShot(shot, next);
  skimming = wholeRun && next == turn;
  nextTurnAt = 0;
}

void NestPlayer::drawTransport(const Reels &reels, bool ready) {
  float left = ImGui::GetCursorPosX();
  if (button(playing ? "Pause" : "Play", Look::Primary))
    play(!playing);
  tooltip("Alt+P plays and pauses. Alt+. and Alt+, move by a turn, and Alt+] and Alt+[ by a loop.");
  ImGui::SameLine(left + buttonWidth("Pause") + px(8));
  bool skims = reels.skimStride() > 1;
  float after = skims ? textWidth("Whole run") + ImGui::GetFrameHeight() + px(16) : 0;
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - after - px(24));
  int64_t wanted = turn, first = 0, last = turns() - 1;
  if (ImGui::SliderScalar("##turn", ImGuiDataType_S64, &wanted, &first, &last, "",
                          ImGuiSliderFlags_NoInput)) {
    playing = false;
    showShot(shot, wanted == last ? last : wanted / reels.skimStride() * reels.skimStride());
    skimming = turn % reels.skimStride() == 0;
  }
  probe("turn", std::to_string(turn));
  ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
  std::string place = formatText("turn {0} of {1}", countText(turn + 1), countText(turns()));
  paintText((min + max - ImVec2(textWidth(place, Font::Small), fontSize(Font::Small))) * 0.5F,
            place, theme().text, Font::Small);
  if (!ready)
    paintSpinner({max.x + px(14), (min.y + max.y) / 2});
  if (!skims)
    return;
  ImGui::SameLine(0, px(28));
  ImGui::Checkbox("Whole run", &wholeRun);
  probe("Whole run");
  tooltip("Skips turns, so that playing gets to the end in a quarter of a minute");
}

void NestPlayer::takeClick(App &app, const PictureView::Click &click) {
  if (!click.hit)
    return;
  if (int part = click.hit->part; part < viz::NestMoment::FirstSheet)
    stepLoop(click.hit->index[0],
             (part == viz::NestMoment::Forward) - (part == viz::NestMoment::Back));
  if (click.hint.printedLine && request.step == app.selection().step)
    app.select(request.step, click.hint.printedLine);
}

void NestPlayer::draw(App &app, Survey &survey, const StepTraffic &traffic, uint32_t level) {
  Run &run = *app.run();
  load(survey, traffic, level);
  if (nests.empty()) {
    emptyState("No loops here", "This step has no loop, structured op or kernel that accesses "
                                "memory. An earlier or a later one may.");
    return;
  }
  lastDrawnFrame = ImGui::GetFrameCount();
  chooseNest();

  auto totalOf = [&](const StepTraffic &step) {
    return viz::NestMoment::Total{stepTitle(run.trace(), step.step), step.levels[level].misses};
  };
  const StepTraffic *input = traffic.step == StepRef() ? nullptr : survey.ask(run, {});
  isCurrent &= moment->baseline.has_value() == (input != nullptr);
  moment->total = totalOf(traffic);
  moment->baseline = input ? std::optional(totalOf(*input)) : std::nullopt;
  moment->steppable = true;

  Reels reels(request, shot, turns());
  bool ready = takeFrame(run, reels);
  if (ready)
    reels.lookAhead(run, turn);
  else if (const Progress &progress = *reels.find(run, turn, skimming).progress;
           progress.succeeded())
    return callout("The step does not make the same turns each time that it runs.", Tone::Warning);
  else if (!hasFrame || progress.done()) {
    ProgressChoice choice = progressView(progress);
    if (choice == ProgressChoice::Cancel)
      run.cancel();
    else if (choice == ProgressChoice::TryAgain)
      reels.forget(run, turn, skimming);
    return;
  }

  view.continueHeader();
  std::optional<PictureView::Click> click =
      view.draw(app, "nest", ImGui::GetFrameHeightWithSpacing());
  drawTransport(reels, ready);
  if (click)
    takeClick(app, *click);
  else if (playing && isCurrent)
    advance(reels);
}

} // namespace tilescope::gui
