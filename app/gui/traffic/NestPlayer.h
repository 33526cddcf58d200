#pragma once

#include "app/gui/pictures/PictureView.h"
#include "app/gui/traffic/Survey.h"
#include "core/numerics/Nests.h"
#include "core/session/queries/TrafficQueries.h"
#include "viz/traffic/NestPicture.h"

namespace tilescope::gui {

/// Plays a loop nest of the selected step.
class NestPlayer {
public:
  void draw(App &app, Survey &survey, const StepTraffic &traffic, uint32_t level);

  void showTurn(const Survey &survey, const StepTraffic &traffic, NestShot next, int64_t nextTurn);

  /// Whether it is on screen with a frame to show.
  bool isShowing() const;
  /// It may be called before there is a nest, which then starts by itself.
  void play(bool on);
  bool isPlaying() const { return playing; }
  /// Turns to the loop at `depth` of the nest, and moves by so many of its turns.
  void stepLoop(int64_t depth, int64_t turns);
  int64_t depth() const { return shot.depth; }

private:
  void load(const Survey &survey, const StepTraffic &traffic, uint32_t level);
  void showShot(NestShot next, int64_t nextTurn);
  void chooseNest();
  /// Returns whether the frame of `turn` is there.
  bool takeFrame(Run &run, const Reels &reels);
  void advance(const Reels &reels);
  void drawTransport(const Reels &reels, bool ready);
  void takeClick(App &app, const PictureView::Click &click);
  int64_t turns() const { return measured.loops[shot.loop()].turns; }

  TrafficRequest request;
  std::string key;
  StepTraffic measured;
  std::vector<Nest> nests;

  /// What is wanted. `moment` keeps what came last.
  NestShot shot;
  int64_t turn = 0;
  std::shared_ptr<viz::NestMoment> moment = std::make_shared<viz::NestMoment>();
  bool hasFrame = false, isCurrent = false;
  PictureView view;

  /// `skimming` holds while `turn` comes from the reel of the whole run.
  bool playing = false, wholeRun = false, skimming = false;
  double nextTurnAt = 0;
  int lastDrawnFrame = -2;
};

} // namespace tilescope::gui
